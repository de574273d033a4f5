// Package mercadopago is the client of Mercado Pago's Payments API that
// pix/mercadopago and card/mercadopago share.
package mercadopago

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// Method is a way to pay. A Client sees only the payments of its own.
type Method string

// The ways to pay.
const (
	Pix  Method = "pix"
	Card Method = "card"
)

// Client is a [psp.Provider] for one way to pay into one account.
type Client struct {
	config  Config
	method  Method
	account psp.Account
	host    host.Host
	api     *rest.Client
}

var (
	_ psp.Provider = (*Client)(nil)
	_ psp.Lister   = (*Client)(nil)
)

// New resolves and checks the settings. It makes no call. Each error names its setting.
func New(cfg Config, method Method, h host.Host) (*Client, error) {
	if err := cfg.settings().Resolve(h); err != nil {
		return nil, err
	}
	user, err := cfg.userID()
	if err != nil {
		return nil, err
	}
	// Stored charges carry this ID: writing it another way would orphan them.
	account := psp.Account{ID: "mercadopago:" + string(method) + ":" + user, Sandbox: cfg.Sandbox}
	if IsTestCredential(cfg.AccessToken) {
		account.ID, account.Sandbox = account.ID+":test", true
	}
	api := rest.NewClient(rest.API{
		Name:       "Mercado Pago",
		Credential: "access_token",
		BaseURL:    cmp.Or(cfg.BaseURL, defaultBaseURL),
		Header: http.Header{
			"Authorization": {"Bearer " + cfg.AccessToken},
			// Without it, a Pix refund that is under way is reported as an error.
			"X-Render-In-Process-Refunds": {"true"},
		},
		Codes: errorCodes,
	}, h)
	return &Client{config: cfg, method: method, account: account, host: h, api: api}, nil
}

// Account names the seller's user and the way to pay.
func (c *Client) Account() psp.Account { return c.account }

func errorCodes(body []byte) (codes []string) {
	var named struct {
		Error string `json:"error"`
	}
	var detailed struct {
		Causes []struct {
			Code rest.ID `json:"code"`
		} `json:"cause"`
	}
	// Each is read apart, since either may be missing or of another shape.
	if rest.Unmarshal(body, &named) == nil {
		codes = append(codes, named.Error)
	}
	if rest.Unmarshal(body, &detailed) == nil {
		for _, cause := range detailed.Causes {
			codes = append(codes, string(cause.Code))
		}
	}
	return codes
}

// idempotent writes one of the gateway's ids as the UUID that the header takes.
func idempotent(id string) http.Header {
	return http.Header{"X-Idempotency-Key": {strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")}}
}
