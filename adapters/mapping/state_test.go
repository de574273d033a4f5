package mapping_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

const withCart = `
quote:
  steps:
    - {name: open, when: $(kept.cart == nil), post: /open, keep: {cart: $(body.id)}}
    - {name: read, get: /carts/$(kept.cart)}
  result: {items: [], total: 0}`

func TestKeptValuesAndCookiesBelongToOneCheckout(t *testing.T) {
	shop, fake := open(t, withCart, routes{
		"/open": inTurn(
			answer(200, `{"id": 90071992547409931234}`, "Set-Cookie", "sid=ana; Path=/; Secure", "Set-Cookie", "once=1"),
			answer(200, `{"id": "b"}`)),
		"/carts/90071992547409931234": answer(200, "{}", "Set-Cookie", "once=; Max-Age=0"),
	})
	first, second := &adapters.MemoryState{}, &adapters.MemoryState{}
	for _, state := range []adapters.State{first, second, first} {
		must(shop.Quote(t.Context(), commerce.Basket{}, state))(t)
	}
	var sent []string
	for _, request := range fake.to("") {
		sent = append(sent, strings.TrimSpace(request.URL.Path+" "+request.Header.Get("Cookie")))
	}
	equal(t, "requests", sent, []string{
		"/open", "/carts/90071992547409931234 once=1; sid=ana", "/open", "/carts/b", "/carts/90071992547409931234 sid=ana",
	})
}

func TestCartIsKeptWhenALaterStepFails(t *testing.T) {
	shop, fake := open(t, withCart, routes{"/carts/7": answer(503, "")})
	state := &adapters.MemoryState{}
	for range 2 {
		_, err := shop.Quote(t.Context(), commerce.Basket{}, state)
		failsAs(t, err, nothing)
	}
	equal(t, "carts opened", len(fake.to("/open")), 1)
}

func TestMissingValueIsNotKept(t *testing.T) {
	shop, _ := open(t, withCart, routes{"/open": answer(200, "{}")})
	_, err := shop.Quote(t.Context(), commerce.Basket{}, &adapters.MemoryState{})
	failsAs(t, err, misconfigured, "step open", "the value to keep is missing")
}

// diskState counts its writes, and fails once it has made as many as it may.
type diskState struct {
	adapters.MemoryState
	writes chan struct{}
}

func (s *diskState) Save(ctx context.Context, data []byte) error {
	select {
	case s.writes <- struct{}{}:
		return s.MemoryState.Save(ctx, data)
	default:
		return errors.New("the disk is full")
	}
}

func TestKeptValuesAreSavedAroundAnEffect(t *testing.T) {
	for allowed, want := range []struct {
		kind   commerce.FailureKind
		orders int
	}{{nothing, 0}, {unknown, 1}} {
		state := &diskState{writes: make(chan struct{}, allowed)}
		shop, fake := open(t, `
place:
  steps:
    - {name: draft, post: /drafts, effect: false, keep: {draft: $(body.id)}}
    - {name: create, post: /orders, keep: {order: $(body.id)}}
    - {name: read, get: /read}
  result: $(steps.read.body)`, routes{"/orders": func(w http.ResponseWriter, r *http.Request) {
			equal(t, "writes before the order", len(state.writes), 1)
			answer(200, anOrder)(w, r)
		}})
		purchase := somePurchase()
		purchase.State = state
		_, err := shop.Place(t.Context(), purchase)
		failsAs(t, err, want.kind, "the disk is full")
		equal(t, "orders", len(fake.to("/orders")), want.orders)
		equal(t, "steps after the failed write", len(fake.to("/read")), 0)
	}
}

func TestStateOfAnotherAdapter(t *testing.T) {
	shop, _ := open(t, "", nil)
	_, err := shop.Quote(t.Context(), commerce.Basket{}, &adapters.MemoryState{Data: []byte(`{"cart_token": "x"}`)})
	failsAs(t, err, misconfigured)
}

func TestValuesAreKeptFromBodyHeadersAndCookies(t *testing.T) {
	shop, fake := open(t, `
quote:
  steps: [{name: open, get: /open, keep: {a: $(body.id), b: '$(headers["x-cart"])', c: $(cookies.csrf)}}]
  result: {items: [], total: 0}
cancel: {steps: [{name: send, post: /send, json: [$(kept.a), $(kept.b), $(kept.c)]}]}`,
		routes{"/open": answer(200, `{"id": 1}`, "X-Cart", "two", "Set-Cookie", "csrf=three")})
	purchase := somePurchase()
	must(shop.Quote(t.Context(), purchase.Basket, purchase.State))(t)
	succeed(t, shop.Cancel(t.Context(), purchase))
	equal(t, "body", fake.to("/send")[0].body, `[1,"two","three"]`)
}
