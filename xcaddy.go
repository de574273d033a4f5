// Package caddybcp registers the gateway's Caddy modules. It is what xcaddy
// imports; the code is in [caddymodule].
package caddybcp

import _ "github.com/caddybcp/caddy-bcp/caddymodule" // registers the modules
