package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const demoCard, demoCardName = "mock_payment_handler", "com.example.card_token"

// takeCards declares a card handler, before the first request.
func (p *platform) takeCards(name, schema string, instruments ...object) *platform {
	declared := object{"id": "card", "version": "2026-07-28", "spec": schema, "schema": schema}
	if instruments != nil {
		declared["available_instruments"] = instruments
	}
	p.declared("payment_handlers")[name] = []object{declared}
	return p
}

func (s *site) newCardPlatform(instruments ...object) *platform {
	return s.newPlatform().takeCards(demoCardName, "https://example.com/card.json", instruments...)
}

func byCard(handler, token string) object {
	return object{"id": "mine", "handler_id": handler, "type": "card", "credential": object{"type": "token", "token": token}}
}

func (p *platform) completeWith(id string, instruments ...object) reply {
	p.t.Helper()
	return p.send(p.signed(http.MethodPost, sessions+"/"+id+"/complete", object{"payment": object{"instruments": instruments}}, newKey()))
}

// expectNowhere searches the log and the database.
func (s *site) expectNowhere(secrets ...string) {
	s.t.Helper()
	files, _ := filepath.Glob(filepath.Join(s.dir, "bcp.db*"))
	for _, file := range append(files, filepath.Join(s.dir, "log")) {
		content, err := os.ReadFile(file)
		check(s.t, err)
		for _, secret := range secrets {
			if strings.Contains(string(content), secret) {
				s.t.Errorf("%s holds %s", filepath.Base(file), secret)
			}
		}
	}
}

const paymentFailed = "payment_failed recoverable $.payment.instruments"

func TestADeclineReleasesTheStockAndAnotherCardBuys(t *testing.T) {
	s := startSite(t, "\tadmin", "\tdebug\n\tadmin")
	p := s.newCardPlatform()
	lastVase := with(coffeeByPAC, object{"line_items": []object{line("vaso", 1)}})
	id := p.create(lastVase).expect("ucp/payment_handlers/"+demoCardName+"/0/id", demoCard).text("id")

	declined := p.completeWith(id, byCard(demoCard, legacyshop.TokenDeclined)).expect("status", "ready_for_complete").expectProblems(paymentFailed)
	if s.orders() != "canceled 11500" || !strings.Contains(declined.text("messages/*/content"), "recusado pelo emissor") {
		t.Fatalf("the shop has %s, and the agent %s", s.orders(), declined.body)
	}
	paid := p.completeWith(id, byCard(demoCard, legacyshop.TokenApproved)).
		expect("status", "completed", "payment/instruments/0/id", "mine", "payment/instruments/0/credential", "")
	p.completeWith(id, byCard(demoCard, legacyshop.TokenApproved)).expect("order/id", paid.text("order/id"))
	p.awaitWebhook(1).expect("id", paid.text("order/id"))
	s.awaitOrders("canceled 11500, paid 11500")
	s.expectNowhere(legacyshop.TokenApproved, legacyshop.TokenDeclined)
}

func TestOnlyOneKnownInstrumentWithATokenPays(t *testing.T) {
	s := startSite(t, "\tadmin", "\tdebug\n\tadmin", "id "+demoCard, "id "+demoCard+"\nbrands Visa elo mastercard")
	p := s.newCardPlatform(object{"type": "card", "constraints": object{"brands": []string{"visa", "amex", "elo"}}})
	id := p.create(ebook).expect("ucp/payment_handlers/"+demoCardName+"/0/available_instruments/0/constraints/brands/*", "elo visa").text("id")
	good := byCard(demoCard, legacyshop.TokenApproved)
	for _, instruments := range [][]object{
		{}, {good, good}, {byCard("other", "x")}, {with(good, object{"type": "pix"})}, {with(good, object{"credential": nil})},
		{with(good, object{"installments": 2})}, {with(good, object{"display": object{"brand": "Mastercard"}})},
	} {
		p.completeWith(id, instruments...).expect("status", "ready_for_complete").expectProblems(paymentFailed)
	}
	const number = "4242424242424242"
	for _, raw := range []object{
		byCard(demoCard, number), byCard("other", "4242 4242 4242 4242"), with(good, object{"id": number}),
		with(good, object{"credential": object{"type": "card", "card_number_type": "fpan", "number": number, "cvc": "123"}}),
	} {
		if refused := p.completeWith(id, raw).expectError(http.StatusBadRequest, "invalid_request", "never takes"); strings.Contains(string(refused.body), "4242") {
			t.Errorf("the refusal is %s", refused.body)
		}
	}
	s.expectNowhere(number)
	// An update may choose the card, but never charges it.
	p.update(id, object{"payment": object{"instruments": []object{good}}}).expect("status", "ready_for_complete", "payment/instruments/0/type", "card")
	s.awaitOrders("")

	s.newCardPlatform(object{"type": "card", "constraints": object{"brands": []string{"amex"}}}).create(ebook).expect("ucp/payment_handlers/"+demoCardName, "")
	s.newPlatformOf(protocol.UCP, protocol.UCPCurrent).
		takeCards(demoCardName, "https://example.com/card.json", object{"type": "card", "constraints": object{"properties": object{"brand": object{"enum": []string{"visa"}}}}}).
		create(ebook).expect("ucp/payment_handlers/"+demoCardName+"/0/available_instruments/0/constraints/properties/brand/enum/*", "visa")
}

