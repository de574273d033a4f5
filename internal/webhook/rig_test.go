package webhook

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/negotiation"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

var epoch = time.Date(2020, time.March, 2, 12, 0, 0, 0, time.UTC)

// rig is a Sender and a platform on loopback, which is all that it ever calls.
type rig struct {
	t      *testing.T
	db     *store.DB
	sender *Sender
	log    bytes.Buffer
	// elapsed is how far the test has moved the clock.
	elapsed atomic.Int64

	server      *httptest.Server
	connections atomic.Int32

	mu sync.Mutex
	// published is the webhook in the profile. While it is nil, there is no profile.
	published *string
	// answers are for the next webhooks; after them come 204s.
	answers  []http.HandlerFunc
	received []webhook
}

type webhook struct {
	*http.Request
	body []byte
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	r.server = httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	r.server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			r.connections.Add(1)
		}
	}
	r.server.Start()
	t.Cleanup(r.server.Close)

	der, err := signing.GenerateKey()
	check(t, err)
	key, err := signing.ParseKey(der)
	check(t, err)
	r.sender = &Sender{
		Platforms: r.platforms(true), Offers: map[protocol.Dialect]protocol.Offers{protocol.BCP: protocol.NewOffers(protocol.Features{Orders: true, Shipping: true}, nil)},
		Business: bcp.Business{Origin: "https://loja.example", LegalName: "Loja Ltda", CNPJ: "11222333000181", ContinueURL: "https://loja.example/"},
		Key:      key,
		Timeout:  time.Minute, Now: r.now, Logger: slog.New(slog.NewTextHandler(&r.log, nil)),
	}
	return r
}

func (r *rig) now() time.Time { return epoch.Add(time.Duration(r.elapsed.Load())) }

func (r *rig) platforms(development bool) *negotiation.Platforms {
	cache, err := negotiation.NewCache(config.Discovery{CacheSize: 1 << 20, FetchesPerMinute: 600}, r.now)
	check(r.t, err)
	r.t.Cleanup(cache.Close)
	platforms, err := cache.For(config.Shop{Development: development, Timeouts: config.Timeouts{Profile: config.Duration(time.Minute)}})
	check(r.t, err)
	return platforms
}

// sell stores an order that was paid, shipped and delivered, a minute apart,
// with the deliveries hook_0 to hook_2.
func (r *rig) sell(webhookURL string) {
	var err error
	r.db, err = store.Connect(r.t.Context(), filepath.Join(r.t.TempDir(), "bcp.db"), r.now, slog.New(slog.DiscardHandler))
	check(r.t, err)
	r.t.Cleanup(func() { check(r.t, r.db.Close()) })
	r.sender.Store = r.db.Shop("loja")
	c := &store.Checkout{
		ID: "chk", Owner: r.server.URL + "/profile",
		Platform: store.Platform{Protocol: "bcp", Version: protocol.FixtureVersion, WebhookURL: webhookURL, Capabilities: map[string]string{
			protocol.Checkout: protocol.FixtureVersion, protocol.Fulfillment: protocol.FixtureVersion,
			protocol.Order: protocol.FixtureVersion, protocol.FiscalIdentity: "2026-07-03",
		}},
		Terms: commerce.Terms{Lines: []commerce.Line{{ID: "li_1", ItemID: "cafe", Quantity: 1}}},
		Quote: commerce.Quote{Items: []commerce.QuotedItem{{ID: "cafe", Quantity: 1, UnitPrice: 990, Subtotal: 990}}, Total: 990},
		Order: &store.Order{ID: "ord", Events: []commerce.OrderEvent{
			{Status: commerce.OrderShipped, At: epoch.Add(time.Minute)}, {Status: commerce.OrderDelivered, At: epoch.Add(2 * time.Minute)},
		}},
	}
	var commit store.Commit
	for i := range 3 {
		commit.Deliveries = append(commit.Deliveries, store.Delivery{
			ID: fmt.Sprint("hook_", i), CheckoutID: c.ID, Events: i, OccurredAt: epoch.Add(time.Duration(i) * time.Minute),
		})
	}
	check(r.t, r.sender.Store.Commit(r.t.Context(), c, commit))
}

// try runs the job that is due for the first delivery, and says how that stands.
func (r *rig) try() store.DeliveryStatus {
	r.t.Helper()
	check(r.t, r.sender.Deliver(r.t.Context(), store.DeliverJob{DeliveryID: "hook_0", Tries: r.delivery().Tries}))
	return r.delivery().Status
}

func (r *rig) delivery() store.Delivery {
	r.t.Helper()
	delivery, err := r.sender.Store.Delivery(r.t.Context(), "hook_0")
	check(r.t, err)
	return delivery
}

func (r *rig) publish(webhookURL string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.published = &webhookURL
}

func (r *rig) answer(handlers ...http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answers = append(r.answers, handlers...)
}

func (r *rig) webhooks() []webhook {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.received)
}

func (r *rig) targets() (targets []string) {
	for _, hook := range r.webhooks() {
		targets = append(targets, hook.RequestURI)
	}
	return targets
}

func (r *rig) serve(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		r.t.Error(err)
	}
	r.handlerFor(webhook{request.Clone(r.t.Context()), body})(w, request)
}

func (r *rig) handlerFor(hook webhook) http.HandlerFunc {
	r.mu.Lock()
	defer r.mu.Unlock()
	if hook.URL.Path == "/profile" {
		return profile(r.published)
	}
	r.received = append(r.received, hook)
	if len(r.answers) == 0 {
		return status(http.StatusNoContent)
	}
	next := r.answers[0]
	r.answers = r.answers[1:]
	return next
}

func profile(webhookURL *string) http.HandlerFunc {
	if webhookURL == nil {
		return status(http.StatusServiceUnavailable)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"ucp": {"version": %[1]q, "services": {}, "payment_handlers": {}, "capabilities": {%q: [{
			"version": %[1]q, "spec": "https://bcp.dev.br/order", "schema": "https://bcp.dev.br/order.json",
			"config": {"webhook_url": %[3]q}}]}}}`, protocol.CurrentVersion, protocol.Order, *webhookURL)
	}
}

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}
