package caddymodule

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func init() {
	httpcaddyfile.RegisterGlobalOption("bcp", parseGlobalOption)
	registerDirective("bcp", parseDirective)
}

// registerDirective orders it after the middleware, and before everything that can answer
// for the shop.
func registerDirective(name string, parse httpcaddyfile.UnmarshalHandlerFunc) {
	httpcaddyfile.RegisterHandlerDirective(name, func(helper httpcaddyfile.Helper) (caddyhttp.MiddlewareHandler, error) {
		d, err := plainTokens(helper.Dispenser)
		if err != nil {
			return nil, err
		}
		return parse(helper.WithDispenser(d))
	})
	httpcaddyfile.RegisterDirectiveOrder(name, httpcaddyfile.Before, "invoke")
}

func parseGlobalOption(d *caddyfile.Dispenser, earlier any) (any, error) {
	d, err := plainTokens(d)
	if err != nil {
		return nil, err
	}
	d.Next()
	if earlier != nil {
		return nil, d.Err("the bcp option is set twice")
	}
	app, p := new(App), newParser(d)
	err = p.block(settings{
		"database": p.text(&app.Database),
		"discovery": p.block(settings{
			"cache_size":         p.size(&app.Discovery.CacheSize),
			"fetches_per_minute": p.count(&app.Discovery.FetchesPerMinute),
		}),
	})()
	if err != nil {
		return nil, err
	}
	// What a reference leads to is checked on loading.
	if err := store.Check(app.Database); err != nil && !strings.Contains(app.Database, "{") {
		return nil, p.locate(fmt.Errorf("database: %w", err))
	}
	if _, err := app.Discovery.Resolve(); err != nil {
		return nil, p.locate(err)
	}
	return httpcaddyfile.App{Name: "bcp", Value: caddyconfig.JSON(app, nil)}, nil
}

// loadedLater are the settings that can still fail once the Caddyfile is adapted,
// since they name secrets or files.
var loadedLater = []string{"shop", "pix", "cards", "pix_discount", "origin", "platforms", "oauth", "identity_linking", "extensions", "rules", "eligibility", "pages", "acp", "ap2", "alerts"}

func parseDirective(helper httpcaddyfile.Helper) (caddyhttp.MiddlewareHandler, error) {
	helper.Next()
	h, p := new(Handler), newParser(helper.Dispenser)
	if err := p.block(h.settings(p))(); err != nil {
		return nil, err
	}
	if h.URL == "" {
		var err error
		if h.URL, err = siteURL(helper); err != nil {
			return nil, p.locate(err)
		}
	}
	if _, err := h.Resolve(); err != nil {
		return nil, p.locate(err)
	}
	if h.AdapterRaw == nil {
		return nil, p.locate(errNoShop)
	}
	h.DeclaredAt = map[string]string{"bcp": p.places[""]}
	for path, place := range p.places {
		if block, _, _ := strings.Cut(path, "."); slices.Contains(loadedLater, block) {
			h.DeclaredAt[path] = place
		}
	}
	return h, nil
}

