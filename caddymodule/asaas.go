package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/asaas"
)

func init() {
	caddy.RegisterModule(new(AsaasPix))
}

// AsaasPix takes Pix through Asaas.
type AsaasPix struct {
	asaas.Config
}

// CaddyModule returns the Caddy module information.
func (*AsaasPix) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.pix.asaas", New: func() caddy.Module { return new(AsaasPix) }}
}

// NewProvider implements pix.Factory.
func (a *AsaasPix) NewProvider(h host.Host) (pix.Provider, error) {
	return asaas.New(a.Config, h)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (a *AsaasPix) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	err := p.block(settings{
		"api_key":       p.text(&a.APIKey),
		"account":       p.text(&a.Account),
		"webhook_token": p.text(&a.WebhookToken),
		"webhook_email": p.text(&a.WebhookEmail),
		"sandbox":       p.flag(&a.Sandbox),
		"base_url":      p.text(&a.BaseURL),
	})()
	if err != nil {
		return err
	}
	return p.locate(a.Validate())
}
