package agent

import (
	"encoding/json/jsontext"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Object is a JSON object.
type Object = map[string]any

// Profile is that of a platform which uses all that the gateway offers.
// With no webhookURL, it asks for no webhooks.
func Profile(version, webhookURL string, keys ...jsontext.Value) Object {
	const site = "https://bcp.dev.br/draft"
	capabilities := Object{}
	for _, name := range []string{
		protocol.CatalogSearch, protocol.CatalogLookup, protocol.Cart, protocol.Checkout, protocol.Order,
		protocol.Fulfillment, protocol.Discount, protocol.FiscalIdentity,
	} {
		short := strings.ReplaceAll(strings.TrimPrefix(name, protocol.Shopping+"."), ".", "_")
		entry := Object{"version": version, "spec": site + "/specification/" + short, "schema": site + "/schemas/shopping/" + short + ".json"}
		switch name {
		case protocol.Order:
			if webhookURL != "" {
				entry["config"] = Object{"webhook_url": webhookURL}
			}
		case protocol.Fulfillment, protocol.Discount, protocol.FiscalIdentity:
			entry["extends"] = protocol.Checkout
		}
		capabilities[name] = []any{entry}
	}
	return Object{
		"ucp": Object{
			"version":      version,
			"services":     Object{},
			"capabilities": capabilities,
			"payment_handlers": Object{protocol.PixHandler: []any{Object{
				"id": "pix", "version": version, "available_instruments": []any{Object{"type": "pix"}},
				"spec": site + "/specification/pix-payment-handler", "schema": site + "/schemas/handlers/pix/pix.json",
			}}},
		},
		"keys": keys,
	}
}
