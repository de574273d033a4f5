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
	for _, preset := range bacen.Presets() {
		caddy.RegisterModule(&BacenPix{preset: &preset})
	}
}

// BacenPix takes Pix through any PSP that serves the Banco Central's API Pix. It is
// the module bacen, and one more for each of [bacen.Presets], which fills in the
// settings that are left out.
type BacenPix struct {
	bacen.Config
	preset *bacen.Preset
}

// CaddyModule returns the Caddy module information.
func (b *BacenPix) CaddyModule() caddy.ModuleInfo {
	name, preset := "bacen", b.preset
	if preset != nil {
		name = preset.Name
	}
	return caddy.ModuleInfo{ID: caddy.ModuleID("bcp.pix." + name), New: func() caddy.Module { return &BacenPix{preset: preset} }}
}

// complete leaves the module as it was written, so that a stored configuration
// follows a preset that changes with a later release.
func (b *BacenPix) complete() (bacen.Config, error) {
	if b.preset == nil {
		return b.Config, b.Config.Validate()
	}
	return b.preset.Apply(b.Config)
}

// Validate implements caddy.Validator. Without it, Caddy would call that of the
// embedded Config, which knows nothing of what a preset fills in.
func (b *BacenPix) Validate() error {
	_, err := b.complete()
	return err
}

// NewProvider implements pix.Factory.
func (b *BacenPix) NewProvider(h host.Host) (pix.Provider, error) {
	config, err := b.complete()
	if err != nil {
		return nil, err
	}
	return bacen.New(config, h)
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
		"request_id_header":    p.text(&b.RequestIDHeader),
		"webhook_header":       p.pair(&b.WebhookHeaders),
		"webhook_query":        p.text(&b.WebhookQuery),
		"creation_zone":        p.text(&b.CreationZone),
		"sandbox":              p.flag(&b.Sandbox),
		"merchant_name":        p.text(&b.MerchantName),
		"merchant_city":        p.text(&b.MerchantCity),
	})()
	if err != nil {
		return err
	}
	_, err = b.complete()
	return p.locate(err)
}
