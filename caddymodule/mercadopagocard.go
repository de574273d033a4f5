package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/card/mercadopago"
	"github.com/caddybcp/caddy-bcp/host"
)

func init() {
	caddy.RegisterModule(new(MercadoPagoCard))
}

// MercadoPagoCard charges cards through Mercado Pago.
type MercadoPagoCard struct {
	mercadopago.Config
}

// CaddyModule returns the Caddy module information.
func (*MercadoPagoCard) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.card.mercadopago", New: func() caddy.Module { return new(MercadoPagoCard) }}
}

// NewProcessor implements card.Factory.
func (m *MercadoPagoCard) NewProcessor(h host.Host) (card.Processor, error) {
	return mercadopago.New(m.Config, h)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (m *MercadoPagoCard) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	known := mercadoPagoSettings(p, &m.Config.Config)
	known["public_key"] = p.text(&m.PublicKey)
	known["installments"] = p.count(&m.Installments)
	known["three_d_secure"] = p.text(&m.ThreeDSecure)
	known["statement_descriptor"] = p.text(&m.StatementDescriptor)
	known["handler"] = p.handler(&m.Handler)
	if err := p.block(known)(); err != nil {
		return err
	}
	return p.locate(m.Validate())
}
