package e2e

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func fetchCard(t *testing.T, address string) reply {
	t.Helper()
	status, header, body := fetch(t, address)
	conforms(t, oracle.AgentCard, body)
	return parse(t, status, header, body)
}

// cardOf follows a profile to its agent card.
func cardOf(t *testing.T, profile reply, service string) reply {
	t.Helper()
	services := "ucp/services/" + service + "/*/"
	endpoints := strings.Fields(profile.text(services + "endpoint"))
	for i, transport := range strings.Fields(profile.text(services + "transport")) {
		if transport == "a2a" {
			return fetchCard(t, endpoints[i])
		}
	}
	t.Fatalf("the profile has no A2A: %s", profile.body)
	return reply{}
}

func TestA2ACardsAreFoundFromEachProfile(t *testing.T) {
	s := startSite(t)
	const extensions, page = "capabilities/extensions/", "/specification/reference"
	endpoint := s.URLs.Gateway + "/bcp/a2a"
	card := cardOf(t, fetchProfile(t, s.URLs.Gateway+protocol.ProfilePath), protocol.Shopping).expect(
		"url", endpoint, "preferredTransport", "JSONRPC", "capabilities/streaming", "false",
		"supportedInterfaces/*/url", endpoint+" "+endpoint, "supportedInterfaces/*/protocolVersion", "1.0 0.3",
		extensions+"*/uri", "https://bcp.dev.br/draft"+page+" https://bcp.dev.br/2026-04-08"+page+" https://ucp.dev/2026-08-25"+page+" https://ucp.dev/2026-04-08"+page+" "+ap2Extension,
		extensions+"0/params/capabilities/"+protocol.Fulfillment+"/0/version", protocol.CurrentVersion,
		extensions+"0/params/capabilities/"+protocol.Order, "", extensions+"0/params/capabilities/"+protocol.Cart, "")
	if strings.Contains(card.text(extensions+"*/required"), "true") {
		t.Errorf("the card of every dialect requires one: %s", card.body)
	}
	for _, version := range []string{protocol.UCPCurrent, protocol.UCPOlder} {
		cardOf(t, fetchProfile(t, s.URLs.Gateway+protocol.UCP.ProfilePath(version)), "dev.ucp.shopping").expect(
			"url", s.URLs.Gateway+"/ucp/a2a", extensions+"*/uri", "https://ucp.dev/"+version+page, extensions+"*/required", "true",
			extensions+"0/params/capabilities/dev.ucp.shopping.checkout/*/version", version)
	}
}

func TestA2AOffersOnlyTheDialectThatIsOn(t *testing.T) {
	s := startSite(t, setting("protocols bcp")...)
	bcp, ucp := s.newPlatform().overA2A("1.0"), s.newPlatformOf(protocol.UCP, protocol.UCPCurrent).overA2A("1.0")
	if uris := fetchCard(t, s.URLs.Gateway+protocol.AgentCardPath).text("capabilities/extensions/*/uri"); strings.Contains(uris, "ucp.dev") {
		t.Errorf("the card offers %s", uris)
	}
	request, body := bcp.request(bcp.message("", "m", a2aAction("create_checkout", ebook)))
	request.Header.Set("A2A-Extensions", ucp.extension())
	bcp.exchange(bcp.sign(request, body)).rpc.expect("error/code", "-32008")
}

func TestA2AExtensionPicksTheDialect(t *testing.T) {
	s := startSite(t)
	bcp, ucp := s.newPlatform().overA2A("1.0"), s.newPlatformOf(protocol.UCP, protocol.UCPOlder).overA2A("0.3")
	const anyLabel = "https://bcp.dev.br/2031-01-01/specification/reference"
	for _, c := range []struct {
		a                     a2aPeer
		header, asked, active string
	}{
		{bcp, "A2A-Extensions", "", ""},
		{ucp, "X-A2A-Extensions", "", ""},
		{ucp, "X-A2A-Extensions", "https://ucp.dev/2031-01-01/specification/reference", ""},
		{bcp, "A2A-Extensions", "https://bcp.dev.br.example.com/draft/specification/reference", ""},
		{bcp, "X-A2A-Extensions", "https://example.com/other , " + anyLabel, anyLabel},
		{bcp, "A2A-Extensions", ucp.extension() + "," + bcp.extension(), bcp.extension()},
		{ucp, "A2A-Extensions", bcp.extension() + "," + ucp.extension(), ucp.extension()},
	} {
		for _, path := range []string{"/bcp/a2a", "/ucp/a2a"} {
			request, body := c.a.request(c.a.message("", newKey(), a2aAction("create_checkout", ebook)))
			request.URL.Path = path
			request.Header.Del(c.a.extensionsHeader())
			request.Header.Set(c.header, c.asked)
			answer := c.a.exchange(c.a.sign(request, body))
			if got := answer.header.Get(c.a.extensionsHeader()); got != c.active {
				t.Errorf("%q activates %q; want %q", c.asked, got, c.active)
			}
			if c.active == "" {
				answer.rpc.expect("error/code", "-32008")
			} else {
				answer.expect("status", "ready_for_complete", "ucp/version", c.a.version)
			}
		}
	}
}
