package bcp

import (
	"encoding/json/jsontext"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type cartResponse struct {
	UCP         envelope                  `json:"ucp"`
	ID          string                    `json:"id"`
	Currency    string                    `json:"currency"`
	Lines       []lineItem                `json:"line_items"`
	Buyer       buyer                     `json:"buyer,omitzero"`
	Discounts   *discounts                `json:"discounts,omitempty"`
	Totals      []total                   `json:"totals"`
	Messages    []message                 `json:"messages"`
	Links       []Link                    `json:"links"`
	ExpiresAt   string                    `json:"expires_at,omitempty"`
	ContinueURL string                    `json:"continue_url,omitempty"`
	Context     buyerContext              `json:"context,omitzero"`
	Fields      map[string]jsontext.Value `json:",embed"`
}

// RenderCart writes a cart, which is the part of a checkout that needs no
// address and no payment.
func RenderCart(cart commerce.Checkout, agreement protocol.Agreement, business Business) ([]byte, error) {
	whole := checkoutOf(cart, agreement.For(protocol.Cart), business)
	return wire.Marshal(cartResponse{
		UCP: whole.UCP, ID: whole.ID, Currency: whole.Currency, Lines: whole.Lines, Buyer: whole.Buyer, Discounts: whole.Discounts,
		Totals: whole.Totals, Messages: whole.Messages, Links: whole.Links, ExpiresAt: whole.ExpiresAt, ContinueURL: whole.ContinueURL,
		Context: whole.Context, Fields: whole.Fields,
	})
}
