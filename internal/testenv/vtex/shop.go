// Package vtex is a fake VTEX account for tests, as an external marketplace sees it.
// Every exchange but those of notes is held to VTEX's description. Its behaviour follows
// VTEX's guides; it has not been compared with a real account.
package vtex

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/shopspec"
)

// The account's application key.
const (
	AppKey   = "vtexappkey-loja-ABCDEF"
	AppToken = "TOKENDOAPLICATIVO"
)

type (
	object = shopspec.Object
	reply  = shopspec.Reply
)

// Shop is a running fake.
type Shop struct{ shopspec.Fake[Store] }

// Store is all that the account knows. Amounts are in centavos.
type Store struct {
	// SalesChannel is the only trade policy that has products.
	SalesChannel string
	SKUs         []*SKU
	Orders       []*Order
	// TaxPercent is added to the prices.
	TaxPercent int
	// DropsCoupons makes an order ignore the coupon that a simulation took.
	DropsCoupons bool
	// Lag is how many reads of a new order find nothing yet.
	Lag int
	// Limited answers every read of an order with 429.
	Limited bool
	// Hook is where changes of orders are sent, if anywhere.
	Hook *Hook
}

// Start runs an account until the test ends.
func Start(t testing.TB) *Shop {
	t.Helper()
	s, mux := new(Shop), http.NewServeMux()
	for route, serve := range map[string]func(*Store, *http.Request) reply{
		search: (*Store).search, simulate: (*Store).simulate, place: (*Store).place, setHook: (*Store).setHook,
		read: (*Store).read, fulfill: onOrder((*Order).fulfill), cancel: onOrder((*Order).cancel), annotate: onOrder((*Order).annotate),
		listNotes: (*Store).listNotes, addNote: (*Store).addNote,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			known := r.Header.Get("X-VTEX-API-AppKey") == AppKey && r.Header.Get("X-VTEX-API-AppToken") == AppToken
			if !known && !strings.Contains(route, "/pub/") {
				failure(http.StatusUnauthorized, "CHK003", "Access denied").Write(w)
				return
			}
			s.With(func(store *Store) { serve(store, r).Write(w) })
		})
	}
	api := http.NewServeMux()
	api.Handle("/", Description.Guard(t, mux))
	api.Handle(notesPath, mux)
	s.Serve(t, Store{SalesChannel: "1", SKUs: seed()}, api)
	return s
}

// Orders returns a copy of each order, oldest first.
func (s *Shop) Orders() (orders []Order) {
	s.With(func(store *Store) { orders = shopspec.ListOf(store.Orders, func(o *Order) Order { return *o }) })
	return orders
}

// Stock tells how many units of a SKU can be sold.
func (s *Shop) Stock(id string) (units int) {
	s.With(func(store *Store) { units = store.SKU(id).Stock })
	return units
}

func failure(status int, code, message string) reply {
	return reply{Status: status, Body: object{"error": object{"code": code, "message": message}}}
}

func refusal(code, message string) reply { return failure(http.StatusBadRequest, code, message) }
