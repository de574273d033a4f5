// Package stripetest is a fake of the part of Stripe that package stripe uses, with
// the habits that matter to money: idempotency keys that replay old replies and then
// lapse, errors that quote tokens, payment methods that are spent, declined intents
// that stay payable, and refunds that take time.
package stripetest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// The fake's account.
const (
	Account        = "acct_1FakeLoja"
	SecretKey      = "sk_test_fake"
	PublishableKey = "pk_test_fake"
	WebhookSecret  = "whsec_fake"
)

// Server is a running fake. Its methods may be called concurrently.
type Server struct {
	// URL is the base_url.
	URL string

	mu        sync.Mutex
	serial    int
	replays   map[string]replay
	tokens    map[string]*token
	intents   []*intent
	charges   []*charge
	refunds   []*refund
	disputes  []*dispute
	endpoints []*endpoint
}

// Start runs a fake on loopback until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{replays: map[string]replay{}, tokens: map[string]*token{}}
	mux := http.NewServeMux()
	for _, route := range s.routes() {
		mux.Handle(route.pattern, s.api(route))
	}
	mux.HandleFunc("GET /3ds/{id}", s.showChallenge)
	mux.HandleFunc("POST /3ds/{id}", s.answerChallenge)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) routes() []route {
	return []route{
		{"POST /v1/payment_intents", s.createIntent, "amount currency capture_method description payment_method_types[] metadata"},
		{"GET /v1/payment_intents/{id}", s.withIntent(s.readIntent), "expand[]"},
		{"POST /v1/payment_intents/{id}/confirm", s.withIntent(s.confirm), "expand[] payment_method payment_method_data payment_method_options return_url error_on_requires_action"},
		{"POST /v1/payment_intents/{id}/cancel", s.withIntent(s.cancel), "expand[]"},
		{"GET /v1/charges", s.listCharges, "created limit starting_after"},
		{"POST /v1/refunds", s.createRefund, "charge amount metadata"},
		{"GET /v1/refunds", s.listRefunds, "charge limit starting_after"},
		{"GET /v1/disputes", s.listDisputes, "charge limit starting_after"},
		{"GET /v1/webhook_endpoints", s.listEndpoints, "limit starting_after"},
		{"POST /v1/webhook_endpoints", s.createEndpoint, "url api_version enabled_events[]"},
		{"POST /v1/webhook_endpoints/{id}", s.updateEndpoint, "disabled enabled_events[]"},
	}
}

// Books tells all that was ever captured, and all that refunds have returned or are returning.
func (s *Server) Books() (captured, refunded commerce.Money) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, charge := range s.charges {
		captured += charge.AmountCaptured
		refunded += charge.AmountRefunded
	}
	return captured, refunded
}

// Intents lists the ids of the PaymentIntents, oldest first.
func (s *Server) Intents() (ids []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, intent := range s.intents {
		ids = append(ids, intent.ID)
	}
	return ids
}

// identity is what all objects have.
type identity struct {
	ID     string `json:"id"`
	Object string `json:"object"`
}

func (i identity) id() string { return i.ID }

type identified interface{ id() string }

func (s *Server) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s_3Fake%019d", prefix, s.serial)
}

func find[T identified](all []T, id string) (found T) {
	for _, candidate := range all {
		if candidate.id() == id {
			return candidate
		}
	}
	return found
}
