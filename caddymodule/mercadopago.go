package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/mercadopago"
)

func init() {
	caddy.RegisterModule(new(MercadoPagoPix))
}

// MercadoPagoPix takes Pix through Mercado Pago.
type MercadoPagoPix struct {
	mercadopago.Config
}

// CaddyModule returns the Caddy module information.
func (*MercadoPagoPix) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.pix.mercadopago", New: func() caddy.Module { return new(MercadoPagoPix) }}
}

// NewProvider implements pix.Factory.
func (m *MercadoPagoPix) NewProvider(h host.Host) (pix.Provider, error) {
	return mercadopago.New(m.Config, h)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (m *MercadoPagoPix) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	if err := p.block(mercadoPagoSettings(p, &m.Config))(); err != nil {
		return err
	}
	return p.locate(m.Validate())
}

func mercadoPagoSettings(p *parser, c *mercadopago.Config) settings {
	return settings{
		"access_token":       p.text(&c.AccessToken),
		"account":            p.text(&c.Account),
		"webhook_secret":     p.text(&c.WebhookSecret),
		"notify_per_payment": p.flag(&c.NotifyPerPayment),
		"sandbox":            p.flag(&c.Sandbox),
		"base_url":           p.text(&c.BaseURL),
	}
}
