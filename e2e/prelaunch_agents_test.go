package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

// launchAgent is what the pre-launch test needs said in a protocol.
type launchAgent struct {
	identity string
	// These are statuses.
	notReady, ready, challenged string
	keyReused                   int
	// These are paths, in a checkout and in a webhook.
	unitPrice, order string

	create         func(item string, quantity int, key string) reply
	chooseDelivery func(id string) reply
	complete       func(id, token, key string) reply
	cancel         func(id string) reply
	authenticate   func(id, outcome string) reply
	received       func() []webhook
	refuse         func(...http.HandlerFunc)
	verifies       func(hook webhook, body []byte) bool
}

func launchInACP(s *site) launchAgent {
	p := s.addACPPlatform("chat")
	s.start()
	return launchAgent{
		identity: "acp:chat", notReady: "not_ready_for_payment", ready: "ready_for_payment", challenged: "authentication_required",
		keyReused: http.StatusUnprocessableEntity, unitPrice: "line_items/0/unit_amount", order: "data/",
		create: func(item string, quantity int, key string) reply {
			return p.post(acpSessions, with(acpBasket(item, quantity), acpRuns3DS), "Idempotency-Key", key)
		},
		chooseDelivery: func(id string) reply {
			return p.update(id, with(acpShipBy("pac"), object{"fulfillment_details": acpHome}))
		},
		complete: func(id, token, key string) reply {
			return p.post(acpSessions+"/"+id+"/complete", acpCard(token), "Idempotency-Key", key)
		},
		authenticate: func(id, outcome string) reply {
			return p.complete(id, acpAuthenticated(acpCard(legacyshop.TokenChallenged), outcome))
		},
		cancel: p.cancel, received: p.received, refuse: p.refuse,
		verifies: func(hook webhook, body []byte) bool { return p.verifies(hook.header, body) },
	}
}

func launchInBCP(s *site) launchAgent {
	s.start()
	p := s.newCardPlatform()
	complete := func(id, token, key string) reply {
		return p.send(p.signed(http.MethodPost, sessions+"/"+id+"/complete", object{"payment": object{"instruments": []object{byCard(demoCard, token)}}}, key))
	}
	return launchAgent{
		identity: p.profileURL, notReady: "incomplete", ready: "ready_for_complete", challenged: "requires_escalation",
		keyReused: http.StatusConflict, unitPrice: "line_items/0/item/price",
		create: func(item string, quantity int, key string) reply {
			return p.send(p.signed(http.MethodPost, sessions, object{"line_items": []object{line(item, quantity)}, "buyer": ana}, key))
		},
		chooseDelivery: func(id string) reply {
			return p.update(id, with(coffeeByPAC, object{"line_items": p.get(sessions + "/" + id).document.(object)["line_items"]}))
		},
		// BCP has no outcomes. The buyer passes the issuer's challenge, fails it, or leaves it for another card.
		authenticate: func(id, outcome string) reply {
			link := p.get(sessions + "/" + id).text("continue_url")
			switch outcome {
			case "authenticated":
				answerChallenge(s.t, link, "sim")
				return p.awaitStatus(id, "completed")
			case "abandoned", "not_supported":
				return complete(id, legacyshop.TokenDeclined, newKey())
			}
			answerChallenge(s.t, link, "nao")
			p.awaitStatus(id, "ready_for_complete")
			return complete(id, legacyshop.TokenChallenged, newKey()).expectProblems(paymentFailed)
		},
		complete: complete, cancel: p.cancel, received: p.received, refuse: p.refuse,
		verifies: func(hook webhook, body []byte) bool {
			request := httptest.NewRequest(http.MethodPost, hook.url, bytes.NewReader(body))
			request.Header = hook.header
			return s.known.VerifyWebhook(request, body) == nil
		},
	}
}
