package pix

import "github.com/caddybcp/caddy-bcp/host"

// Factory is a Caddy module in the bcp.pix namespace, used after `pix` in a Caddyfile
// and loaded as [github.com/caddybcp/caddy-bcp/adapters.Factory] is.
type Factory interface {
	// NewProvider checks the module's settings and makes its provider. It makes no call.
	NewProvider(host.Host) (Provider, error)
}
