//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// newNuisance fails the test if Caddy follows one of its redirects.
func newNuisance(t *testing.T) *nuisance {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	t.Cleanup(elsewhere.Close)
	return &nuisance{elsewhere: elsewhere.URL}
}

func (n *nuisance) awaitHangUps(t *testing.T) {
	t.Helper()
	eventually(t, "Caddy to hang up", func() bool { return n.open.Load() == 0 })
}

// createAs names a profile, and signs with the platform's key.
func (p *platform) createAs(profileURL string) reply {
	request, body := p.unsigned(http.MethodPost, sessions, ebook, newKey())
	request.Header.Set(p.dialect.AgentHeader(), fmt.Sprintf("profile=%q", profileURL))
	return p.send(p.sign(request, body))
}

// The full hundred thousand are in negotiation's tests, which need no signature for each.
func TestAFloodOfProfileURLsSpendsOnlyTheBudget(t *testing.T) {
	t.Parallel()
	const urls, senders, perMinute = 600, 8, 60
	s := newSite(t, "fetches_per_minute 6000000", fmt.Sprint("fetches_per_minute ", perMinute))
	s.startCapped()
	stranger := s.newPlatform()
	var fetched, turnedAway atomic.Int32
	stranger.mux.HandleFunc("GET /profile/", func(w http.ResponseWriter, r *http.Request) {
		fetched.Add(1)
		r.URL.Path = "/profile"
		stranger.mux.ServeHTTP(w, r)
	})
	s.approvedPlatform().keepsBuyingDuring(func() {
		began := time.Now()
		together(senders, func(sender int) {
			for i := sender; i < urls && !t.Failed(); i += senders {
				if answer := stranger.createAs(fmt.Sprint(stranger.profileURL, "/", i)); answer.status != http.StatusCreated {
					answer.expectError(503, "discovery_busy", "approve your profile URL")
					turnedAway.Add(1)
				}
			}
		})
		if budget := perMinute/6 + perMinute*time.Since(began).Minutes(); float64(fetched.Load()) > budget || fetched.Load()+turnedAway.Load() != urls {
			t.Errorf("%d were fetched and %d turned away, with a budget of %.0f", fetched.Load(), turnedAway.Load(), budget)
		}
	})
}

func TestAProfileThatIsSlowEndlessOrElsewhereIsRefused(t *testing.T) {
	t.Parallel()
	s, n := newSite(t, "shop 5s", "shop 5s\nprofile 4s"), newNuisance(t)
	s.startCapped()
	stranger := s.newPlatform()
	stranger.mux.HandleFunc("GET /profile/", func(w http.ResponseWriter, r *http.Request) { n.answer(path.Base(r.URL.Path), w, r) })
	want := map[string][2]string{
		"silent": {"profile_unreachable", "timed out"}, "dripping": {"profile_unreachable", "timed out"},
		"endless": {"profile_malformed", "larger than 256 KiB"}, "bomb": {"profile_malformed", "larger than 256 KiB"},
		"endless-header": {"profile_unreachable", "could not be fetched"}, "redirect": {"profile_unreachable", "redirects are not followed"},
	}
	gzipBomb() // made now, it takes none of the timeout
	s.approvedPlatform().keepsBuyingDuring(func() {
		together(12*len(nuisances), func(i int) {
			way := nuisances[i%len(nuisances)]
			answer := stranger.createAs(fmt.Sprint(stranger.profileURL, "/", i, "/", way))
			if answer.text("code") != want[way][0] || !strings.Contains(answer.text("content"), want[way][1]) {
				t.Errorf("%s: got HTTP %d %s; want %s", way, answer.status, answer.body, want[way])
			}
		})
		n.awaitHangUps(t)
	})
}

func TestAWebhookReceiverThatIsSlowEndlessOrElsewhereLosesNothing(t *testing.T) {
	t.Parallel()
	s, n := newSite(t, "shop 5s", "shop 5s\nwebhook 4s"), newNuisance(t)
	s.startCapped()
	s.approvedPlatform().keepsBuyingDuring(func() {
		together(len(nuisances), func(i int) {
			way, p := nuisances[i], s.newPlatform()
			p.refuse(func(w http.ResponseWriter, r *http.Request) { n.answer(way, w, r) })
			id := p.create(with(ebook, object{"line_items": []object{line("ebook", 2)}})).text("id")
			s.pay(p.complete(id))
			first := p.awaitWebhook(1).expect("checkout_id", id)
			// The others have said 200, whatever they went on to say.
			if way == "silent" || way == "endless-header" || way == "redirect" {
				if again := p.awaitWebhook(2); again.header.Get("Webhook-Id") != first.header.Get("Webhook-Id") {
					t.Errorf("%s: the webhook was not sent again", way)
				}
			}
			p.awaitStatus(id, "completed")
		})
		n.awaitHangUps(t)
	})
}

func TestAShopThatIsSlowEndlessOrElsewhereLosesNoPayment(t *testing.T) {
	s, f := newFrontedSite(t, "shop 5s", "shop 3s", "concurrency 100000", "concurrency 16")
	s.startCapped()
	n, p := newNuisance(t), s.newPlatform()
	p.buy()
	before, charged := s.footprint(), p.complete(p.ready())
	gzipBomb()
	var turn atomic.Int32
	f.instead.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		n.answer(nuisances[int(turn.Add(1))%len(nuisances)], w, r)
		return true
	}))

	// On a busy machine, the deadline may come before the size.
	eventually(t, "each cause to be logged", func() bool {
		together(2*len(nuisances), func(int) {
			if answer := p.create(ebook).expectError(503, "shop_unavailable", "same request again"); answer.header.Get("Retry-After") == "" {
				t.Error("no Retry-After")
			}
		})
		causes := []string{"larger than 8 MiB", "headers exceeded", "a redirect to", "within timeouts.shop"}
		return !slices.ContainsFunc(causes, func(cause string) bool { return !strings.Contains(s.log(), cause) })
	})
	calls := turn.Load()
	s.pay(charged)
	eventually(t, "a call about the paid order", func() bool { return turn.Load() > calls })
	f.instead.Store(nil)

	p.awaitWebhook(2).expect("checkout_id", charged.text("id"))
	p.buy()
	s.awaitOrders("paid 1999, paid 1999, paid 1999")
	n.awaitHangUps(t)
	s.awaitFootprint(before)
}
