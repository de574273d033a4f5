package mcp

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// menu is all about a shop that its tools and their schemas depend on.
type menu struct {
	dialect                           protocol.Dialect
	search, lookup, orders            bool
	shipping, coupons, taxID, consent bool
	mandates                          bool
	// handlers has each one's id and type as "id:type", between spaces, so that a menu compares.
	handlers string
}

func menuOf(offer protocol.Offer) menu {
	var handlers []string
	for _, handler := range offer.Handlers {
		handlers = append(handlers, handler.ID+":"+handler.Instruments[0])
	}
	return menu{
		dialect: offer.Dialect, search: offer.Has(protocol.CatalogSearch), lookup: offer.Has(protocol.CatalogLookup), orders: offer.Has(protocol.Order),
		shipping: offer.Has(protocol.Fulfillment), coupons: offer.Has(protocol.Discount), taxID: offer.Has(protocol.FiscalIdentity),
		consent: offer.Has(protocol.BuyerConsent), mandates: offer.Whole().UsesMandates(), handlers: strings.Join(handlers, " "),
	}
}

func (m menu) lists(operation protocol.Operation) bool {
	switch operation.Capability() {
	case protocol.CatalogSearch:
		return m.search
	case protocol.CatalogLookup:
		return m.lookup
	case protocol.Order:
		return m.orders
	default:
		return true
	}
}

// servers has one for each menu that a shop has had. There are few possible menus.
var servers = struct {
	sync.Mutex
	byMenu map[menu]http.Handler
}{byMenu: map[menu]http.Handler{}}

func serverFor(m menu) http.Handler {
	servers.Lock()
	defer servers.Unlock()
	if servers.byMenu[m] == nil {
		servers.byMenu[m] = newServer(m)
	}
	return servers.byMenu[m]
}

func newServer(m menu) http.Handler {
	server := sdk.NewServer(
		&sdk.Implementation{Name: "caddy-bcp", Title: m.dialect.Title() + " shop", Version: m.dialect.Current()},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	// A tool that is not listed is still there, to answer capabilities_incompatible as every transport does.
	for _, t := range tools {
		server.AddTool(t.declare(m), t.call)
	}
	server.AddReceivingMiddleware(m.hideUnlisted)
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// It would refuse the shop's own name from a proxy on this machine.
		// The check of Origin in admit stands in for it.
		DisableLocalhostProtection: true,
		// The shop's own limit has been applied.
		MaxRequestBodyBytes: -1,
	})
}

func (m menu) hideUnlisted(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			list.Tools = slices.DeleteFunc(list.Tools, func(t *sdk.Tool) bool { return !m.lists(protocol.Operation(t.Name)) })
		}
		return result, err
	}
}
