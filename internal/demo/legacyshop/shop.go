// Package legacyshop is the demo's shop: a small, in-memory stand-in for a
// system that was never meant for agents. Its API is awkward on purpose, with
// Portuguese names, money as "R$ 1.239,90" and errors inside a 200, and it
// makes two orders when asked twice.
//
// It serves a storefront at /, its API under /api/, and under /control/ the
// back office and the faults that tests use. The controls ask for no
// credential: serve it on loopback only.
package legacyshop

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
)

const maxBodyBytes = 1 << 20

// Options configures a Shop.
type Options struct {
	// Token is what API calls send as X-Token. If empty, they send none.
	Token string
	// WebhookURL hears of changes made in the back office and of payments made in
	// the shop's own pages. If empty, nobody does.
	WebhookURL string
	// WebhookSecret is the key of the HMAC in a webhook's X-Assinatura header.
	WebhookSecret string
}

// Shop is the legacy shop. It is safe for concurrent use.
type Shop struct {
	routes        *http.ServeMux
	token         string
	webhookSecret string

	// open is canceled by Close.
	open     context.Context
	shutDown context.CancelFunc
	webhooks sync.WaitGroup

	mu         sync.Mutex
	webhookURL string
	catalog    catalog
	orders     orderBook
	faults     map[operation]fault
	challenges map[string]challenge
	// orderPages has the orders made in the storefront, by the key in their address.
	orderPages map[string]*placedOrder
}

// New opens a shop with the demo's catalog and no orders.
func New(options Options) *Shop {
	s := &Shop{
		routes:        http.NewServeMux(),
		token:         options.Token,
		webhookSecret: options.WebhookSecret,
		webhookURL:    options.WebhookURL,
		catalog:       newCatalog(),
		faults:        make(map[operation]fault),
		challenges:    map[string]challenge{},
		orderPages:    map[string]*placedOrder{},
	}
	s.open, s.shutDown = context.WithCancel(context.Background())
	s.routeAPI()
	s.routePayments()
	s.routeControls()
	s.routeStorefront()
	s.routeCheckout()
	return s
}

// ServeHTTP implements http.Handler.
func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	http.MaxBytesHandler(s.routes, maxBodyBytes).ServeHTTP(w, r)
}

// Close drops the requests that hang and gives up the webhooks under way. Call
// it before closing the server, which would wait for those requests.
func (s *Shop) Close() {
	// Under the lock, so that no webhook starts once the wait has begun.
	s.mu.Lock()
	s.shutDown()
	s.mu.Unlock()
	s.webhooks.Wait()
}

// Orders returns a copy of every order, oldest first.
func (s *Shop) Orders() []Order {
	s.mu.Lock()
	defer s.mu.Unlock()
	orders := make([]Order, len(s.orders))
	for i, placed := range s.orders {
		orders[i] = placed.Order
	}
	return orders
}

// Stock returns how many units of a product an order can take.
func (s *Shop) Stock(code string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.catalog.find(code); p != nil {
		return p.Available()
	}
	return 0
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// This fails only when the client has gone.
	_ = json.NewEncoder(w).Encode(body)
}
