package e2e

import (
	"bytes"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func answerWith(status int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
	}
}

func TestWebhooksAreRetriedInOrderAcrossARestart(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	p.refuse(answerWith(500), answerWith(429, "Retry-After", "7"))
	s.pay(p.complete(p.ready()))
	first := p.awaitWebhook(1)
	s.control("orders/"+s.Shop.Orders()[0].ID, object{"status": "shipped", "tracking": "AA1BR"})
	second := p.awaitWebhook(2)
	eventually(t, "the refusal to be logged", func() bool { return strings.Contains(s.log(), "HTTP 429") })
	eventually(t, "the shipment", func() bool { return p.get("/orders/"+first.text("id")).text("fulfillment/events/#") == "1" })
	check(t, s.process.Process.Signal(os.Interrupt))
	check(t, s.process.Wait())
	s.start()

	third, fourth := p.awaitWebhook(3), p.awaitWebhook(4)
	for _, retry := range []webhook{second, third} {
		for _, name := range []string{"Webhook-Id", "Webhook-Timestamp", "Idempotency-Key"} {
			if retry.header.Get(name) != first.header.Get(name) || first.header.Get(name) == "" {
				t.Errorf("%s was %q and then %q", name, first.header.Get(name), retry.header.Get(name))
			}
		}
		if !bytes.Equal(retry.body, first.body) {
			t.Errorf("a retry has the body\n%s\ninstead of\n%s", retry.body, first.body)
		}
	}
	if waited := third.at.Sub(second.at); waited < 6900*time.Millisecond {
		t.Errorf("Retry-After was 7 seconds, and the retry came after %s", waited)
	}
	fourth.expect("fulfillment/events/*/type", "shipped")
	if fourth.header.Get("Webhook-Id") == first.header.Get("Webhook-Id") {
		t.Error("two changes have one id")
	}
}

func TestAWebhookFollowsNoRedirect(t *testing.T) {
	s := startSite(t)
	p, elsewhere := s.newPlatform(), s.newPlatform()
	p.refuse(answerWith(307, "Location", strings.TrimSuffix(elsewhere.profileURL, "profile")+"orders"))
	s.pay(p.complete(p.ready()))
	if p.awaitWebhook(2); len(elsewhere.received()) > 0 {
		t.Error("the redirect was followed")
	}
}

func TestAPlatformWithoutTheOrderCapabilityGetsNoWebhook(t *testing.T) {
	s := startSite(t)
	deaf, listening := s.newPlatform(), s.newPlatform()
	delete(deaf.declared("capabilities"), protocol.Order)
	charged := deaf.complete(deaf.ready())
	s.pay(charged)
	order := deaf.awaitStatus(charged.text("id"), "completed").text("order/id")
	deaf.get("/orders/" + order).expectProblems("capabilities_incompatible unrecoverable")
	s.pay(listening.complete(listening.ready()))
	if listening.awaitWebhook(1); len(deaf.received()) > 0 {
		t.Error("it got one")
	}
}
