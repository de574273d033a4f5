package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func (s *site) acpDiscovery() reply {
	s.t.Helper()
	status, header, body := fetch(s.t, s.URLs.Gateway+"/.well-known/acp.json")
	conforms(s.t, oracle.ACPDiscovery, body)
	return parse(s.t, status, header, body).expectHTTP(http.StatusOK)
}

func TestACPIsDiscoveredAndTheDemosKeyBuys(t *testing.T) {
	s := startSite(t)
	found := s.acpDiscovery().expect("protocol/version", "2026-04-17", "api_base_url", s.URLs.Gateway+"/acp/v1",
		"transports/*", "rest", "capabilities/services/*", "checkout orders carts", "capabilities/extensions/*/name", "discount")
	if got := found.header.Get("Cache-Control"); got != "public, max-age=3600" {
		t.Errorf("Cache-Control is %q", got)
	}
	p := &acpPlatform{site: s, t: t, key: s.URLs.ACPKey}
	p.complete(p.ready(), acpCard(legacyshop.TokenApproved)).expect("status", "completed")
	s.awaitOrders("paid 1999")
}

func TestACPNeedsItsKeyAndItsVersion(t *testing.T) {
	s, p := startACP(t)
	for _, credential := range []string{"", "Bearer", "Bearer wrong", "Basic " + p.key, p.key, "Bearer " + p.secret} {
		refused := p.post(acpSessions, acpEbook, "Authorization", credential).expectACPError(http.StatusUnauthorized, "credential_invalid", "")
		if !strings.HasPrefix(refused.header.Get("WWW-Authenticate"), "Bearer") {
			t.Errorf("%q is refused with %v", credential, refused.header)
		}
	}
	// ACP's own Signature is no RFC 9421 signature, and is not taken for a bad one.
	id := p.post(acpSessions, acpEbook, "Authorization", "bearer "+p.key, "Signature", "ZXlKaGJH").expectHTTP(http.StatusCreated).text("id")
	for version, code := range map[string]string{"": "missing_api_version", "2025-09-29": "unsupported_api_version"} {
		p.call(http.MethodGet, acpSessions+"/"+id, nil, "API-Version", version).
			expectACPError(http.StatusBadRequest, code, "").expect("supported_versions/*", "2026-04-17")
	}
	p.call(http.MethodGet, "/orders/1", nil).expectHTTP(http.StatusNotFound)
	if wrong := p.call(http.MethodPut, acpSessions+"/"+id, acpEbook).expectHTTP(http.StatusMethodNotAllowed); wrong.header.Get("Allow") != "GET, POST" {
		t.Errorf("Allow is %q", wrong.header.Get("Allow"))
	}
	s.expectNowhere(p.key, p.secret)
}

func TestAnACPPlatformSeesOnlyItsOwnAndHasItsOwnLimit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p, other, hasty := s.addACPPlatform("chat"), s.addACPPlatform("other"), s.addACPPlatform("hasty", "rate_limit 2")
	s.start()
	inBCP := s.newPlatform()
	own, cart := p.ready(), p.post("/carts", acpLines("ebook", 1)).text("id")
	for _, id := range []string{own, inBCP.ready(), "chk_unknown"} {
		for _, answer := range []reply{other.get(id), other.update(id, object{}), other.complete(id, acpCard(legacyshop.TokenApproved)), other.cancel(id)} {
			answer.expectACPError(http.StatusNotFound, "not_found", "")
		}
	}
	other.call(http.MethodGet, "/carts/"+cart, nil).expectACPError(http.StatusNotFound, "not_found", "")
	inBCP.get(sessions+"/"+own).expect("id", "", "messages/0/code", "not_found")
	p.get(own).expect("status", "ready_for_payment")

	mine, theirs := p.post(acpSessions, acpEbook, "Idempotency-Key", "1"), other.post(acpSessions, acpEbook, "Idempotency-Key", "1")
	if mine.text("id") == theirs.text("id") || s.orders() != "" {
		t.Errorf("two platforms share %s, and the shop has %q", mine.text("id"), s.orders())
	}

	hasty.ready()
	hasty.ready()
	if limited := hasty.post(acpSessions, acpEbook).expectHTTP(http.StatusTooManyRequests); limited.header.Get("Retry-After") == "" {
		t.Error("a 429 has no Retry-After")
	}
	p.ready()
}

func TestACPIsServedAloneOrLeftToTheShop(t *testing.T) {
	s, p := startACP(t)
	expectAtTheShop := func(paths ...string) {
		t.Helper()
		for _, path := range paths {
			_, _, want := fetch(t, s.URLs.Shop+path)
			if _, _, got := fetch(t, s.URLs.Gateway+path); string(got) != string(want) {
				t.Errorf("%s answers %s; the shop %s", path, got, want)
			}
		}
	}
	s.reconfigure("protocols acp")
	s.acpDiscovery()
	expectAtTheShop("/.well-known/bcp", "/.well-known/ucp")
	p.complete(p.ready(), acpCard(legacyshop.TokenApproved)).expect("status", "completed")
	openPage(t, p.awaitWebhook(1).text("data/permalink_url")).expect(http.StatusOK, "E-book de Receitas")
	session := p.create(acpEbook)
	s.payOnPage(openPage(t, session.text("continue_url")))
	p.awaitStatus(session.text("id"), "completed")

	s.edit("protocols acp", "protocols bcp")
	check(t, s.reload())
	expectAtTheShop("/.well-known/acp.json", "/acp/v1/carts/1")
	s.edit("protocols bcp", "")
	text := s.caddyfile()
	text = text[strings.Index(text, "\tacp {"):]
	s.edit(text[:strings.Index(text, "\n\t\t}\n")+len("\n\t\t}")], "")
	check(t, s.reload())
	expectAtTheShop("/.well-known/acp.json", "/acp/v1/carts/1")
}

func TestAnACPSecretThatCannotServeStopsTheLoad(t *testing.T) {
	s, p := startACP(t)
	other := s.addACPPlatform("other")
	for _, c := range []struct{ file, value, restored, cause string }{
		{"other-key", p.key, other.key, "the same key"},
		{"other-key", "", other.key, "acp.platforms.0.keys"},
		{"other-hook", " ", other.secret, "acp.platforms.0.webhook_secret"},
	} {
		s.secret(c.file, c.value)
		if err := s.reload(); err == nil || !strings.Contains(err.Error(), c.cause) || strings.Contains(err.Error(), p.key) {
			t.Errorf("with %q in %s: %v", c.value, c.file, err)
		}
		s.secret(c.file, c.restored)
	}
	p.ready()
}
