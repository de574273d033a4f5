package ap2

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func FuzzParseMessage(f *testing.F) {
	f.Add([]byte(`{"` + IntentKey + `": {"userCartConfirmationRequired": true, "natural_language_description": "café", "intent_expiry": "2026-01-02T03:04:05-03:00"}, "risk_data": {}}`))
	f.Add([]byte(`{"` + PaymentKey + `": {"payment_mandate_contents": {"payment_mandate_id": "a", "payment_details_id": "b", "merchant_agent": "c", "timestamp": "2026-01-02T03:04:05Z",
		"payment_details_total": {"amount": {"currency": "BRL", "value": 39.9}}, "payment_response": {"request_id": "b", "method_name": "pix", "details": {}, "shipping_address": {"address_line": ["a"]}}}}}`))
	f.Add([]byte(`{"` + methodKey + `": {"supported_methods": "pix"}, "` + OptionKey + `": {"id": "a"}, "` + AddressKey + `": {"address_line": []}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		m, err := ParseMessage(payload)
		if err != nil {
			if _, typed := errors.AsType[*protocol.Error](err); !typed {
				t.Fatal(err)
			}
			return
		}
		var change commerce.Change
		if m.AddTo(&change, nil); len(change.Extras.Signals[riskSignal]) > longestRisk || m.Intent != nil && m.Payment == nil && m.intentDigest == "" {
			t.Fatalf("%s is read as %+v", payload, m)
		}
	})
}

// No constraints allow an item that they do not name.
func FuzzConstraints(f *testing.F) {
	f.Add([]byte(`[{"type": "checkout.line_items", "items": [{"acceptable_items": [{"id": "a"}], "quantity": 1}]}, {"type": "checkout.allowed_merchants", "allowed": [{"id": "m"}]}]`))
	f.Add([]byte(`[{"type": "checkout.line_items", "items": [{"acceptable_items": [null], "quantity": 1}]}]`))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		var claim any
		if json.Unmarshal(encoded, &claim) != nil {
			return
		}
		constraints, fault := ReadConstraints(claim)
		anyItem := slices.ContainsFunc(constraints, func(c constraint) bool {
			return slices.ContainsFunc(c.Items, func(r requirement) bool { return len(r.Acceptable) == 0 })
		})
		if fault == nil && !anyItem && constraints.Check(Merchant{}, []commerce.Item{{ID: "\xff", Quantity: 1}}) == nil {
			t.Fatalf("%s allow any item", encoded)
		}
	})
}

// What the merchant signed covers one total at most.
func FuzzCovers(f *testing.F) {
	f.Add([]byte(`{"id": "a", "currency": "BRL", "line_items": [{"item": {"id": "a"}, "quantity": 1}], "totals": [{"type": "total", "amount": 1}]}`))
	f.Fuzz(func(t *testing.T, signed []byte) {
		const present = `{"id": "a", "currency": "BRL", "line_items": [{"item": {"id": "a"}, "quantity": 1}], "totals": [{"type": "total", "amount": %d}]}`
		if Covers(signed, fmt.Appendf(nil, present, 1)) == nil && Covers(signed, fmt.Appendf(nil, present, 2)) == nil {
			t.Fatalf("%s covers two totals", signed)
		}
	})
}
