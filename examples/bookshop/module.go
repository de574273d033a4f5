// Package bookshop is a shop adapter as a third party would write it: a Caddy guest module
// that uses only the promised API. Its shop sells e-books over a small JSON API.
//
//	shop bookshop <url> <token>
package bookshop

import (
	"fmt"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/host"
)

func init() {
	caddy.RegisterModule(new(Module))
}

// Module is the adapter's configuration. Both values may hold {env.NAME} and {file.PATH}.
type Module struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// CaddyModule returns the Caddy module information.
func (*Module) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.shops.bookshop", New: func() caddy.Module { return new(Module) }}
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (m *Module) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	if !d.AllArgs(&m.URL, &m.Token) {
		return d.ArgErr()
	}
	return nil
}

// NewShop implements adapters.Factory.
func (m *Module) NewShop(h host.Host) (adapters.Shop, error) {
	address, err := h.Resolve(m.URL)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	base, err := host.ParseBaseURL(address)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	token, err := h.Resolve(m.Token)
	if err != nil {
		return nil, fmt.Errorf("token: %w", err)
	}
	return &shop{api{base: base, token: token, client: h.NewShopClient(base), now: h.Now}}, nil
}

var (
	_ adapters.Factory      = (*Module)(nil)
	_ caddyfile.Unmarshaler = (*Module)(nil)
)
