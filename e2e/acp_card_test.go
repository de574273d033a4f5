package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
)

// challenged makes a session that waits for the result of 3-D Secure.
func (p *acpPlatform) challenged(payment object) reply {
	p.t.Helper()
	id := p.create(with(acpEbook, acpRuns3DS)).expect("capabilities/interventions/supported/*", "3ds").text("id")
	return p.complete(id, payment).expect("status", "authentication_required", "authentication_metadata/directory_server", "visa")
}

func TestEveryOutcomeOfAnACPPlatformsOwn3DS(t *testing.T) {
	s, p := startACP(t)
	s.acpDiscovery().expect("capabilities/intervention_types/*", "3ds")
	card := acpCard(legacyshop.TokenChallenged)
	var orders []string
	for _, outcome := range []string{"denied", "rejected", "abandoned", "canceled", "not_supported", "internal_error", "processing_error"} {
		id := p.challenged(card).text("id")
		p.complete(id, acpAuthenticated(card, outcome)).expect("status", "ready_for_payment", "authentication_metadata", "").expectMessages(acpDeclined)
		p.get(id).expect("status", "ready_for_payment")
		orders = append(orders, "canceled 1999")
		s.awaitOrders(strings.Join(orders, ", "))
	}
	for _, outcome := range []string{"authenticated", "attempt_acknowledged", "informational"} {
		id := p.challenged(card).text("id")
		p.get(id).expect("status", "authentication_required", "authentication_metadata/acquirer_details/merchant_name", "Loja Exemplo")
		p.complete(id, card).expectACPError(http.StatusBadRequest, "requires_3ds", "$.authentication_result")
		p.complete(id, acpAuthenticated(card, outcome)).expect("status", "completed")
		orders = append(orders, "canceled 1999", "paid 1999")
		s.awaitOrders(strings.Join(orders, ", "))
	}

	// The result is the platform's word, and the issuer still decides.
	p.complete(p.ready(), acpAuthenticated(acpCard(legacyshop.TokenDeclined), "authenticated")).expect("status", "ready_for_payment").expectMessages(acpDeclined)
	// A failure that nobody asked for keeps even a good card from being sent.
	id := p.ready()
	p.complete(id, acpAuthenticated(acpCard(legacyshop.TokenApproved), "denied")).expectMessages(acpDeclined)
	s.awaitOrders(strings.Join(append(orders, "canceled 1999"), ", "))
	p.complete(id, acpCard(legacyshop.TokenApproved)).expect("status", "completed")

	// ACP has no directory for Elo, so its buyer meets the issuer's own challenge.
	elo := acpPayment(demoCard, "", object{"instrument": object{"type": "card", "brand": "elo", "credential": object{"type": "spt", "token": legacyshop.TokenChallenged}}})
	p.complete(p.create(with(acpEbook, acpRuns3DS)).text("id"), elo).expect("status", "requires_escalation")
	s.expectNowhere(legacyshop.TokenChallenged, acpCryptogram)
}

func TestAnACPSharedPaymentTokenIsChargedThroughStripe(t *testing.T) {
	fake := stripetest.Start(t)
	s, p := startACP(t, setting(
		"card stripe {", "base_url "+fake.URL, "account "+stripetest.Account, "secret_key "+stripetest.SecretKey,
		"publishable_key "+stripetest.PublishableKey, "shared_payment_tokens",
		"handler com.example.stripe {", "version 2026-07-28", "schema https://example.com/stripe.json", "}", "}",
	)...)
	const handler = "capabilities/payment/handlers/0/"
	id := p.create(acpEbook).expect(handler+"id", "stripe", handler+"name", "dev.acp.tokenized.card", handler+"psp", "stripe",
		handler+"requires_delegate_payment", "true", handler+"config/merchant_id", stripetest.Account).text("id")
	declined, short, good := fake.SharedToken(stripetest.Declined, 1999), fake.SharedToken(stripetest.Approved, 1998), fake.SharedToken(stripetest.Approved, 1999)
	for _, token := range []string{declined, short} {
		p.complete(id, acpPayment("stripe", token, nil)).expect("status", "ready_for_payment").expectMessages(acpDeclined)
	}
	p.complete(id, acpPayment("stripe", good, nil)).expect("status", "completed")
	p.complete(p.ready(), acpPayment("stripe", good, nil)).expect("status", "ready_for_payment").expectMessages(acpDeclined)
	s.awaitOrders("canceled 1999, canceled 1999, paid 1999, canceled 1999")

	challenged := fake.SharedToken(stripetest.Challenged, 1999)
	payment := acpPayment("stripe", challenged, nil)
	p.complete(p.challenged(payment).text("id"), acpAuthenticated(payment, "authenticated")).expect("status", "completed")
	if captured, refunded := fake.Books(); captured != 2*1999 || refunded != 0 {
		t.Errorf("Stripe has captured %s and refunded %s", captured, refunded)
	}
	s.expectNowhere(declined, short, good, challenged, acpCryptogram, p.key)
}
