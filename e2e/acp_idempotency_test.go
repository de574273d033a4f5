package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

func (r reply) expectReplayOf(first reply) {
	r.t.Helper()
	if r.status != first.status || string(r.body) != string(first.body) || r.header.Get("Idempotent-Replayed") != "true" || first.header.Get("Idempotent-Replayed") != "" {
		r.t.Errorf("HTTP %d %v %s\nis no replay of\nHTTP %d %v %s", r.status, r.header, r.body, first.status, first.header, first.body)
	}
}

func TestAnACPKeyStandsForOneValueOnOnePath(t *testing.T) {
	s, p := startACP(t)
	send := func(path string, payload any) reply { return p.post(path, payload, "Idempotency-Key", "one") }
	const body = `{"currency":"brl","capabilities":{},"line_items":[{"id":"ebook","quantity":1},{"id":"vaso"}]}`
	first := send(acpSessions, body).expectHTTP(http.StatusCreated)
	send(acpSessions, ` {"line_items": [{"quantity": 1.0, "id": "\u0065book"}, {"id": "vaso"}], "capabilities": {}, "currency": "brl"}`).expectReplayOf(first)
	for _, other := range []string{
		`{"currency":"brl","capabilities":{},"line_items":[{"id":"vaso"},{"id":"ebook","quantity":1}]}`,
		strings.Replace(body, "{", `{"buyer":null,`, 1),
	} {
		send(acpSessions, other).expectACPError(http.StatusUnprocessableEntity, "idempotency_conflict", "")
	}

	a, b, card := acpSessions+"/"+p.ready(), acpSessions+"/"+p.ready(), acpCard(legacyshop.TokenApproved)
	for _, path := range []string{acpSessions, a, a + "/complete", a + "/cancel", "/carts", "/carts/cart_1/cancel"} {
		p.post(path, card, "Idempotency-Key", "").expectACPError(http.StatusBadRequest, "idempotency_key_required", "")
	}
	p.post(a, object{}, "Idempotency-Key", strings.Repeat("k", 256)).expectACPError(http.StatusBadRequest, "invalid_request", "")
	send(a, acpLines("ebook", 2)).expect("line_items/0/quantity", "2")
	send(b, acpLines("ebook", 3)).expect("line_items/0/quantity", "3")
	paid, canceled := send(a+"/complete", card).expect("status", "completed"), send(b+"/cancel", nil).expect("status", "canceled")
	send(a+"/complete", card).expectReplayOf(paid)
	send(b+"/cancel", object{}).expectReplayOf(canceled)
	s.awaitOrders("paid 3998")
}

func TestAnACPFailureIsNotStoredAndTwinsBuyOnce(t *testing.T) {
	s, p := startACP(t)
	s.fault("quote", "error", 1)
	if failed := p.post(acpSessions, acpEbook, "Idempotency-Key", "one").expectHTTP(http.StatusServiceUnavailable).expect("type", "service_unavailable"); failed.header.Get("Retry-After") == "" {
		t.Error("a 503 has no Retry-After")
	}
	id := p.post(acpSessions, acpEbook, "Idempotency-Key", "one").expectHTTP(http.StatusCreated).text("id")

	var twins sync.WaitGroup
	for range 4 {
		twins.Go(func() {
			answer := p.post(acpSessions+"/"+id+"/complete", acpCard(legacyshop.TokenApproved), "Idempotency-Key", "one")
			if answer.text("status") != "completed" && answer.text("code") != "idempotency_in_flight" {
				t.Errorf("a twin gets HTTP %d %s", answer.status, answer.body)
			}
		})
	}
	twins.Wait()
	s.awaitOrders("paid 1999")
}

func TestAnACPRequestStillAtWorkGetsItsTwinA409(t *testing.T) {
	s, p := startACP(t, "shop 5s", "shop 15s")
	path := acpSessions + "/" + p.ready() + "/complete"
	complete := func() reply { return p.post(path, acpCard(legacyshop.TokenApproved), "Idempotency-Key", "one") }
	s.fault("place", "hang", 1)
	var first sync.WaitGroup
	first.Go(func() { complete() })
	s.awaitOrders("held 1999")
	if twin := complete().expectACPError(http.StatusConflict, "idempotency_in_flight", ""); twin.header.Get("Retry-After") == "" {
		t.Error("a 409 has no Retry-After")
	}
	first.Wait()
	eventually(t, "the retry to buy", func() bool { return complete().text("status") == "completed" })
	s.awaitOrders("paid 1999")
}
