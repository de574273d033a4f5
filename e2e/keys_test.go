package e2e

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// awaitKeys waits until the profile has these keys, the one that signs first, and reads it again as an agent would.
func (s *site) awaitKeys(ids string) (profile reply) {
	s.t.Helper()
	eventually(s.t, "the keys "+ids, func() bool {
		profile = fetchProfile(s.t, s.URLs.Gateway+protocol.ProfilePath)
		return profile.text("keys/*/kid") == ids
	})
	s.awaitDiscovery()
	return profile
}

func TestRepliesAndWebhooksFollowTheSigningKey(t *testing.T) {
	s := startSite(t)
	first := s.operateJSON("keys list").expect("*/role", "signing").text("0/id")
	waiting := s.operateJSON("keys rotate").expect("*/role", "signing next").text("1/id")
	firstKey := s.known
	s.awaitKeys(first + " " + waiting)
	s.newPlatform().sell()
	s.operate("keys rotate", 1, "already waiting")
	s.operateJSON("keys revoke --id="+waiting).expect("*/id", first, "0/published_until", "")

	// This receiver takes no webhook under the first key, so one is pending across the rotation.
	p := s.newPlatform()
	p.profile = agent.Profile(p.version, p.origin()+"/picky", p.key.PublicJWK)
	var underFirst, underCurrent atomic.Int32
	p.mux.HandleFunc("POST /picky", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if firstKey.VerifyWebhook(r, body) == nil {
			underFirst.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if current, err := agent.Discover(r.Context(), s.URLs.Gateway); err == nil && current.VerifyWebhook(r, body) == nil {
			underCurrent.Add(1)
		}
	})
	charged := p.complete(p.ready())
	s.pay(charged)
	eventually(t, "a webhook under the first key", func() bool { return underFirst.Load() > 0 })
	second := s.operateJSON("keys rotate --lead 1s").text("1/id")
	s.awaitKeys(second + " " + first)
	p.get(sessions+"/"+charged.text("id")).expect("status", "completed")
	eventually(t, "the webhook under the second key", func() bool { return underCurrent.Load() > 0 })

	third := s.operateJSON("keys revoke --id="+second).expect("*/role", "retiring signing").text("1/id")
	s.awaitKeys(third + " " + first)
	rotated := s.operateJSON("keys rotate --lead 0s --overlap 1s").document.([]any)
	s.awaitKeys(walk(rotated[len(rotated)-1], []string{"id"}) + " " + first)
	s.newPlatform().sell()
	s.operate("keys revoke --id="+second, 2, "no key with this id")
	s.operate("keys rotate --lead soon", 2, "not a duration")
	s.operate("keys rotate --overlap -1h", 2, "between zero and a year")
}

func TestAMandateOverAnOldKeysTermsHoldsUntilThatIsRevoked(t *testing.T) {
	m := startMandator(t)
	s := m.ap2Site
	delete(m.declared("capabilities"), protocol.Order) // its receiver knows only the first key
	type sale struct {
		checkout reply
		mandate  string
	}
	var sales []sale
	for range 2 {
		embedded, chained := m.create(ebook), m.create(ebook)
		sales = append(sales, sale{embedded, m.mandateFor(embedded)}, sale{chained, m.closing(s.credential(t, s.issuerKey, nil), s.buyerKey, m.closed(chained))})
	}
	keys := s.operateJSON("keys rotate --lead 0s").expect("*/role", "retiring signing")
	s.shopKeys = object{"keys": s.awaitKeys(keys.text("1/id") + " " + keys.text("0/id")).object()["keys"].([]any)[:1]}
	for _, one := range sales[:2] {
		m.receipt(m.buy(one.checkout, one.mandate, withApprovedCard).expect("status", "completed")).expect("status", "Success")
	}
	s.operate("keys revoke --id="+keys.text("0/id"), 0)
	for _, one := range sales[2:] {
		m.buy(one.checkout, one.mandate, withApprovedCard).expectProblems(refusedMandate("merchant_authorization_invalid"))
	}
	s.awaitOrders("paid 1999, paid 1999")
}
