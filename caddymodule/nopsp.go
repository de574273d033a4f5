package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/config"
)

// These ways to pay have no PSP of the gateway's, and so no factory: the engine
// itself serves them.

func init() {
	caddy.RegisterModule(new(ShopPix))
	caddy.RegisterModule(new(SandboxPix))
	caddy.RegisterModule(new(ShopCard))
}

// ShopPix shows agents the Pix charge that the shop itself issues for an order. The
// order's status proves the payment.
type ShopPix struct{}

// CaddyModule returns the Caddy module information.
func (*ShopPix) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.pix.shop", New: func() caddy.Module { return new(ShopPix) }}
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (*ShopPix) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	if d.Next(); d.NextArg() || d.NextBlock(0) {
		return d.Err("pix shop has no settings; those of the shop's adapter say where its charge is")
	}
	return nil
}

// SandboxPix issues charges that only Caddy's admin endpoint can pay.
type SandboxPix struct {
	config.Sandbox
}

// CaddyModule returns the Caddy module information.
func (*SandboxPix) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.pix.sandbox", New: func() caddy.Module { return new(SandboxPix) }}
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (s *SandboxPix) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	return p.block(settings{"platforms": list(p, &s.Platforms), "keep": p.duration(&s.Keep)})()
}

// ShopCard hands a wallet's or a processor's token to the shop's own gateway. The
// order's status proves the payment.
type ShopCard struct {
	Handler card.Handler `json:"handler,omitzero"`
	// Installments is the most that a buyer may choose. Default: 1.
	Installments int `json:"installments,omitempty"`
	// TakesAuthentication tells ACP platforms that they may run 3-D Secure themselves.
	// The shop's adapter must then pass the result on.
	TakesAuthentication bool `json:"takes_authentication,omitempty"`
}

// CaddyModule returns the Caddy module information.
func (*ShopCard) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.card.shop", New: func() caddy.Module { return new(ShopCard) }}
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (s *ShopCard) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	return p.block(settings{
		"handler":              p.handler(&s.Handler),
		"installments":         p.count(&s.Installments),
		"takes_authentication": p.flag(&s.TakesAuthentication),
	})()
}

func (s *ShopCard) handler() card.Handler {
	handler := s.Handler
	handler.Installments, handler.TakesAuthentication = s.Installments, s.TakesAuthentication
	return handler
}
