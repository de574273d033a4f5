package bcp

import (
	"fmt"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func TestWhatGoesWithEachStatus(t *testing.T) {
	for status, name := range map[commerce.Status]string{
		commerce.Incomplete: "incomplete", commerce.Escalated: "requires_escalation", commerce.Ready: "ready_for_complete",
		commerce.Completing: "complete_in_progress", commerce.Completed: "completed", commerce.Canceled: "canceled",
	} {
		c := readyCheckout()
		c.Status = status
		wantOrder := absent
		switch status {
		case commerce.Escalated:
			c.Problems = []commerce.Problem{{Code: "in_shop", Severity: commerce.NeedsBuyerInput, Message: "Vá à loja."}}
		case commerce.Completed:
			c.Order = new(orderAfter())
			wantOrder = `{"id": "ord_1", "label": "#77", "permalink_url": "https://loja.example/pedidos/77"}`
		}
		d := showCheckout(t, c, allBut())
		d.has("status", `"`+name+`"`)
		d.has("order", wantOrder)
		d.has("links", `[{"type": "refund_policy", "url": "https://loja.example/trocas"}]`)
		if name == "completed" || name == "canceled" {
			d.has("continue_url", absent)
			d.has("messages", `[]`)
			continue
		}
		d.has("continue_url", `"https://loja.example/carrinho"`)
		d.has("expires_at", `"2026-03-02T18:00:00Z"`)
		d.has(fmt.Sprint("messages/", len(c.Problems)), `{"type": "warning", "presentation": "disclosure",
			"code": "withdrawal_right", "path": "$.line_items", "content": "Você tem 7 dias para desistir."}`)
	}
}

func TestTheBarestCheckoutHasAllThatIsRequired(t *testing.T) {
	agreement := protocol.Agreement{
		Version: protocol.FixtureVersion, Capabilities: []protocol.Capability{{Name: protocol.Checkout, Versions: []string{"2026-01-01"}}},
	}
	body, err := RenderCheckout(commerce.Checkout{ID: "chk", Status: commerce.Canceled}, agreement, Business{})
	judged(t, oracle.Checkout, body, err).has("", `{
		"ucp": {"version": "2026-04-08", "status": "success", "payment_handlers": {},
			"capabilities": {"br.dev.bcp.shopping.checkout": [{"version": "2026-01-01"}]}},
		"id": "chk", "status": "canceled", "currency": "BRL", "line_items": [], "links": [], "messages": [],
		"totals": [{"type": "subtotal", "display_text": "Subtotal", "amount": 0}, {"type": "total", "display_text": "Total", "amount": 0}]}`)
}

func TestOnlyWhatWasAgreedIsWritten(t *testing.T) {
	members := map[string][]string{
		protocol.Fulfillment:    {"fulfillment", "ucp/capabilities/" + protocol.Fulfillment},
		protocol.Discount:       {"discounts", "ucp/capabilities/" + protocol.Discount},
		protocol.FiscalIdentity: {"seller_identity", "buyer/taxpayer_id", "ucp/capabilities/" + protocol.FiscalIdentity},
		protocol.PixHandler:     {"payment", "ucp/payment_handlers/" + protocol.PixHandler},
	}
	for inactive := range members {
		d := showCheckout(t, chargedCheckout(), allBut(inactive))
		d.has("ucp/capabilities/"+protocol.Order, absent)
		d.has("totals/*/amount", `[10000, -1000, 1500, 10500]`)
		for name, paths := range members {
			for _, path := range paths {
				if gone := at(d.tree, path) == missing; gone != (name == inactive) {
					t.Errorf("without %s, %s is absent: %t", inactive, path, gone)
				}
			}
		}
	}
}

func TestTheParties(t *testing.T) {
	c := readyCheckout()
	d := showCheckout(t, c, allBut())
	d.has("buyer", `{"first_name": "Ana", "last_name": "Sá", "email": "ana@example.com", "phone_number": "+5511900000001",
		"taxpayer_id": {"kind": "cpf", "value": "11144477735"}}`)
	d.has("seller_identity", `{"cnpj": "12ABC34501DE35", "legal_name": "Loja Ltda", "address": {"street_address": "Rua Dois, 2",
		"address_locality": "Goiânia", "address_region": "GO", "postal_code": "74000000", "address_country": "BR"}}`)

	c.Terms.Buyer = commerce.Buyer{TaxID: "X1", TaxIDKind: commerce.ForeignID}
	showCheckout(t, c, allBut()).has("buyer", `{"taxpayer_id": {"kind": "id_estrangeiro", "value": "X1"}}`)
	showCheckout(t, c, allBut(protocol.FiscalIdentity)).has("buyer", absent)
}

func TestPixIsShownOnlyWithItsCharge(t *testing.T) {
	showCheckout(t, readyCheckout(), allBut()).has("payment", absent)

	c := chargedCheckout()
	d := showCheckout(t, c, allBut())
	d.has("ucp/payment_handlers/br.dev.bcp.pix/*/config", `[{"environment": "production", "payee_name": "Loja Ltda"}]`)
	d.has("payment/instruments", `[{"id": "mine", "handler_id": "pix", "type": "pix", "selected": true,
		"display": {"payee_name": "Loja Ltda", "description": "Pix de R$ 105,00"},
		"credential": {"type": "pix_charge", "provider_payment_id": "txid", "copia_e_cola": "000201", "qr_code_base64": "cG5n",
			"expires_at": "2026-03-02T13:00:00Z", "binding": {"checkout_id": "chk_1"}}}]`)

	c.Charge.InstrumentID, c.Charge.QRCode = "", nil
	d = showCheckout(t, c, allBut())
	d.has("payment/instruments/0/id", `"pix_1"`)
	d.has("payment/instruments/0/credential/qr_code_base64", absent)
}

func TestLinesThatTheShopCutShortOrLeftOut(t *testing.T) {
	c := readyCheckout()
	c.Terms.Lines[0].Quantity = 5
	c.Terms.Lines = append(c.Terms.Lines, commerce.Line{ID: "li_3", ItemID: "unknown", Quantity: 4})
	d := showCheckout(t, c, allBut())
	d.has("line_items/0", `{"id": "li_1", "quantity": 2,
		"item": {"id": "cafe", "title": "Café", "price": 4000, "image_url": "https://loja.example/caf%C3%A9.png"},
		"totals": [{"type": "subtotal", "amount": 8000}, {"type": "items_discount", "amount": -800}, {"type": "total", "amount": 7200}]}`)
	d.has("line_items/2", `{"id": "li_3", "quantity": 4, "item": {"id": "unknown", "title": "unknown", "price": 0}, "totals": []}`)
}

func TestDiscounts(t *testing.T) {
	c := readyCheckout()
	showCheckout(t, c, allBut()).has("discounts", `{"codes": ["dez"], "applied": [{"code": "DEZ", "title": "10% off", "amount": 1000,
		"allocations": [{"path": "$.line_items[0]", "amount": 800}, {"path": "$.line_items[1]", "amount": 200}]}]}`)

	c.Quote.Discounts, c.Quote.Total = []commerce.Discount{{Code: "DEZ", Amount: 1000}, {Code: "NADA"}, {Amount: 1500}}, 9000
	d := showCheckout(t, c, allBut())
	d.has("discounts/applied", `[{"code": "DEZ", "title": "DEZ", "amount": 1000}, {"title": "Desconto", "amount": 1500, "automatic": true}]`)
	d.has("totals/*/type", `["subtotal", "items_discount", "discount", "fulfillment", "total"]`)
	d.has("totals/*/amount", `[10000, -1000, -1500, 1500, 9000]`)
}

func TestAShopsBrokenTextStillMakesJSON(t *testing.T) {
	c := readyCheckout()
	c.Quote.Items[0].Title = "Caf\xe9"
	showCheckout(t, c, allBut()).has("line_items/0/item/title", `"Caf\ufffd"`)
}
