// Package asaas takes Pix through Asaas. Its API has no idempotency key, so each
// write is looked for before it is made and again afterwards.
//
// The JSON of its Config is kept from release to release, but the package is no part of the
// promised API.
package asaas

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/psp"
)

const (
	minimum commerce.Money = 5_00
	// shortestPoll spares the 25,000 calls in 12 hours that all of an account's systems share.
	shortestPoll = 15 * time.Second
)

// Client is a [pix.Provider] for one account.
type Client struct {
	config   Config
	host     host.Host
	api      *rest.Client
	codes    codeCache
	requests requestBook
}

var (
	_ pix.Provider      = (*Client)(nil)
	_ psp.Lister        = (*Client)(nil)
	_ psp.WebhookKeeper = (*Client)(nil)
)

// New resolves and checks the settings. It makes no call. Each error names its setting.
func New(cfg Config, h host.Host) (*Client, error) {
	if err := cfg.settings().Resolve(h); err != nil {
		return nil, err
	}
	api := rest.NewClient(rest.API{
		Name: "Asaas", Credential: "api_key", BaseURL: cfg.baseURL(),
		Header: http.Header{"access_token": {cfg.APIKey}}, Codes: errorCodes,
	}, h)
	return &Client{config: cfg, host: h, api: api}, nil
}

// Account implements [psp.Provider].
func (c *Client) Account() psp.Account {
	// Stored charges carry this ID: writing it another way would orphan them.
	id := "asaas:" + c.config.Account
	if c.config.isSandbox() {
		id += ":sandbox"
	}
	return psp.Account{ID: id, Sandbox: c.config.isSandbox(), NeedsTaxID: true, Minimum: minimum, ShortestPoll: shortestPoll, RefundPause: settlingTime}
}

func errorCodes(body []byte) (codes []string) {
	var reply struct {
		Errors []struct {
			Code string `json:"code"`
		} `json:"errors"`
	}
	if rest.Unmarshal(body, &reply) == nil {
		for _, entry := range reply.Errors {
			codes = append(codes, entry.Code)
		}
	}
	return codes
}

// list reads every page.
func list[T any](ctx context.Context, c *Client, purpose, path string, query url.Values) (all []T, _ error) {
	query.Set("limit", "100")
	for {
		query.Set("offset", strconv.Itoa(len(all)))
		var page struct {
			HasMore *bool `json:"hasMore"`
			Data    []T   `json:"data"`
		}
		if err := c.api.Get(ctx, purpose, path, query, &page); err != nil {
			return nil, err
		}
		if page.HasMore == nil {
			return nil, rest.Nonsense(purpose, errors.New("the reply is not a list; check base_url"))
		}
		if all = append(all, page.Data...); !*page.HasMore || len(page.Data) == 0 {
			return all, nil
		}
	}
}
