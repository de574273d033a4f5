package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/card/stripe"
	"github.com/caddybcp/caddy-bcp/host"
)

func init() {
	caddy.RegisterModule(new(StripeCard))
}

// StripeCard takes cards through Stripe.
type StripeCard struct {
	stripe.Config
}

// CaddyModule returns the Caddy module information.
func (*StripeCard) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.card.stripe", New: func() caddy.Module { return new(StripeCard) }}
}

// NewProcessor implements card.Factory.
func (s *StripeCard) NewProcessor(h host.Host) (card.Processor, error) {
	return stripe.New(s.Config, h)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (s *StripeCard) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	err := p.block(settings{
		"account":               p.text(&s.Account),
		"secret_key":            p.text(&s.SecretKey),
		"publishable_key":       p.text(&s.PublishableKey),
		"webhook_secret":        p.text(&s.WebhookSecret),
		"shared_payment_tokens": p.flag(&s.SharedPaymentTokens),
		"base_url":              p.text(&s.BaseURL),
		"handler":               p.handler(&s.Handler),
	})()
	if err != nil {
		return err
	}
	return p.locate(s.Validate())
}
