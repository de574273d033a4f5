package e2e

import (
	"encoding/json/v2"
	"maps"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/manual"
)

var requestClaims = []claim{
	{"requests", []string{"catalog.md query", "mcp.md tools/call", "a2a.md SendMessage", "cards.md instruments", "embedded.md <iframe"}, sendTheRequests},
	{"a mandate", []string{"ap2.md checkout_mandate"}, sendTheMandate},
	{"Web Bot Auth's headers", []string{"access.md Signature-Agent"}, parseTheBotsHeaders},
	{"an alert", []string{"monitoring.md raised_at", "monitoring.md def is_authentic"}, receiveTheAlert},
}

func sendTheRequests(t *testing.T, b []manual.Block) {
	s := startSite(t, "card shop {", "card shop {\ninstallments 6")
	p := s.newCardPlatform()
	p.declare(protocol.CatalogSearch)
	const profile = "https://agente.example.com/.well-known/bcp"

	p.catalog("search", b[0].Text).expect("products/*/variants/0/id", "cafe-500g")
	p.mcpPost(swapped(t, b[1], profile, p.profileURL).Text).expect("result/structuredContent/line_items/0/quantity", "2")

	head, body, _ := strings.Cut(swapped(t, b[2], profile, p.profileURL).Text, "\n\n")
	lines := strings.Split(head, "\n")
	method, path, _ := strings.Cut(lines[0], " ")
	request, content := p.unsignedTo(method, s.URLs.Gateway+path, body, "")
	clear(request.Header)
	for _, line := range lines[1:] {
		if name, value, _ := strings.Cut(line, ": "); value != "…" {
			request.Header.Set(name, value)
		}
	}
	answer, err := p.roundTrip(p.sign(request, content))
	check(t, err)
	answer.expect("result/message/parts/0/data/a2a.bcp.checkout/line_items/0/quantity", "2")

	card := swapped(t, b[3], "mercadopago", demoCard, "…", legacyshop.TokenApproved).Text
	p.send(p.signed(http.MethodPost, sessions+"/"+p.ready()+"/complete", card, newKey())).expect("status", "completed")

	frame := regexp.MustCompile(`<iframe (.*)\s+src="(.*)"`).FindStringSubmatch(swapped(t, b[4], "CONTINUE_URL", p.create(ebook).text("continue_url")).Text)
	expectPrinted(t, openPage(t, frame[2]).header.Get("Content-Security-Policy"), "frame-ancestors "+p.origin())
	// The browser's tests buy in that page's frame.
	expectPrinted(t, readOurs(t, "internal/demo/hostpage/page.html"), frame[1])
}

func sendTheMandate(t *testing.T, b []manual.Block) {
	m := startMandator(t)
	checkout := m.create(ebook)
	var body object
	check(t, json.Unmarshal([]byte(swapped(t, b[0], "eyJ…~WyJ…~eyJ…", m.mandateFor(checkout)).Text), &body))
	m.on(checkout.text("id"), protocol.CompleteCheckout, body).expect("status", "complete_in_progress")
}

func parseTheBotsHeaders(t *testing.T, b []manual.Block) {
	for line := range strings.Lines(swapped(t, b[0], "…", "thumbprint").Text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if members, err := httpsfv.UnmarshalDictionary([]string{value}); err != nil || !slices.Equal(members.Names(), []string{"sig1"}) {
			t.Errorf("%s: %s is no dictionary with the member sig1: %v", b[0], name, err)
		}
	}
}

func receiveTheAlert(t *testing.T, b []manual.Block) {
	needPrograms(t, "python3")
	inbox := newAlertInbox(t)
	s := startSite(t, inbox.edits()...)
	undoSale(s.newPlatform())
	alert := inbox.await(1)

	var shown, sent object
	check(t, json.Unmarshal([]byte(b[0].Text), &shown))
	check(t, json.Unmarshal(alert.body, &sent))
	if want, got := slices.Sorted(maps.Keys(shown)), slices.Sorted(maps.Keys(sent)); !slices.Equal(got, want) {
		t.Errorf("%s shows the members %s, and an alert has %s", b[0], want, got)
	}
	const trial = "import os, sys\nheader, body, secret = sys.argv[1], *map(os.fsencode, sys.argv[2:])\n" +
		"print(is_authentic(header, body, secret), is_authentic(header, body + b' ', secret))"
	verdicts, err := exec.Command("python3", "-c", b[1].Text+trial, alert.header.Get("Alert-Signature"), string(alert.body), alertSecret).CombinedOutput()
	if err != nil || strings.TrimSpace(string(verdicts)) != "True False" {
		t.Errorf("%s judges an alert and a changed one: %s %v", b[1], verdicts, err)
	}
}
