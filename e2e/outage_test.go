package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// front stands between the gateway and the demo's shop, as a CDN would.
type front struct {
	*httptest.Server
	// instead, if it is set and returns true, has answered in the shop's place.
	instead atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	calls   atomic.Int32
}

// newFrontedSite prepares a site whose gateway calls the shop through a front.
func newFrontedSite(t *testing.T, edits ...string) (*site, *front) {
	t.Parallel()
	s, f := newSite(t, edits...), new(front)
	shop, err := url.Parse(s.URLs.Shop)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(shop)
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.calls.Add(1)
		if instead := f.instead.Load(); instead == nil || !(*instead)(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(f.Close)
	s.edit(s.URLs.Shop+" {", f.URL+" {")
	return s, f
}

func (f *front) answer(status int, body string, header ...string) {
	f.instead.Store(new(func(w http.ResponseWriter, _ *http.Request) bool {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}))
}

func (s *site) awaitLog(text string) {
	s.t.Helper()
	eventually(s.t, "the log to say "+text, func() bool { return strings.Contains(s.log(), text) })
}

func TestAShopInTroubleGivesTheAgentARetryAndTheOperatorACause(t *testing.T) {
	s, f := newFrontedSite(t)
	s.start()
	p := s.newPlatform()
	const page = "<!DOCTYPE html><title>Attention Required! | Cloudflare</title>Ray ID 1234"
	creation := p.signed(http.MethodPost, sessions, ebook, newKey())
	for _, trouble := range []struct {
		status            int
		body              string
		header            []string
		cause, retryAfter string
	}{
		{403, page, nil, "firewall Cloudflare", "60"},
		{200, page, nil, "instead of the API's answer", ""},
		{502, page, nil, "is down, overloaded or in maintenance", "2"},
		{301, "", []string{"Location", "https://www.loja.test/api"}, "a redirect to https://www.loja.test", "60"},
		{429, "", []string{"Retry-After", "3"}, "limits the rate of calls", "3"},
	} {
		f.answer(trouble.status, trouble.body, trouble.header...)
		for _, answer := range []reply{p.send(creation), p.catalog("search", object{"query": "café"})} {
			answer.expectError(503, "shop_unavailable", "same request again")
			wait := answer.header.Get("Retry-After")
			if wait == "" || (trouble.retryAfter != "" && wait != trouble.retryAfter) || strings.Contains(string(answer.body), "Cloudflare") {
				t.Errorf("HTTP %d gives Retry-After %q and %s", trouble.status, wait, answer.body)
			}
		}
		s.awaitLog(trouble.cause)
	}
	f.instead.Store(nil)
	p.persist(creation).expect("status", "ready_for_complete")
	f.Close()
	// A call may still go out on a connection that the gateway has yet to see closed.
	eventually(t, "the log to say not sent", func() bool {
		p.create(ebook).expectError(503, "shop_unavailable", "")
		return strings.Contains(s.log(), "not sent")
	})
}

func TestAFailingShopIsSparedUntilItIsBack(t *testing.T) {
	s, f := newFrontedSite(t, "failures 1000000000", "failures 3\npause 5m")
	s.start()
	p := s.newPlatform()
	charged := p.complete(p.ready())
	var quotes atomic.Int32
	f.instead.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/pedidos") {
			return false
		}
		quotes.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return true
	}))
	for range 10 {
		p.create(ebook).expectError(503, "shop_unavailable", "")
	}
	if quotes.Load() != 3 {
		t.Errorf("the shop got %d quotes", quotes.Load())
	}
	s.awaitLog("the shop keeps failing")
	s.pay(charged)
	s.awaitOrders("paid 1999")
}

func TestAFloodOfAgentsReachesTheShopAFewAtATime(t *testing.T) {
	s, f := newFrontedSite(t, "concurrency 100000", "concurrency 4", "shop 5s", "shop 1m")
	s.start()
	p := s.newPlatform()
	var inFlight atomic.Int32
	f.instead.Store(new(func(http.ResponseWriter, *http.Request) bool {
		defer inFlight.Add(-1)
		if now := inFlight.Add(1); now > 3 {
			t.Errorf("%d quotes are in flight", now)
		}
		time.Sleep(50 * time.Millisecond)
		return false
	}))
	var flood sync.WaitGroup
	for range 24 {
		flood.Go(func() {
			if answer := p.create(ebook); answer.status != http.StatusCreated {
				t.Errorf("got HTTP %d %s", answer.status, answer.body)
			}
		})
	}
	flood.Wait()
}

func TestTheShopIsReachedAtItsOrigin(t *testing.T) {
	s, origin := newFrontedSite(t)
	public := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the shop's URL was dialled") }))
	defer public.Close()
	s.edit(origin.URL+" {", public.URL+" {")
	s.edit(setting("origin {", "address "+origin.Listener.Addr().String(), "host loja.test", "header X-Pass {env."+beCaddy+"}", "}")...)
	origin.instead.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Host != "loja.test" || r.Header.Get("X-Pass") != "1" {
			t.Errorf("%s came for %s with the pass %q", r.URL.Path, r.Host, r.Header.Get("X-Pass"))
		}
		return false
	}))
	s.start()
	p := s.newPlatform()
	s.pay(p.complete(p.ready()))
	s.awaitOrders("paid 1999")

	s.edit("{env."+beCaddy+"}", "{env.BCP_TEST_UNSET}")
	if err := s.reload(); err == nil || !strings.Contains(err.Error(), "origin.headers: X-Pass: the environment variable BCP_TEST_UNSET is not set, or empty, at Caddyfile:") {
		t.Errorf("got %v", err)
	}
}
