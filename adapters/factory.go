package adapters

import "github.com/caddybcp/caddy-bcp/host"

// Factory is a Caddy module in the bcp.shops namespace. To be usable after `shop` in a
// Caddyfile, it is also a caddyfile.Unmarshaler. For a tenant, the module is loaded
// outside any configuration, and cleaned up as soon as its adapter is made.
type Factory interface {
	// NewShop checks the module's settings and makes its adapter. It makes no
	// call: it also runs under `caddy validate`. An error that starts with a
	// setting's name and a colon is given that setting's line.
	NewShop(host.Host) (Shop, error)
}
