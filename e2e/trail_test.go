package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

const (
	someTrace  = "4bf92f3577b34da6a3ce929d0e0e4736"
	someParent = "00-" + someTrace + "-00f067aa0ba902b7-01"
)

// overhearShop starts a site, and returns what tells the headers of the last call to its shop.
func overhearShop(t *testing.T, env []string, edits ...string) (*site, func() http.Header) {
	t.Parallel()
	s := newSite(t, edits...)
	shop, err := url.Parse(s.URLs.Shop)
	check(t, err)
	var (
		mu   sync.Mutex
		last http.Header
	)
	way := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		mu.Lock()
		defer mu.Unlock()
		last = r.In.Header
		r.SetURL(shop)
	}})
	t.Cleanup(way.Close)
	s.edit(s.URLs.Shop+" {", way.URL+" {")
	log, err := os.Create(filepath.Join(s.dir, "log"))
	check(t, err)
	defer log.Close()
	s.process = s.command("run", "--config", s.Caddyfile)
	s.process.Env, s.process.Stdout, s.process.Stderr = append(s.process.Env, env...), log, log
	check(t, s.process.Start())
	s.awaitDiscovery()
	return s, func() http.Header {
		mu.Lock()
		defer mu.Unlock()
		return last
	}
}

func (p *platform) createWith(headers ...string) reply {
	p.t.Helper()
	request := p.signed(http.MethodPost, sessions, ebook, newKey())
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return p.send(request)
}

// awaitLine waits for a line of the log that has all the parts.
func (s *site) awaitLine(parts ...string) (found string) {
	s.t.Helper()
	eventually(s.t, "a line with "+strings.Join(parts, " and "), func() bool {
		for found = range strings.Lines(s.log()) {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(found, part) }) {
				return true
			}
		}
		return false
	})
	return found
}

func TestARequestIsFollowedThroughTheLogAndIntoTheShop(t *testing.T) {
	s, atShop := overhearShop(t, nil, loggingEverything...)
	p := s.newPlatform()
	s.fault("quote", "error", 1)
	failed := p.createWith("Request-Id", "pedido-42", "Traceparent", someParent, "Tracestate", "loja=1").expectError(503, "shop_unavailable", "")
	if id := failed.header.Get("Request-Id"); id != "pedido-42" {
		t.Errorf("the response has the id %q", id)
	}
	if line := s.awaitLine("call failed", `"request_id":"pedido-42"`, `"trace_id":"`+someTrace, `"shop":"127.0.0.1"`); strings.Count(line, "request_id") != 1 {
		t.Errorf("the id is repeated in %s", line)
	}
	s.awaitLine("request refused", `"request_id":"pedido-42"`)
	s.awaitLine("handled request", `"request_id":"pedido-42"`)
	if header := atShop(); header.Get("Traceparent") != someParent || header.Get("Tracestate") != "loja=1" {
		t.Errorf("the shop got %v", header)
	}

	made := p.createWith("Request-Id", `<b>"x"`, "Traceparent", "00-"+someTrace, "Tracestate", "loja=1").header.Get("Request-Id")
	if header := atShop(); len(made) != 26 || header.Get("Traceparent")+header.Get("Tracestate") != "" {
		t.Errorf("malformed headers give the id %q, and the shop %v", made, header)
	}
	s.awaitLine("handled request", `"request_id":"`+made)

	// With a card, the sale ends inside the request.
	p = s.newCardPlatform()
	request := p.signed(http.MethodPost, sessions+"/"+p.ready()+"/complete", object{"payment": object{"instruments": []object{byCard(demoCard, legacyshop.TokenApproved)}}}, newKey())
	request.Header.Set("Traceparent", someParent)
	s.awaitLine("order paid", `"request_id":"`+p.send(request).expect("status", "completed").header.Get("Request-Id"))
	if header := p.awaitWebhook(1).header; header.Get("Traceparent") != "" {
		t.Errorf("the platform got %v", header)
	}

	for path, want := range map[string]bool{"/.well-known/bcp": true, "/bcp/nowhere": true, "/": false} {
		if _, header, _ := fetch(t, s.URLs.Gateway+path); (header.Get("Request-Id") != "") != want {
			t.Errorf("%s has the id %q", path, header.Get("Request-Id"))
		}
	}
}

func TestCaddysOwnSpanIsTheShopsParent(t *testing.T) {
	s, atShop := overhearShop(t, []string{"OTEL_TRACES_EXPORTER=none"}, "bind 127.0.0.1", "bind 127.0.0.1\ntracing")
	p := s.newPlatform()
	p.createWith("Traceparent", someParent)
	if parent := atShop().Get("Traceparent"); !strings.Contains(parent, someTrace) || parent == someParent {
		t.Errorf("the shop got the parent %q", parent)
	}
	p.createWith()
	if parent := atShop().Get("Traceparent"); len(parent) != len(someParent) || strings.Contains(parent, someTrace) {
		t.Errorf("a request with no trace gave the shop the parent %q", parent)
	}
}
