package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
)

func init() {
	caddy.RegisterModule(new(BacenPix))
}

// BacenPix takes Pix through any PSP that serves the Banco Central's API Pix.
type BacenPix struct {
	bacen.Config
}

// CaddyModule returns the Caddy module information.
func (*BacenPix) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.pix.bacen", New: func() caddy.Module { return new(BacenPix) }}
}

// NewProvider implements PixFactory.
func (b *BacenPix) NewProvider(h host.Host) (pix.Provider, error) {
	return bacen.New(b.Config, h)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (b *BacenPix) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	err := p.block(settings{
		"base_url":             p.text(&b.BaseURL),
		"token_url":            p.text(&b.TokenURL),
		"key":                  p.text(&b.Key),
		"client_id":            p.text(&b.ClientID),
		"client_secret":        p.text(&b.ClientSecret),
		"certificate":          p.text(&b.Certificate),
		"certificate_key":      p.text(&b.CertificateKey),
		"certificate_password": p.text(&b.CertificatePassword),
		"root_ca":              p.text(&b.RootCA),
		"scopes":               list(p, &b.Scopes),
		"token_auth":           p.text(&b.TokenAuth),
		"token_format":         p.text(&b.TokenFormat),
		"header":               p.pair(&b.Headers),
		"query":                p.pair(&b.Query),
		"sandbox":              p.flag(&b.Sandbox),
		"merchant_name":        p.text(&b.MerchantName),
		"merchant_city":        p.text(&b.MerchantCity),
	})()
	if err != nil {
		return err
	}
	return p.locate(b.Validate())
}
