package e2e

import (
	"net/http"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

func TestACPWebhooksCarryTheWholeOrderAsItChanges(t *testing.T) {
	s, p := startACP(t, setting("refund_undone_orders")...)
	sell := func() string {
		session := p.create(with(acpBasket("cafe-500g", 2), object{"fulfillment_details": acpHome}))
		p.update(session.text("id"), acpShipBy("pac"))
		s.payOnPage(openPage(t, session.text("continue_url")))
		return p.awaitOrder("data/checkout_session_id", session.text("id")).expect("type", "order_create", "data/status", "confirmed").text("data/checkout_session_id")
	}
	id := sell()
	p.awaitWebhook(1).expect("data/totals/*/amount", "7980 7980 1500 9480", "data/line_items/0/quantity/ordered", "2",
		"data/fulfillments/0/destination/postal_code", "01310100")

	s.control("orders/1001", object{"status": "shipped", "tracking": "AA1BR"})
	p.awaitOrder("data/status", "shipped").expect("type", "order_update", "data/fulfillments/*/tracking_number", "AA1BR",
		"data/fulfillments/0/events/*/type", "shipped", "data/line_items/0/quantity/fulfilled", "2", "data/line_items/0/status", "fulfilled")
	s.operate("refund 1001 --amount 5,50", 0, ": done")
	p.awaitOrder("data/adjustments/*/status", "completed").expect("data/status", "shipped", "data/adjustments/0/type", "refund", "data/adjustments/0/amount", "550",
		"data/adjustments/0/currency", "brl", "data/totals/4/type", "amount_refunded", "data/totals/4/amount", "550")
	p.get(id).expect("status", "completed", "order/status", "shipped", "order/adjustments/0/amount", "550")

	sell()
	s.control("orders/1002", object{"status": "canceled"})
	p.awaitOrder("data/adjustments/*/status", "completed completed").expect("data/status", "canceled", "data/adjustments/*/type", "cancellation refund",
		"data/line_items/0/quantity/current", "0", "data/fulfillments/0/status", "canceled", "data/totals/4/amount", "9480")
	s.expectNowhere(p.key, p.secret)
}

func TestAnACPWebhookIsSignedAfreshForEachTry(t *testing.T) {
	_, p := startACP(t)
	p.refuse(answerWith(http.StatusTooManyRequests, "Retry-After", "2"))
	p.complete(p.ready(), acpCard(legacyshop.TokenApproved)).expect("status", "completed")
	first, second := p.awaitWebhook(1), p.awaitWebhook(2)
	if string(first.body) != string(second.body) || first.header.Get("Request-Id") != second.header.Get("Request-Id") || first.header.Get("Request-Id") == "" ||
		first.header.Get("Merchant-Signature") == second.header.Get("Merchant-Signature") {
		t.Errorf("%v %s\nis retried as\n%v %s", first.header, first.body, second.header, second.body)
	}
}
