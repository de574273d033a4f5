package main

import (
	"context"
	"net/http"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/demo/hostpage"
)

// hostCheckouts has the agent serve a page that embeds a new checkout, and returns its address.
func hostCheckouts(buyer *agent.Agent, bank string) string {
	return buyer.Publish("/assistente", hostpage.Page{
		PayPix: func(code string) error { return payAt(bank, code) },
		Create: func() (hostpage.Checkout, error) {
			checkout, err := buyer.Write(context.Background(), http.MethodPost, "/checkout-sessions", object{
				"line_items": []object{lineOf("cafe-500g", 2)}, "buyer": object{"first_name": "Ana", "last_name": "Silva", "email": "ana@example.com"},
			})
			return hostpage.Checkout{ContinueURL: checkout.ContinueURL, Version: checkout.UCP.Version, Delegate: checkout.Delegations()}, err
		},
	})
}
