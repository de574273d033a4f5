package e2e

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
)

func TestCardsAreChargedThroughStripe(t *testing.T) {
	fake := stripetest.Start(t)
	const name, schema = "com.example.stripe", "https://example.com/stripe.json"
	s := startSite(t, append(setting(
		"card stripe {", "base_url "+fake.URL, "account "+stripetest.Account, "secret_key "+stripetest.SecretKey,
		"publishable_key "+stripetest.PublishableKey, "webhook_secret "+stripetest.WebhookSecret,
		"handler "+name+" {", "version 2026-07-28", "spec "+schema, "schema "+schema, "}", "}",
	), "\tadmin", "\tdebug\n\tadmin")...)
	p := s.newPlatform().takeCards(name, schema)

	secrets := []string{"_secret_fake"}
	pay := func(id string, outcome stripetest.Outcome) reply {
		token := fake.PaymentMethod(outcome)
		secrets = append(secrets, token)
		return p.completeWith(id, byCard("stripe", token))
	}
	// challenge plays the buyer up to the issuer's verdict, and returns the way back.
	challenge := func(id string, pass bool) string {
		page := openPage(t, pay(id, stripetest.Challenged).expect("status", "requires_escalation").text("continue_url"))
		back, err := stripetest.Answer(page.challenge(), pass)
		check(t, err)
		return back
	}
	visit := func(request *http.Request, err error) {
		check(t, err)
		response, err := client.Do(request)
		check(t, err)
		check(t, response.Body.Close())
		if response.StatusCode/100 != 2 {
			t.Fatalf("%s answers HTTP %d", request.URL.Path, response.StatusCode)
		}
	}

	id := p.create(ebook).expect("ucp/payment_handlers/"+name+"/0/config/publishable_key", stripetest.PublishableKey).text("id")
	declined := pay(id, "insufficient_funds").expect("status", "ready_for_complete").expectProblems(paymentFailed)
	if !strings.Contains(declined.text("messages/*/content"), "limite") {
		t.Errorf("the decline is %s", declined.body)
	}
	pay(id, stripetest.Approved).expect("status", "completed")
	s.awaitOrders("canceled 1999, paid 1999")

	id = p.ready()
	visit(http.NewRequest(http.MethodGet, challenge(id, false), nil))
	p.awaitStatus(id, "ready_for_complete").expectProblems(paymentFailed)
	p.completeWith(id, byCard("stripe", "pm_unknown")).expect("status", "ready_for_complete").expectProblems(paymentFailed)
	s.awaitOrders("canceled 1999, paid 1999, canceled 1999, canceled 1999")

	// This buyer never comes back from the challenge.
	id = p.ready()
	challenge(id, true)
	intents := fake.Intents()
	event, err := fake.Notification("payment_intent.succeeded", intents[len(intents)-1])
	check(t, err)
	hook, err := http.NewRequest(http.MethodPost, s.URLs.Gateway+protocol.CardHookPath, bytes.NewReader(event.Body))
	check(t, err)
	hook.Header = event.Header
	visit(hook, nil)
	p.awaitStatus(id, "completed")

	if captured, refunded := fake.Books(); captured != 2*1999 || refunded != 0 {
		t.Errorf("Stripe has captured %s and refunded %s", captured, refunded)
	}
	s.expectNowhere(secrets...)
}
