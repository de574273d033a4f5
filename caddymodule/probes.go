package caddymodule

import (
	"errors"
	"net/http"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

func init() {
	caddy.RegisterModule(new(Ask))
	caddy.RegisterModule(new(Ready))
	registerDirective("bcp_ask", withoutSettings[Ask])
	registerDirective("bcp_ready", withoutSettings[Ready])
}

func withoutSettings[T any, P interface {
	*T
	caddyhttp.MiddlewareHandler
}](helper httpcaddyfile.Helper) (caddyhttp.MiddlewareHandler, error) {
	helper.Next()
	if name := helper.Val(); helper.NextArg() || helper.NextBlock(0) {
		return nil, helper.Errf("%s takes a matcher, such as a path, and nothing else", name)
	}
	return P(new(T)), nil
}

// Ask answers the question of on-demand TLS: 200 if the query's domain is a tenant's, even
// a suspended one's, and otherwise 404. It reads no database.
type Ask struct{ app *App }

// CaddyModule returns the Caddy module information.
func (*Ask) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "http.handlers.bcp_ask", New: func() caddy.Module { return new(Ask) }}
}

// Provision implements caddy.Provisioner.
func (a *Ask) Provision(ctx caddy.Context) (err error) {
	a.app, err = appOf(ctx)
	return err
}

// ServeHTTP implements caddyhttp.MiddlewareHandler.
func (a *Ask) ServeHTTP(w http.ResponseWriter, r *http.Request, _ caddyhttp.Handler) error {
	return a.app.serve(w, r, func(shops *gateway.Shops) error {
		switch _, err := shops.Route(r.URL.Query().Get("domain")); {
		case err == nil:
			say(w, http.StatusOK, "a tenant has this domain")
		case errors.Is(err, gateway.ErrNoTenant):
			say(w, http.StatusNotFound, "no tenant has this domain")
		default:
			say(w, http.StatusServiceUnavailable, "the tenants are not known yet")
		}
		return nil
	})
}

// Ready answers 200 while the node can use its database and run jobs, and otherwise 503.
// The cause is in the log.
type Ready struct{ app *App }

// CaddyModule returns the Caddy module information.
func (*Ready) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "http.handlers.bcp_ready", New: func() caddy.Module { return new(Ready) }}
}

// Provision implements caddy.Provisioner.
func (h *Ready) Provision(ctx caddy.Context) (err error) {
	h.app, err = appOf(ctx)
	return err
}

// ServeHTTP implements caddyhttp.MiddlewareHandler.
func (h *Ready) ServeHTTP(w http.ResponseWriter, r *http.Request, _ caddyhttp.Handler) error {
	return h.app.serve(w, r, func(shops *gateway.Shops) error {
		if shops.Ready() == nil {
			say(w, http.StatusOK, "ready")
		} else {
			say(w, http.StatusServiceUnavailable, "the database cannot be used")
		}
		return nil
	})
}

func say(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Cache-Control", "no-store")
	http.Error(w, text, status) // it writes plain text, whatever the status
}
