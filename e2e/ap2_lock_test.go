package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestAP2NoWayLeadsAroundTheMandate(t *testing.T) {
	m := startMandator(t)
	checkout := m.create(with(ebook, withPix))
	id := checkout.text("id")
	if chosen := m.on(id, protocol.UpdateCheckout, withPix); chosen.pixCode() != "" || !strings.Contains(chosen.text("messages/*/content"), "mandato") {
		t.Errorf("choosing Pix gives %s", chosen.body)
	}
	m.on(id, protocol.CompleteCheckout, withApprovedCard).expectProblems(refusedMandate("mandate_required"))

	page := openPage(t, checkout.text("continue_url")).expect(http.StatusOK)
	if strings.Contains(page.html, `value="pix"`) {
		t.Error("the page offers Pix")
	}
	page.submit("pix")
	m.expectNothingSold(t)

	m.mu.Lock()
	delete(m.declared("capabilities"), protocol.AP2Mandate)
	m.mu.Unlock()
	m.kill() // and with it the cached profile
	m.start()
	m.shopper.create(ebook).expect("ap2", "")
	m.on(id, protocol.UpdateCheckout, withPix)
	checkout = m.on(id, protocol.CompleteCheckout, withPix).expectProblems(refusedMandate("mandate_required"))
	m.expectNothingSold(t)
	m.buy(checkout, m.mandateFor(checkout), withApprovedCard).expect("status", "completed")
}

func TestAP2AFreeOrderNeedsAMandateToo(t *testing.T) {
	m := startMandator(t)
	m.control("products/ebook", object{"price": 0})
	checkout := m.create(ebook)
	m.on(checkout.text("id"), protocol.CompleteCheckout, withPix).expectProblems(refusedMandate("mandate_required"))
	m.expectNothingSold(t)
	m.buy(checkout, m.mandateFor(checkout), withPix).expect("status", "completed")
}

func TestAP2MandateCoversOnlyTheCheckoutAsItStands(t *testing.T) {
	m := startMandator(t)
	deliverTo := func(address object, option string) object {
		return object{"fulfillment": shipping(object{"type": "shipping", "destinations": []object{address}, "groups": []object{{"selected_option_id": option}}})}
	}
	small := with(coffeeByPAC, object{"line_items": []object{line("camiseta-p", 1)}})
	for part, change := range map[string]object{
		"fulfillment": deliverTo(with(home, object{"street_address": "Rua das Flores, 999"}), "pac"),
		"totals":      deliverTo(home, "sedex"),
		"line_items":  with(small, object{"line_items": []object{line("camiseta-m", 1)}}),
		"buyer":       {"buyer": with(ana, object{"email": "outra@example.com"})},
	} {
		checkout := m.create(small)
		mandate := m.mandateFor(checkout)
		m.on(checkout.text("id"), protocol.UpdateCheckout, change).expect("status", "ready_for_complete")
		refused := m.buy(checkout, mandate, withPix).expectProblems(refusedMandate("mandate_scope_mismatch"))
		if !strings.Contains(refused.text("messages/*/content"), "differs in its "+part) {
			t.Errorf("a change of %s is told as %s", part, refused.text("messages/*/content"))
		}
	}

	checkout := m.create(ebook)
	mandate := m.mandateFor(checkout)
	m.control("products/ebook", object{"price": 2500})
	var repriced reply
	for range 2 { // the second time, the new total has been shown
		if repriced = m.buy(checkout, mandate, withPix); !strings.Contains(repriced.text("messages/*/code"), "mandate_scope_mismatch") {
			t.Fatalf("after a change of price: %s", repriced.body)
		}
	}
	m.expectNothingSold(t)
	m.buy(repriced, m.mandateFor(repriced), withApprovedCard).expect("status", "completed")
	m.awaitOrders("paid 2500")
}

func TestAP2MandateForPixsPriceDoesNotPayByCard(t *testing.T) {
	m := startMandator(t, setting("pix_discount DEZ")...)
	checkout := m.create(with(ebook, withPix))
	repriced := m.buy(checkout, m.mandateFor(checkout), withApprovedCard)
	m.expectNothingSold(t)
	m.buy(repriced, m.mandateFor(repriced), withApprovedCard).expect("status", "completed")
	m.awaitOrders("paid 1999")
}

func TestAP2ABadMandateVoidsNoAttempt(t *testing.T) {
	m := startMandator(t)
	checkout := m.create(ebook)
	mandate := m.mandateFor(checkout)
	charged := m.buy(checkout, mandate, withPix)
	for _, bad := range []string{"", "mandato", m.mandateFor(m.create(ebook))} {
		m.buy(checkout, bad, withApprovedCard).expect("status", "complete_in_progress", "payment/instruments/0/credential/copia_e_cola", charged.pixCode())
	}
	m.buy(checkout, mandate, withPix).expectProblems().expect("payment/instruments/0/credential/copia_e_cola", charged.pixCode())
	m.pay(charged)
	m.awaitOrders("paid 1999")
}
