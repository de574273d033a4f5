package acp

import (
	"errors"
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func FuzzParseChange(f *testing.F) {
	for _, seed := range []string{
		`{"currency": "brl", "capabilities": {"interventions": {"supported": ["3ds"]}}, "line_items": [{"id": "a", "quantity": 2.0}, {"id": "a"}], "coupons": ["A"]}`,
		`{"buyer": {"email": "a@b.example", "full_name": "Ana Lima", "company": {"name": "A", "tax_id": "12345678909"}}, "order_notes": null, "discounts": {"codes": null}}`,
		`{"fulfillment_details": {"name": "A", "address": {"name": "A", "line_one": "Rua A, 1", "city": "B", "state": "SP", "country": "BR", "postal_code": "01310100"}},
			"selected_fulfillment_options": [{"type": "shipping", "option_id": "pac", "item_ids": ["a"]}]}`,
		`{"payment_data": {"handler_id": "h", "instrument": {"type": "card", "credential": {"type": "spt", "token": "t"}}}, "risk_signals": {"a": "b"}}`,
		`{"line_items": [{"id": "a", "quantity": 1e300}]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, operation := range []protocol.Operation{protocol.CreateCheckout, protocol.UpdateCheckout, protocol.CompleteCheckout, protocol.CancelCheckout, protocol.CreateCart} {
			change, err := Seller{}.ParseChange(operation, body, protocol.Limits{Nesting: 16, Lines: 10})
			if failure, typed := errors.AsType[*protocol.Error](err); err != nil && (!typed || len(failure.Content) > 4000) {
				t.Fatalf("%s: %v", operation, err)
			}
			unsound := func(l commerce.Line) bool {
				return l.ItemID == "" || l.Quantity < 1 || l.Quantity > commerce.MaxQuantity
			}
			if err == nil && change.Lines != nil && (len(*change.Lines) > 10 || slices.ContainsFunc(*change.Lines, unsound)) {
				t.Fatalf("%s has the lines %+v", operation, *change.Lines)
			}
		}
	})
}