func TestAChallengeEscalatesAndResumesWhateverItsOutcome(t *testing.T) {
	s := startSite(t)
	p, card := s.newCardPlatform(), byCard(demoCard, legacyshop.TokenChallenged)
	challenge := func(id string) (page string) {
		t.Helper()
		link := p.completeWith(id, card).expect("status", "requires_escalation").expectProblems("requires_3ds requires_buyer_input $.payment.instruments").text("continue_url")
		p.completeWith(id, card).expect("status", "requires_escalation")
		return openPage(t, link).challenge()
	}
	answer := func(page, word string) {
		t.Helper()
		response, err := client.PostForm(page, url.Values{"resposta": {word}})
		check(t, err)
		check(t, response.Body.Close())
		if back := response.Request.URL.String(); response.StatusCode != http.StatusOK || !strings.HasPrefix(back, s.URLs.Gateway) {
			t.Fatalf("the buyer comes back to %s, with HTTP %d", back, response.StatusCode)
		}
	}
	id := p.ready()
	answer(challenge(id), "nao")
	p.awaitStatus(id, "ready_for_complete").expectProblems(paymentFailed)
	p.completeWith(id, card).expect("status", "ready_for_complete").expectProblems(paymentFailed)
	s.awaitOrders("canceled 1999")

	answer(challenge(id), "sim")
	p.awaitStatus(id, "completed")
	s.awaitOrders("canceled 1999, paid 1999")

	// The buyer gives up on it and pays by Pix. Passing it afterwards buys nothing.
	id = p.ready()
	abandoned := challenge(id)
	charged := p.complete(id).expect("status", "complete_in_progress")
	answer(abandoned, "sim")
	s.pay(charged)
	s.awaitOrders("canceled 1999, paid 1999, canceled 1999, paid 1999")
}

func TestACardIsChargedOnceWhateverBecomesOfTheReply(t *testing.T) {
	s := startSite(t)
	p := s.newCardPlatform()
	var want []string
	for _, mode := range []string{"drop_reply", "error"} {
		id := p.ready()
		s.fault("mark_paid", mode, 1)
		payment := object{"payment": object{"instruments": []object{byCard(demoCard, legacyshop.TokenApproved)}}}
		p.persist(p.signed(http.MethodPost, sessions+"/"+id+"/complete", payment, newKey())).expect("status", "completed")
		want = append(want, "paid 1999")
		s.awaitOrders(strings.Join(want, ", "))
	}
}

func TestThePixDiscountGoesWithPixAlone(t *testing.T) {
	s := startSite(t, setting("pix_discount DEZ")...)
	p := s.newCardPlatform()
	shown := p.create(ebook).expect("totals/*/amount", "1999 -200 1799", "discounts/applied/0/title", "Desconto no Pix", "discounts/applied/0/automatic", "true")
	if strings.Contains(string(shown.body), "DEZ") {
		t.Errorf("the coupon shows in %s", shown.body)
	}
	s.pay(p.complete(shown.text("id")))
	s.awaitOrders("paid 1799")

	id, card := p.ready(), byCard(demoCard, legacyshop.TokenApproved)
	p.completeWith(id, card).expect("totals/*/amount", "1999 1999").expectProblems("total_changed recoverable $.totals")
	p.completeWith(id, card).expect("status", "completed")
	s.awaitOrders("paid 1799, paid 1999")

	s.reconfigure("rule hide pix `units > 1`")
	p.create(ebooks(2)).expect("status", "ready_for_complete", "totals/*/amount", "3998 3998", "ucp/payment_handlers/#", "1")
	if s.Bank.Charges()[0].Paid != 1799 {
		t.Errorf("the bank has %+v", s.Bank.Charges())
	}
}

func TestAHandlerThatNobodyPublishesIsTheShopsOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t, "development\n", "")
	s.edit("url "+s.URLs.Gateway, "url https://loja.example.com.br")
	s.replaceBlock("card shop", "card shop {\ninstallments 3\nhandler {\nid cartao\n}\n}")
	s.start()
	const handler = "ucp/payment_handlers/br.com.example.loja.card.cartao/0/"
	s.profile().expect(handler+"schema", "https://loja.example.com.br/bcp/handlers/cartao.json", handler+"config/max_installments", "3")
	status, header, body := fetch(t, s.URLs.Gateway+"/bcp/handlers/cartao.json")
	parse(t, status, header, body).expect("name", "br.com.example.loja.card.cartao", "properties/installments/maximum", "3")
}
