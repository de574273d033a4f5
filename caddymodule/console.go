package caddymodule

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/internal/console"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

func init() {
	caddy.RegisterModule(new(Console))
	registerDirective("bcp_console", parseConsole)
}

// Console shows merchants their sales, their funnel and what needs attention. It answers
// every request that reaches it, and refuses those for which no earlier handler, such as
// basic_auth, has set {http.auth.user.id}. That login alone decides which shop is shown.
type Console struct {
	// Sites has, by the id of a bcp handler, the logins that see it. Any other login sees
	// the tenant that lists it. Default: in a configuration with one site and no tenants,
	// every login sees that site.
	Sites map[string][]string `json:"sites,omitempty"`

	app    *App
	logins gateway.SiteLogins
	page   *console.Console
}

// CaddyModule returns the Caddy module information.
func (*Console) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "http.handlers.bcp_console", New: func() caddy.Module { return new(Console) }}
}

// Provision implements caddy.Provisioner.
func (c *Console) Provision(ctx caddy.Context) (err error) {
	if c.logins, err = c.siteLogins(); err != nil {
		return fmt.Errorf("sites: %w", err)
	}
	c.page = console.New(ctx.Slogger(), time.Now)
	if c.app, err = appOf(ctx); err == nil {
		c.app.consoleSites = append(c.app.consoleSites, slices.Sorted(maps.Keys(c.Sites))...)
	}
	return err
}

func (a *App) checkConsoleSites() error {
	ids := slices.Sorted(maps.Keys(a.configs))
	for _, site := range a.consoleSites {
		if _, found := gateway.SiteNamed(site, ids); !found {
			return fmt.Errorf("bcp_console: there is no site %q; the ids of the bcp blocks are %q, and a tenant lists its own logins", site, ids)
		}
	}
	return nil
}

func (c *Console) siteLogins() (gateway.SiteLogins, error) {
	logins := gateway.SiteLogins{}
	for _, site := range slices.Sorted(maps.Keys(c.Sites)) {
		if site == "" || len(c.Sites[site]) == 0 {
			return nil, fmt.Errorf("%q needs to be the id of a bcp block, with at least one login", site)
		}
		for _, login := range c.Sites[site] {
			if login == "" || login != strings.TrimSpace(login) {
				return nil, fmt.Errorf("%q is not a user's name as Caddy's authentication gives it, with no space around it", login)
			}
			if other, named := logins[login]; named && other != site {
				return nil, fmt.Errorf("the login %q is named for both %s and %s, and a login sees one shop", login, other, site)
			}
			logins[login] = site
		}
	}
	return logins, nil
}

// ServeHTTP implements caddyhttp.MiddlewareHandler.
func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request, _ caddyhttp.Handler) error {
	login, _ := r.Context().Value(caddy.ReplacerCtxKey).(*caddy.Replacer).GetString("http.auth.user.id")
	return c.app.serve(w, r, func(shops *gateway.Shops) error {
		c.page.Serve(w, r, login, shops.ShopsOfLogins(c.logins))
		return nil
	})
}

func parseConsole(helper httpcaddyfile.Helper) (caddyhttp.MiddlewareHandler, error) {
	helper.Next()
	c, p := &Console{Sites: map[string][]string{}}, newParser(helper.Dispenser)
	err := p.block(settings{"site": func() error {
		values := p.RemainingArgs()
		if len(values) < 2 {
			return p.Err("site takes the id of a bcp block, which is by default its host name, and then the logins that see it")
		}
		p.markEntry(p.path, len(c.Sites))
		c.Sites[values[0]] = append(c.Sites[values[0]], values[1:]...)
		if _, err := c.siteLogins(); err != nil {
			return p.Errf("site: %v", err)
		}
		return nil
	}})()
	if err != nil {
		return nil, err
	}
	return c, nil
}

var (
	_ caddy.Provisioner           = (*Console)(nil)
	_ caddyhttp.MiddlewareHandler = (*Console)(nil)
)
