package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func fetch(t *testing.T, address string, header ...string) (status int, _ http.Header, body []byte) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, address, nil)
	check(t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := client.Do(request)
	if closedUnread(err) { // as just after a reload
		response, err = client.Do(request)
	}
	check(t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	check(t, err)
	return response.StatusCode, response.Header, body
}

func fetchProfile(t *testing.T, address string) reply {
	t.Helper()
	status, header, body := fetch(t, address)
	conforms(t, oracle.BusinessProfile, body)
	return parse(t, status, header, body)
}

func TestDiscovery(t *testing.T) {
	s := startSite(t, setting("versions 2026-10-04")...)
	address := s.URLs.Gateway + "/.well-known/bcp"
	profile := fetchProfile(t, address).expect(
		"ucp/version", "2026-07-28", "ucp/capabilities/"+protocol.Cart+"/#", "2", "ucp/supported_versions/#", "2", "keys/0/d", "", "keys/0/alg", "ES256",
		"ucp/capabilities/"+protocol.FiscalIdentity+"/*/version", "2026-07-28 2026-07-03 2026-04-08",
		"ucp/payment_handlers/"+protocol.PixHandler+"/0/config/environment", "sandbox")
	profile.expect("signing_keys", profile.text("keys"))
	if got := profile.header.Get("Cache-Control"); got != "public, max-age=300" {
		t.Errorf("Cache-Control is %q", got)
	}
	if status, _, _ := fetch(t, address, "If-None-Match", profile.header.Get("ETag")); status != http.StatusNotModified {
		t.Errorf("a conditional request got %d", status)
	}
	for _, version := range []string{"2026-04-08", "2026-10-04"} {
		fetchProfile(t, profile.text("ucp/supported_versions/"+version)).
			expect("ucp/version", version, "ucp/supported_versions", "", "keys", profile.text("keys"))
		p := s.newPlatform()
		p.profile = agent.Profile(version, strings.TrimSuffix(p.profileURL, "profile")+"orders", p.key.PublicJWK)
		s.pay(p.complete(p.ready()).expect("ucp/version", version, "ucp/capabilities/"+protocol.Checkout+"/0/version", version))
		p.awaitWebhook(1).expect("ucp/version", version)
	}
}

func TestAShopWithoutAPSPAdvertisesNoPixAndSendsBuyersOn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.replacePix("")
	s.start()
	fetchProfile(t, s.URLs.Gateway+"/.well-known/bcp").expect("ucp/payment_handlers/#", "0")
	s.newPlatform().create(ebook).expect("status", "requires_escalation").expectProblems("checkout_in_shop requires_buyer_input")
}

func TestOnlyWhatIsNegotiatedIsReadAndWritten(t *testing.T) {
	s := startSite(t)
	bare := s.newPlatform()
	delete(bare.declared("capabilities"), protocol.Fulfillment)
	delete(bare.declared("capabilities"), protocol.FiscalIdentity)
	bare.declared("capabilities")[protocol.Discount].([]any)[0].(object)["schema"] = "https://evil.example/discount.json"
	bare.create(object{"line_items": []object{line("cafe-500g", 1)}, "buyer": ana, "discounts": object{"codes": []string{"DEZ"}}, "fulfillment": 7}).
		expect("ucp/capabilities/#", "1", "discounts", "", "fulfillment", "", "seller_identity", "", "totals/*/amount", "3990 3990").
		expectProblems("fulfillment_required requires_buyer_input")

	cardsOnly := s.newPlatform()
	cardsOnly.declared("payment_handlers")[protocol.PixHandler].([]any)[0].(object)["available_instruments"] = []object{{"type": "card"}}
	cardsOnly.create(ebook).expect("ucp/payment_handlers/#", "0", "status", "requires_escalation")
}

func TestLoopbackIsRefusedOutsideDevelopment(t *testing.T) {
	p := startSite(t, "development\n", "\n").newPlatform()
	p.create(ebook).expectError(400, "invalid_profile_url", "https")
	p.profileURL = strings.Replace(p.profileURL, "http", "https", 1)
	p.create(ebook).expectError(400, "invalid_profile_url", "public address")
	if p.fetches != 0 {
		t.Error("the profile was fetched")
	}
}

func TestStrangersCannotUseUpDiscoveryForOthers(t *testing.T) {
	s := startSite(t, "fetches_per_minute 6000000", "fetches_per_minute 1")
	known, stranger, approved := s.newPlatform(), s.newPlatform(), s.newPlatform()
	known.ready()
	if refused := stranger.create(ebook).expectError(503, "discovery_busy", ""); refused.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	s.edit(setting("approved_platforms " + approved.profileURL)...)
	check(t, s.reload())
	approved.ready()
	if known.ready(); known.fetches != 1 {
		t.Errorf("a known profile was fetched %d times", known.fetches)
	}
}
