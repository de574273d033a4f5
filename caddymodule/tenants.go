package caddymodule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

func init() {
	caddy.RegisterModule(new(Tenants))
}

// Tenants is the bcp handler of all the shops that are kept in the database, each found by
// the request's host. A host that is no tenant's gets 404. For the handlers after it, it
// sets {bcp.tenant.id}, {bcp.tenant.url}, {bcp.tenant.upstream} and {bcp.tenant.suspended}.
type Tenants struct {
	// EncryptionKeys encrypt tenants' settings, secrets, files and signing keys. The first
	// encrypts, and all decrypt. They may hold {env.NAME} and {file.PATH}. Required.
	EncryptionKeys []string `json:"encryption_keys"`

	// Allow lists what tenants may name as their shop, PSP, upstream or any other server:
	// "public", addresses, networks and names, each with or without ports. Default: public.
	Allow []string `json:"allow,omitempty"`

	// Upstream is the host and port of the storefronts of tenants that name none.
	Upstream string `json:"upstream,omitempty"`

	// Files are the only ones of this machine that a tenant can read. Any tenant can.
	Files []string `json:"files,omitempty"`

	// Defaults are the settings of a bcp handler, but for url and id. In them as in a
	// tenant's own, {env.NAME} is one of the tenant's secrets.
	Defaults json.RawMessage `json:"defaults,omitempty"`

	// Locked are the JSON names of the settings that no tenant may set.
	Locked []string `json:"locked,omitempty"`

	app    *App
	logger *slog.Logger
}

// CaddyModule returns the Caddy module information.
func (*Tenants) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "http.handlers.bcp_tenants", New: func() caddy.Module { return new(Tenants) }}
}

// Provision checks the settings and hands them to the app.
func (t *Tenants) Provision(ctx caddy.Context) error {
	provider, err := t.provider()
	if err == nil {
		err = t.readSecrets(&provider)
	}
	if err != nil {
		return err
	}
	configuration, err := json.Marshal(t)
	if err != nil {
		return err
	}
	if t.app, err = appOf(ctx); err != nil {
		return err
	}
	t.logger = ctx.Slogger()
	load := func(one tenant.Tenant) (gateway.Shop, error) { return loadTenant(provider, one, t.logger) }
	return t.app.host(&gateway.Hosting{Provider: provider, Load: load}, string(configuration))
}

// provider checks all that needs no secret and no file.
func (t *Tenants) provider() (p tenant.Provider, err error) {
	p = tenant.Provider{Defaults: t.Defaults, Locked: t.Locked, Upstream: t.Upstream}
	allow := t.Allow
	if len(allow) == 0 {
		allow = []string{"public"}
	}
	for i, entry := range allow {
		allowed, err := tenant.ParseAddresses([]string{entry})
		if err != nil {
			return p, fmt.Errorf("allow.%d: %w", i, err)
		}
		p.Allowed = append(p.Allowed, allowed...)
	}
	if _, _, err := net.SplitHostPort(t.Upstream); err != nil && t.Upstream != "" {
		return p, fmt.Errorf("upstream: %q is not a host and port such as 10.0.0.5:8080", t.Upstream)
	}
	for i, name := range t.Locked {
		// A name that is misspelt would lock nothing, in silence.
		member, _ := json.Marshal(map[string]any{name: nil})
		if caddy.StrictUnmarshalJSON(member, new(Handler)) != nil || name != strings.ToLower(name) {
			return p, fmt.Errorf("locked.%d: %q is not the name of a setting in JSON, such as shop, cards or rate_limits", i, name)
		}
	}
	var defaults Handler
	if len(t.Defaults) > 0 {
		if err := caddy.StrictUnmarshalJSON(t.Defaults, &defaults); err != nil {
			return p, fmt.Errorf("defaults: %w", err)
		}
	}
	if defaults.URL != "" || defaults.ID != "" {
		return p, errors.New("defaults: url and id are each tenant's own")
	}
	return p, nil
}

func (t *Tenants) readSecrets(p *tenant.Provider) (err error) {
	secrets := make([]string, len(t.EncryptionKeys))
	for i := 0; i < len(secrets) && err == nil; i++ {
		secrets[i], err = newHost(nil).Resolve(t.EncryptionKeys[i])
	}
	if err == nil {
		p.Vault, err = tenant.NewVault(secrets)
	}
	if err != nil {
		return fmt.Errorf("encryption_keys: %w", err)
	}
	p.Files = map[string][]byte{}
	for _, name := range t.Files {
		if p.Files[name], err = os.ReadFile(name); err != nil {
			return fmt.Errorf("files: %w", err)
		}
	}
	return nil
}

func loadTenant(provider tenant.Provider, t tenant.Tenant, logger *slog.Logger) (gateway.Shop, error) {
	settings, err := provider.Settings(t)
	if err != nil {
		return gateway.Shop{}, err
	}
	var h Handler
	if err := caddy.StrictUnmarshalJSON(settings, &h); err != nil {
		return gateway.Shop{}, fmt.Errorf("settings: %w", err)
	}
	h.ID, h.URL = t.ID, t.URL
	if h.Shop, err = h.Resolve(); err != nil {
		return gateway.Shop{}, err
	}
	// The configuration's own context is not safe for requests to share, and would keep
	// every module that was ever loaded.
	modules, release := caddy.NewContext(caddy.Context{Context: context.Background()})
	defer release()
	return h.load(modules, provider.Host(t, logger.With("shop", t.ID)))
}

// ServeHTTP implements caddyhttp.MiddlewareHandler.
func (t *Tenants) ServeHTTP(w http.ResponseWriter, r *http.Request, next caddyhttp.Handler) error {
	ofStorefront := false
	err := t.app.serve(w, r, func(shops *gateway.Shops) error {
		route, err := shops.Route(r.Host)
		if errors.Is(err, gateway.ErrNoTenant) {
			return caddyhttp.Error(http.StatusNotFound, err)
		}
		if err == nil {
			setPlaceholders(r, route)
		}
		path, mayOwn := ownedPath(r, gateway.MayOwn)
		if !mayOwn && err != nil {
			return unavailable(w, err)
		}
		if ofStorefront = !mayOwn; ofStorefront {
			return nil
		}
		var g *gateway.Gateway
		if err == nil {
			g, err = shops.Gateway(r.Context(), route.ID)
		}
		if err == nil {
			if path, mayOwn = ownedPath(r, g.Owns); !mayOwn {
				ofStorefront = true
				return nil
			}
		}
		return withoutLoggingKeys(w, r, t.logger, func(w http.ResponseWriter) error {
			if err == nil {
				g.Serve(w, r, path, asSent(r), clientAddress(r))
			} else {
				gateway.Unavailable(w, path) // the node has logged why
			}
			return nil
		})
	})
	// Only now, so that a long download or a WebSocket does not hold the database open.
	if ofStorefront {
		return next.ServeHTTP(w, r)
	}
	return err
}

func setPlaceholders(r *http.Request, route gateway.Route) {
	placeholders := r.Context().Value(caddy.ReplacerCtxKey).(*caddy.Replacer)
	placeholders.Set("bcp.tenant.id", route.ID)
	placeholders.Set("bcp.tenant.url", route.URL)
	placeholders.Set("bcp.tenant.upstream", route.Upstream)
	placeholders.Set("bcp.tenant.suspended", route.Suspended)
}

var (
	_ caddy.Provisioner           = (*Tenants)(nil)
	_ caddyhttp.MiddlewareHandler = (*Tenants)(nil)
)
