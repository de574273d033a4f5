package caddymodule

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/trail"
)

func init() {
	caddy.RegisterModule(new(Handler))
}

// Handler lets agents buy from one shop. It answers the paths under /bcp/ and
// /ucp/ and its discovery documents, and passes every other request on untouched.
type Handler struct {
	config.Shop

	// AdapterRaw connects the shop's own API. Required.
	AdapterRaw json.RawMessage `json:"shop,omitempty" caddy:"namespace=bcp.shops inline_key=adapter"`

	// PixRaw connects the merchant's PSP. Without it or a card, buyers are sent to the
	// shop's own checkout to pay.
	PixRaw json.RawMessage `json:"pix,omitempty" caddy:"namespace=bcp.pix inline_key=provider"`

	// CardsRaw are the ways to pay by card. Default: none.
	CardsRaw []json.RawMessage `json:"cards,omitempty" caddy:"namespace=bcp.card inline_key=processor"`

	// DeclaredAt is filled in from a Caddyfile, so that errors found on loading
	// can name their line. Its keys are "bcp" and the paths of settings, such as
	// "pix.key".
	DeclaredAt map[string]string `json:"declared_at,omitempty"`

	app  *App
	shop *gateway.Shop
}

// CaddyModule returns the Caddy module information.
func (*Handler) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "http.handlers.bcp", New: func() caddy.Module { return new(Handler) }}
}

// Provision checks the settings, makes the adapters and hands the shop to the app.
func (h *Handler) Provision(ctx caddy.Context) (err error) {
	if h.Shop, err = h.Resolve(); err != nil {
		return h.located("bcp", err)
	}
	configuration, err := json.Marshal([]any{h.Shop, h.AdapterRaw, h.PixRaw, h.CardsRaw})
	if err != nil {
		return err
	}
	shop, err := h.load(ctx, newHost(ctx.Slogger().With("shop", h.ID)))
	if err != nil {
		return err
	}
	if h.app, err = appOf(ctx); err != nil {
		return err
	}
	h.shop = &shop
	return h.located("bcp", h.app.add(shop, string(configuration)))
}

// load makes the shop of resolved settings, which reaches nothing but what it is lent.
func (h *Handler) load(ctx caddy.Context, lent host.Host) (shop gateway.Shop, _ error) {
	lent.Logger = trail.Logger(lent.Logger)
	shop = gateway.Shop{Config: h.Shop, Host: lent, Logger: lent.Logger, Announce: announce}
	if h.AdapterRaw == nil {
		return shop, h.located("bcp", errNoShop)
	}
	lent, err := h.shopHost(lent)
	if err != nil {
		return shop, h.locatedByPath(err)
	}
	factory, err := loadGuest[adapters.Factory](ctx, h, "AdapterRaw")
	if err == nil {
		shop.Adapter, err = factory.NewShop(lent)
	}
	if err != nil {
		return shop, h.locatedInGuest("shop", err)
	}
	if err := h.loadPayments(ctx, &shop); err != nil {
		return shop, err
	}
	if err := shop.Load(); err != nil {
		return shop, h.locatedByPath(err)
	}
	return shop, nil
}

var errNoShop = errors.New("shop: is required: it says how to reach the shop's API")

func (h *Handler) located(setting string, err error) error {
	if place := h.DeclaredAt[setting]; err != nil && place != "" {
		return fmt.Errorf("%w, at %s", err, place)
	}
	return err
}

// locatedByPath names the line of the setting whose path an error starts with, or
// else that of the nearest block around it.
func (h *Handler) locatedByPath(err error) error {
	path, _, _ := strings.Cut(err.Error(), ":")
	for path != "" && h.DeclaredAt[path] == "" {
		path = path[:max(strings.LastIndex(path, "."), 0)]
	}
	return h.located(cmp.Or(path, "bcp"), err)
}

// locatedInGuest names the line of the setting that a guest's error starts with,
// or else that of its block.
func (h *Handler) locatedInGuest(block string, err error) error {
	name, _, _ := strings.Cut(err.Error(), ":")
	setting := block + "." + name
	if h.DeclaredAt[setting] == "" {
		setting = block
	}
	return h.located(setting, fmt.Errorf("%s: %w", block, err))
}

// ServeHTTP implements caddyhttp.MiddlewareHandler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request, next caddyhttp.Handler) error {
	path, owned := ownedPath(r, h.shop.Owns)
	if !owned {
		return next.ServeHTTP(w, r)
	}
	return withoutLoggingKeys(w, r, h.shop.Logger, func(w http.ResponseWriter) error {
		return h.app.serve(w, r, func(shops *gateway.Shops) error {
			if g, err := shops.Gateway(r.Context(), h.ID); err == nil {
				g.Serve(w, r, path, asSent(r), clientAddress(r))
			} else {
				gateway.Unavailable(w, path) // the node has logged why
			}
			return nil
		})
	})
}

// ownedPath looks at the path as it was sent first. A shop's catch-all rewrite, such as
// try_files to index.php, runs before the gateway and must not take its paths.
func ownedPath(r *http.Request, owns func(string) bool) (path string, owned bool) {
	if original, saved := r.Context().Value(caddyhttp.OriginalRequestCtxKey).(http.Request); saved && owns(original.URL.Path) {
		return original.URL.Path, true
	}
	return r.URL.Path, owns(r.URL.Path)
}

// asSent has the method and the URL that a request had before any rewrite.
func asSent(r *http.Request) *http.Request {
	if original, saved := r.Context().Value(caddyhttp.OriginalRequestCtxKey).(http.Request); saved {
		return &http.Request{Method: original.Method, URL: original.URL}
	}
	return r
}

// clientAddress is the peer's, or the one that a peer among Caddy's trusted_proxies has named.
func clientAddress(r *http.Request) string {
	address, _ := caddyhttp.GetVar(r.Context(), caddyhttp.ClientIPVarKey).(string)
	return address
}

var (
	_ caddy.Provisioner           = (*Handler)(nil)
	_ caddyhttp.MiddlewareHandler = (*Handler)(nil)
)
