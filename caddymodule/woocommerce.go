package caddymodule

import (
	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/woocommerce"
	"github.com/caddybcp/caddy-bcp/host"
)

func init() {
	caddy.RegisterModule(new(WooCommerceShop))
}

// WooCommerceShop sells from a WooCommerce shop.
//
//	shop woocommerce <url> {
//		key    <consumer key>
//		secret <consumer secret>
//		status <slug> <meaning>
//		nfe_field <custom field>
//		pix_method       <id>
//		pix_code_field   <custom field>
//		pix_expiry_field <custom field>
//		no_webhooks
//	}
type WooCommerceShop struct {
	woocommerce.Config
}

// CaddyModule returns the Caddy module information.
func (*WooCommerceShop) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp.shops.woocommerce", New: func() caddy.Module { return new(WooCommerceShop) }}
}

// NewShop implements adapters.Factory.
func (w *WooCommerceShop) NewShop(h host.Host) (adapters.Shop, error) {
	return woocommerce.New(w.Config, h)
}

// UnmarshalCaddyfile implements caddyfile.Unmarshaler.
func (w *WooCommerceShop) UnmarshalCaddyfile(d *caddyfile.Dispenser) error {
	d.Next()
	p := newParser(d)
	if !d.Args(&w.URL) {
		return d.Err("shop woocommerce takes the address of the shop")
	}
	err := p.block(settings{
		"key":              p.text(&w.Key),
		"secret":           p.text(&w.Secret),
		"status":           p.pair(&w.Statuses),
		"nfe_field":        p.text(&w.InvoiceField),
		"pix_method":       p.text(&w.Method),
		"pix_code_field":   p.text(&w.CodeField),
		"pix_expiry_field": p.text(&w.ExpiryField),
		"no_webhooks":      p.flag(&w.NoWebhooks),
	})()
	if err != nil {
		return err
	}
	return p.locate(w.Validate())
}
