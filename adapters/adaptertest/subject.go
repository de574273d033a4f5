// Package adaptertest holds a shop's adapter to the contracts of package
// adapters, for whichever abilities it has:
//
//	func TestContract(t *testing.T) {
//		adaptertest.Run(t, adaptertest.Subject{
//			New:    func(h host.Host) (adapters.Shop, error) { return myshop.New(config, h) },
//			Item:   "cafe-500g",
//			MayPay: true,
//		})
//	}
//
// The suite stands between the adapter and the network, where it loses replies
// and plays outages, so the shop may be a fake or a real one. It makes a bounded
// number of calls, and cancels the unpaid orders that it places.
package adaptertest

import (
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// Subject is an adapter, and what is known of its shop. Only New and Item are
// required; each further fact lets the suite check more.
type Subject struct {
	// New makes the adapter, which must call its shop through the given host. It
	// is called many times, as after a restart, and always for the same shop.
	New func(host.Host) (adapters.Shop, error)
	// Host is where that host starts from; nil means [host.System].
	Host *host.Host

	// Item is the id of something for sale, with 50 units or more in stock. It is
	// physical, unless the shop ships nothing.
	Item string
	// Variant is the id of one of a product's several variants, Digital that of
	// something that needs no shipping, and SoldOut that of something with no stock.
	Variant, Digital, SoldOut string
	// Hidden are ids that the catalog must not show. Drafts cannot be bought either.
	Hidden, Drafts []string
	// Coupon is a code that lowers the price of Item, however often it is used.
	Coupon string
	// Buyer and Address replace the suite's own, who lives in São Paulo and has an
	// e-mail address at example.com. The shop must deliver to Address.
	Buyer   *commerce.Buyer
	Address *commerce.Address
	// Undeliverable is an address to which it does not.
	Undeliverable *commerce.Address
	// Secrets are the credentials that no error and no log line may hold.
	Secrets []string

	// Orders counts the shop's orders, cancelled ones too, but no cart or draft.
	// Nobody else may buy while it or Stock is in use.
	Orders func() (int, error)
	// Stock tells how many units of Item can still be sold.
	Stock func() (int, error)
	// Refunds counts the refunds that are noted on an order.
	Refunds func(orderID string) (int, error)
	// Notes lists the texts of an order's notes, private ones too.
	Notes func(orderID string) ([]string, error)
	// Cart follows a hand-over as a new browser would, and lists what is in the cart.
	Cart func(adapters.HandOver) ([]commerce.Item, error)
	// Buy follows a hand-over as a new browser would, and makes an unpaid order of the
	// cart in the shop's own pages, always as the same buyer. It needs SetStatus.
	Buy func(adapters.HandOver) (orderID string, err error)
	// SetStatus makes such an order paid or canceled, without the adapter.
	SetStatus func(orderID string, status commerce.OrderStatus) error
	// Notification makes an authentic webhook about an order.
	Notification func(orderID string) (adapters.Notification, error)

	// MayPay allows the checks that leave paid orders in the shop, for which no
	// money has moved. An adapter that cannot hold an order places none without it.
	MayPay bool
	// MaxPages is how many pages the whole catalog may have; 100 if zero.
	MaxPages int
	// Timeout is the deadline of each call; 30 seconds if zero.
	Timeout time.Duration
	// Except skips checks, by name, each for the reason given.
	Except map[string]string
}

var (
	defaultBuyer = commerce.Buyer{
		FirstName: "Iracema", LastName: "Quintanilha", Email: "iracema.quintanilha@example.com",
		Phone: "+5511987650432", TaxID: "52998224725", TaxIDKind: commerce.CPF,
	}
	defaultAddress = commerce.Address{
		Line1: "Avenida Paulista, 1578", Line2: "Bela Vista", Street: "Avenida Paulista", Number: "1578", District: "Bela Vista",
		City: "São Paulo", State: "SP", PostalCode: "01310200", Country: "BR",
	}
)
