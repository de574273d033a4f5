// Package stripe charges cards through Stripe's PaymentIntents.
//
// The JSON of its Config is kept from release to release, but the package is no part of the
// promised API.
package stripe

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/psp"
)

// Every call names its version of the API, so that the account's default does not matter.
const (
	stableVersion  = "2026-08-26.dahlia"
	previewVersion = "2026-08-26.preview"
)

// minimum is Stripe's least charge in reais.
const minimum commerce.Money = 50

// Client is a [card.Processor] for one Stripe account.
type Client struct {
	config Config
	host   host.Host
	http   *host.Client
}

var (
	_ card.Processor    = (*Client)(nil)
	_ psp.Lister        = (*Client)(nil)
	_ psp.WebhookKeeper = (*Client)(nil)
)

// New resolves and checks the settings. It makes no network call. Each error
// names its setting.
func New(cfg Config, h host.Host) (*Client, error) {
	cfg, err := cfg.resolve(h)
	if err != nil {
		return nil, err
	}
	return &Client{config: cfg, host: h, http: h.NewClient(nil)}, nil
}

// Account tells test mode from live mode, which share an account's id and no charge.
func (c *Client) Account() psp.Account {
	// Stored charges carry this ID: computing it another way would orphan them.
	account := psp.Account{ID: "stripe:" + c.config.Account, Sandbox: isTestKey(c.config.SecretKey), Minimum: minimum}
	if account.Sandbox {
		account.ID += ":test"
	}
	return account
}

// call is one request to the API.
type call struct {
	// purpose stands for the call in errors.
	purpose      string
	method, path string
	form         url.Values
	// version is stableVersion if empty.
	version        string
	idempotencyKey string
	// hasEffect is set where losing the reply leaves something that matters in doubt.
	hasEffect bool
}

// object is what the API returns. Its check keeps a stranger's JSON from being
// read as a Stripe object with nothing in it.
type object interface{ check() error }

// send makes a call and reads its result. A failure is never Refused, which is final:
// the caller establishes that from the [apiError] in it.
func send[T object](ctx context.Context, c *Client, call call) (result T, err error) {
	request, err := c.newRequest(ctx, call)
	if err != nil {
		return result, commerce.Fail(commerce.Misconfigured, fmt.Errorf("%s: the request cannot be built; check base_url", call.purpose))
	}
	do := c.http.Do
	if call.hasEffect {
		// net/http resends a request that has an Idempotency-Key, and a 429 to the second
		// would hide the effect of the first.
		do = c.http.DoOnce
	}
	reply, err := do(request)
	switch {
	case err != nil:
		return result, call.interrupted(err)
	case reply.Status != http.StatusOK:
		return result, call.rejected(reply, c.host.Now())
	case json.Unmarshal(reply.Body, &result) != nil:
		// The decoder's error may quote the reply.
		err = errors.New("the reply is not the API's JSON; check base_url")
	default:
		err = result.check()
	}
	if err != nil {
		return result, call.inDoubt(fmt.Errorf("%s: %w", call.purpose, err))
	}
	return result, nil
}

func (c *Client) newRequest(ctx context.Context, call call) (*http.Request, error) {
	address, body := c.config.BaseURL+call.path, call.form.Encode()
	if call.method == http.MethodGet {
		address, body = address+"?"+body, ""
	}
	request, err := http.NewRequestWithContext(ctx, call.method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.config.SecretKey)
	request.Header.Set("Stripe-Version", cmp.Or(call.version, stableVersion))
	if call.method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if call.idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", call.idempotencyKey)
	}
	return request, nil
}