func (h *Handler) settings(p *parser) settings {
	all := settings{
		"url":                p.text(&h.URL),
		"id":                 p.text(&h.ID),
		"seller":             p.seller(&h.Seller),
		"shop":               p.guest(&h.AdapterRaw, "bcp.shops", "adapter"),
		"continue_url":       p.text(&h.ContinueURL),
		"link":               p.link(&h.Links),
		"require":            list(p, &h.Require),
		"approved_platforms": list(p, &h.ApprovedPlatforms),
		"versions":           list(p, &h.Versions),
		"protocols":          list(p, &h.Protocols),
		"transports":         list(p, &h.Transports),
		"anonymous":          p.flag(&h.Anonymous),
		"development":        p.flag(&h.Development),
		"withdrawal": p.block(settings{
			"days":    p.count(&h.Withdrawal.Days),
			"notice":  p.text(&h.Withdrawal.Notice),
			"channel": p.text(&h.Withdrawal.Channel),
		}),
		"pages": p.block(settings{
			"name":          p.text(&h.Pages.Name),
			"logo":          p.text(&h.Pages.Logo),
			"color":         p.color(&h.Pages.Color),
			"templates":     list(p, &h.Pages.Templates),
			"embed_origins": list(p, &h.Pages.EmbedOrigins),
		}),
		"alerts": p.block(settings{
			"webhook_url": p.text(&h.Alerts.WebhookURL),
			"secret":      p.text(&h.Alerts.Secret),
		}),
		"origin": p.block(settings{
			"address": p.text(&h.Origin.Address),
			"host":    p.text(&h.Origin.Host),
			"header":  p.pair(&h.Origin.Headers),
		}),
		"calls": p.block(settings{
			"concurrency": p.count(&h.Calls.Concurrency),
			"failures":    p.count(&h.Calls.Failures),
			"pause":       p.duration(&h.Calls.Pause),
		}),
		"catalog": p.block(settings{"cache": p.duration(&h.Catalog.Cache)}),
		"lifetimes": p.block(settings{
			"cart":      p.duration(&h.Lifetimes.Cart),
			"checkout":  p.duration(&h.Lifetimes.Checkout),
			"abandoned": p.duration(&h.Lifetimes.Abandoned),
			"evidence":  p.duration(&h.Lifetimes.Evidence),
			"pix":       p.duration(&h.Lifetimes.Pix),
			"signature": p.duration(&h.Lifetimes.Signature),
		}),
		"limits": p.block(settings{
			"body_size":             p.size(&h.Limits.BodySize),
			"nesting":               p.count(&h.Limits.Nesting),
			"lines":                 p.count(&h.Limits.Lines),
			"attempts_per_checkout": p.count(&h.Limits.AttemptsPerCheckout),
			"attempts_per_email":    p.count(&h.Limits.AttemptsPerEmail),
		}),
		"strangers": p.block(settings{
			"open_orders":         p.count(&h.Strangers.OpenOrders),
			"units_held":          p.count(&h.Strangers.UnitsHeld),
			"placements_per_hour": p.count(&h.Strangers.PlacementsPerHour),
		}),
		"timeouts": p.block(settings{
			"shop":    p.duration(&h.Timeouts.Shop),
			"psp":     p.duration(&h.Timeouts.PSP),
			"profile": p.duration(&h.Timeouts.Profile),
			"webhook": p.duration(&h.Timeouts.Webhook),
			"body":    p.duration(&h.Timeouts.Body),
		}),
		"polling": p.block(settings{
			"charge": p.duration(&h.Polling.Charge),
			"order":  p.duration(&h.Polling.Order),
		}),
	}
	maps.Copy(all, h.accessSettings(p))
	maps.Copy(all, h.policySettings(p))
	maps.Copy(all, h.paymentSettings(p))
	maps.Copy(all, h.sisterSettings(p))
	return all
}

func (p *parser) seller(seller *config.Seller) reader {
	return func() error {
		if !p.AllArgs(&seller.Name, &seller.CNPJ) {
			return p.Err(`seller takes the legal name, in quotes, and the CNPJ: seller "Loja Exemplo Ltda" 19.131.243/0001-97`)
		}
		var address config.SellerAddress
		err := p.block(settings{"address": p.block(settings{
			"street":      p.text(&address.Street),
			"city":        p.text(&address.City),
			"state":       p.text(&address.State),
			"postal_code": p.text(&address.PostalCode),
		})})()
		if address != (config.SellerAddress{}) {
			seller.Address = &address
		}
		return err
	}
}

func (p *parser) color(into *string) reader {
	return func() error {
		if !p.AllArgs(into) {
			return p.Err(`color takes one value, in quotes since # starts a comment: color "#8a3b12"`)
		}
		return nil
	}
}

func (p *parser) link(links *[]config.Link) reader {
	return func() error {
		var link config.Link
		if !p.Args(&link.Type, &link.URL) || (p.Args(&link.Title) && p.NextArg()) {
			return p.Err("link takes a type, a URL and optionally a title in quotes")
		}
		p.markEntry("links", len(*links))
		*links = append(*links, link)
		return nil
	}
}

// guest reads a module's name and leaves the rest to that module.
func (p *parser) guest(into *json.RawMessage, namespace, inlineKey string) reader {
	return func() error {
		var installed []string
		for _, module := range caddy.GetModules(namespace) {
			installed = append(installed, module.ID.Name())
		}
		if !p.NextArg() {
			return p.Errf("%s takes one of %s", p.path, strings.Join(installed, ", "))
		}
		name := p.Val()
		if _, err := caddy.GetModule(namespace + "." + name); err != nil {
			return p.Errf("%s: %q is not in this build, which has %s", p.path, name, strings.Join(installed, ", "))
		}
		segment := p.NextSegment()
		p.markGuestSettings(segment)
		module, err := caddyfile.UnmarshalModule(startedOn(segment), namespace+"."+name)
		if err == nil {
			*into = caddyconfig.JSONModuleObject(module, inlineKey, name, nil)
		}
		return err
	}
}

// markGuestSettings marks the lines of a guest's block, whatever they mean to it.
func (p *parser) markGuestSettings(segment caddyfile.Segment) {
	guest := &parser{Dispenser: startedOn(segment), places: p.places}
	guest.RemainingArgs()
	for guest.NextBlock(0) {
		if path := p.path + "." + guest.Val(); p.places[path] == "" {
			guest.mark(path)
		}
		guest.NextSegment()
	}
}

func startedOn(segment caddyfile.Segment) *caddyfile.Dispenser {
	d := caddyfile.NewDispenser(segment)
	d.Next()
	return d
}
