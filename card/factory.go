package card

import "github.com/caddybcp/caddy-bcp/host"

// Factory is a Caddy module in the bcp.card namespace, used after `card` in a Caddyfile
// and loaded as [github.com/caddybcp/caddy-bcp/adapters.Factory] is.
type Factory interface {
	// NewProcessor checks the module's settings and makes its processor. It makes no call.
	NewProcessor(host.Host) (Processor, error)
}
