package oracle_test

import (
	"encoding/json/v2"
	"fmt"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

// patched merges a patch into a document: objects merge, anything else replaces.
func patched(t *testing.T, body []byte, patches ...string) []byte {
	t.Helper()
	decode := func(text []byte) (object map[string]any) {
		if err := json.Unmarshal(text, &object); err != nil {
			t.Fatal(err)
		}
		return object
	}
	document := decode(body)
	for _, patch := range patches {
		merge(document, decode([]byte(patch)))
	}
	body, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func merge(into, patch map[string]any) {
	for name, value := range patch {
		old, wasObject := into[name].(map[string]any)
		if inner, isObject := value.(map[string]any); wasObject && isObject {
			merge(old, inner)
		} else {
			into[name] = value
		}
	}
}

func listing(capability string) string {
	return `{"ucp": {"capabilities": {"br.dev.bcp.shopping.` + capability + `": [{"version": "2026-04-08"}]}}}`
}

func totals(kind string, amount, total int) string {
	return fmt.Sprintf(`{"totals": [{"type": "subtotal", "amount": 10000}, {"type": %q, "amount": %d}, {"type": "total", "amount": %d}]}`,
		kind, amount, total)
}

func taxedLine(behavior string) string {
	return `{"line_items": [{"id": "1", "item": {"id": "vaso", "title": "Vaso", "price": 10000}, "quantity": 1, "totals": [],
		"taxes": [{"type": "ipi", "amount": 500, "behavior": "` + behavior + `"}]}]}`
}

func TestCheckout(t *testing.T) {
	const (
		escalated = `{"status": "requires_escalation"}`
		link      = `{"continue_url": "https://loja.example/carrinho"}`
		review    = `{"messages": [{"type": "error", "code": "age", "content": "Confirme a idade.", "severity": "requires_buyer_review"}]}`
		mendable  = `{"messages": [{"type": "error", "code": "missing", "content": "Falta o e-mail.", "severity": "recoverable"}]}`
	)
	tax := listing("tax")
	for _, c := range []struct {
		name, fault string
		patches     []string
	}{
		{"a bad format", "not valid date-time", []string{`{"expires_at": "amanhã"}`}},
		{"a fraction of a centavo", "/totals/0/amount", []string{`{"totals": [{"type": "subtotal", "amount": 0.5}]}`}},

		{"an extension that is not listed", "", []string{`{"discounts": 1}`}},
		{"an extension that is listed", "at '/discounts'", []string{`{"discounts": 1}`, listing("discount")}},
		{"an unknown capability", "does not define", []string{listing("loyalty")}},
		{"an extension of orders", "does not extend", []string{listing("nfe")}},
		{"another root capability", "does not extend", []string{listing("order")}},

		{"a bad Pix handler", "at '/config/environment'", []string{
			`{"ucp": {"payment_handlers": {"br.dev.bcp.pix": [{"id": "pix", "version": "2026-07-08", "config": {"environment": "teste"}}]}}}`,
		}},
		{"a Pix handler's instrument of another type", "at '/type'", []string{
			`{"ucp": {"payment_handlers": {"br.dev.bcp.pix": [{"id": "pix", "version": "2026-07-08"}]}}}`,
			`{"payment": {"instruments": [{"id": "1", "handler_id": "pix", "type": "boleto"}]}}`,
		}},
		{"another handler's instrument", "", []string{`{"payment": {"instruments": [{"id": "1", "handler_id": "psp", "type": "card"}]}}`}},

		{"a discount that adds up", "", []string{totals("discount", -1000, 9000)}},
		{"a centavo astray", "do not add up", []string{totals("fulfillment", 1500, 11501)}},
		{"tax on top", "", []string{totals("tax", 500, 10500)}},
		{"inclusive tax without the extension", "do not add up", []string{totals("tax", 500, 10000)}},
		{"inclusive tax that is not itemized", "", []string{tax, totals("tax", 500, 10000)}},
		{"more on top than the tax", "do not add up", []string{tax, totals("tax", 500, 10501)}},
		{"inclusive tax that is added", "do not add up", []string{tax, taxedLine("inclusive"), totals("tax", 500, 10500)}},
		{"exclusive tax that is added", "", []string{tax, taxedLine("exclusive"), totals("tax", 500, 10500)}},
		{"exclusive tax that is not added", "do not add up", []string{tax, taxedLine("exclusive"), totals("tax", 500, 10000)}},
		{"the tax extension without tax", "no tax entry", []string{tax}},

		{"an escalation", "", []string{escalated, link, review}},
		{"an escalation to nowhere", "no continue_url", []string{escalated, review}},
		{"an escalation without a reason", "requires_* severity", []string{escalated, link, mendable}},
		{"canceled", "", []string{`{"status": "canceled"}`}},
		{"canceled with a link", "has a continue_url", []string{`{"status": "canceled"}`, link}},
		{"completed with a link", "has a continue_url", []string{`{"status": "completed"}`, link}},

		{"a checkout that claims to be an error", "additional properties", []string{`{"ucp": {"status": "error"}}`, mendable}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			body := patched(t, fixture(t, "valid/checkout-pix-response"), c.patches...)
			expect(t, oracle.Checkout(body), c.fault)
		})
	}
}

func TestOrderListsOnlyItsOwnExtensions(t *testing.T) {
	body := patched(t, fixture(t, "valid/order-brasil-response"), listing("discount"))
	expect(t, oracle.Order(body), "does not extend")
}

func TestErrorResponse(t *testing.T) {
	oracle.Require(t)
	body := []byte(`{"ucp": {"version": "2026-04-08", "status": "error"},
		"messages": [{"type": "error", "code": "not_found", "content": "Não existe.", "severity": "unrecoverable"}]}`)
	for _, judge := range []func([]byte) error{oracle.Checkout, oracle.Order} {
		expect(t, judge(body), "")
		expect(t, judge(patched(t, body, `{"messages": []}`)), "minItems")
	}
}

func TestPlatformProfile(t *testing.T) {
	oracle.Require(t)
	body := []byte(`{"ucp": {"version": "2026-04-08", "services": {}, "payment_handlers": {}}}`)
	expect(t, oracle.PlatformProfile(body), "")

	// Only a platform has to name the spec and the schema of a capability.
	terse := patched(t, body, listing("checkout"))
	expect(t, oracle.BusinessProfile(terse), "")
	expect(t, oracle.PlatformProfile(terse), "missing properties 'spec', 'schema'")
}

func TestMalformedJSON(t *testing.T) {
	for _, body := range []string{``, `<html>`, `[]`, `{"id": "a", "id": "b"}`} {
		expect(t, oracle.Checkout([]byte(body)), "not a BCP document")
	}
}
