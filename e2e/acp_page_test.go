package e2e

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

const acpToThePage = "intervention_required requires_buyer_input $.payment_data"

// pixOnPage presses the button for Pix, and returns the code.
func pixOnPage(page visited) string {
	page.t.Helper()
	shown := page.submit("pix").expect(http.StatusOK, "Pague com Pix")
	return html.UnescapeString(regexp.MustCompile(`000201[^<"]+`).FindString(shown.html))
}

func (s *site) payOnPage(page visited) {
	s.t.Helper()
	s.payCode(pixOnPage(page))
}

func TestAnACPBuyerPaysByPixOnThePage(t *testing.T) {
	s, p := startACP(t)
	session := p.create(acpEbook)
	id, byPix := session.text("id"), object{"payment_data": object{"handler_id": "pix", "instrument": object{"type": "pix"}}}
	if !strings.Contains(session.text("messages/*/content"), "Pix") {
		t.Errorf("Pix is not offered in %s", session.body)
	}
	link := p.complete(id, byPix).expect("status", "requires_escalation").expectMessages(acpToThePage).text("continue_url")
	s.awaitOrders("")

	code := pixOnPage(openPage(t, link))
	p.get(id).expect("status", "complete_in_progress")
	p.complete(id, byPix).expect("status", "complete_in_progress").expectMessages()
	s.payCode(code)
	order := p.awaitStatus(id, "completed").text("order/id")
	p.complete(id, byPix).expect("order/id", order).expectMessages()
	p.awaitWebhook(1).expect("type", "order_create", "data/id", order)
	s.awaitOrders("paid 1999")

	// A card takes the place of a Pix that is still unpaid.
	session = p.create(acpEbook)
	pixOnPage(openPage(t, session.text("continue_url")))
	p.complete(session.text("id"), acpCard(legacyshop.TokenApproved)).expect("status", "completed")
	s.awaitOrders("paid 1999, canceled 1999, paid 1999")
}

func TestAnACPShopWithoutCardsSendsEveryBuyerToThePage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.replaceBlock("card shop", "")
	p := s.addACPPlatform("chat")
	s.start()
	session := p.create(acpEbook).expect("status", "requires_escalation", "capabilities/payment/handlers/#", "0")
	s.payOnPage(openPage(t, session.text("continue_url")))
	p.awaitStatus(session.text("id"), "completed")
	s.awaitOrders("paid 1999")
}

func TestAnACPOrderWaitsForItsApproval(t *testing.T) {
	s, p := startACP(t)
	const awaiting = "approval_required requires_buyer_review"
	id, plain := p.ready(), acpCard(legacyshop.TokenApproved)
	payment := acpPayment(demoCard, legacyshop.TokenApproved, object{"purchase_order_number": "PO-7", "approval_required": true})
	link := p.complete(id, payment).expect("status", "pending_approval").expectMessages(awaiting).text("continue_url")
	p.complete(id, plain).expect("status", "pending_approval")
	approve := func() {
		t.Helper()
		openPage(t, link).expect(http.StatusOK, "aprovo esta compra").submit("continuar", "aprovo", "1").expect(http.StatusOK)
		p.get(id).expect("status", "ready_for_payment")
	}
	approve()
	// What was approved is one e-book.
	p.update(id, acpLines("ebook", 2)).expect("status", "pending_approval")
	p.complete(id, payment).expect("status", "pending_approval")
	s.awaitOrders("")
	approve()
	p.complete(id, payment).expect("status", "completed", "order/client_reference_id", "PO-7")
	s.awaitOrders("paid 3998")

	// With no card, the approver pays.
	id = p.ready()
	link = p.complete(id, object{"payment_data": object{"purchase_order_number": "PO-8", "approval_required": true}}).
		expect("status", "pending_approval").expectMessages(acpToThePage, awaiting).text("continue_url")
	approve()
	s.payOnPage(openPage(t, link))
	p.awaitStatus(id, "completed").expect("order/client_reference_id", "PO-8")

	p.complete(p.ready(), acpPayment(demoCard, legacyshop.TokenApproved, object{"purchase_order_number": "PO-9", "payment_terms": "net_30"})).
		expect("status", "ready_for_payment").expectMessages("unsupported recoverable $.payment_data")
	s.awaitOrders("paid 3998, paid 1999")
}

// answerChallenge plays the buyer at the demo's issuer, from the checkout's page.
func answerChallenge(t *testing.T, link, answer string) {
	t.Helper()
	visit(t, http.MethodPost, openPage(t, link).challenge(), url.Values{"resposta": {answer}}, "Content-Type", "application/x-www-form-urlencoded").expect(http.StatusOK)
}

func TestAnACPPlatformWithout3DSSendsItsBuyerToTheChallenge(t *testing.T) {
	s, p := startACP(t)
	id := p.ready()
	link := p.complete(id, acpCard(legacyshop.TokenChallenged)).expect("status", "requires_escalation", "authentication_metadata", "").
		expectMessages("requires_3ds requires_buyer_input $.payment_data").text("continue_url")
	answerChallenge(t, link, "sim")
	p.awaitStatus(id, "completed")
	s.awaitOrders("paid 1999")
}

func TestThePageAsksForTheCPFThatACPCannotCarry(t *testing.T) {
	s, p := startACP(t, setting("require tax_id")...)
	session := p.create(acpEbook).expect("status", "requires_escalation").expectMessages("missing requires_buyer_input")
	id := session.text("id")
	openPage(t, session.text("continue_url")).submit("continuar", "cpf", "529.982.247-25").expect(http.StatusOK)
	p.get(id).expect("status", "ready_for_payment")
	p.complete(id, with(acpCard(legacyshop.TokenApproved), object{"buyer": ana})).expect("status", "completed")
	if got := s.Shop.Orders()[0].Buyer.Document; got != "52998224725" {
		t.Errorf("the shop has the document %q", got)
	}
}

func TestInACPThePixDiscountIsHadOnThePageAlone(t *testing.T) {
	s, p := startACP(t, setting("pix_discount DEZ")...)
	p.complete(p.ready(), acpCard(legacyshop.TokenApproved)).expect("status", "completed")
	session := p.create(acpEbook).expect("totals/*/amount", "1999 1999 1999")
	s.payOnPage(openPage(t, session.text("continue_url")))
	paid := p.awaitStatus(session.text("id"), "completed").expect("totals/*/amount", "1999 1999 200 1799", "discounts/applied/0/automatic", "true")
	if strings.Contains(string(paid.body), "DEZ") {
		t.Errorf("the coupon shows in %s", paid.body)
	}
	s.awaitOrders("paid 1999, paid 1799")
}
