// Package adapters defines what the gateway needs of a shop. Only [Shop] is
// required; each further interface that an adapter implements lets the gateway
// do more.
//
// Every method may be called concurrently for different checkouts, and is never
// called concurrently for one. It makes its requests one at a time, so that the
// gateway's cap on calls holds. Its context carries the deadline. Its error is a
// [commerce.Failure], whose kind decides what the gateway does next: when in
// doubt, it is an unknown outcome. To make one checkout wait, see [OrderWait].
package adapters

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Shop prices baskets.
type Shop interface {
	// Quote prices items, coupons and shipping with no lasting effect: it holds
	// no stock and mails nobody. What the shop objects to belongs in the quote's
	// Problems, beside the price of the rest; a refusal is for a basket that
	// cannot be priced at all. The quote passes [commerce.Quote.Check].
	Quote(ctx context.Context, basket commerce.Basket, state State) (commerce.Quote, error)
}

// State is an adapter's own memory of one checkout, such as a cart's token. It
// starts empty. When an order is to be placed, the state of the quote just made
// passes to that order for good, and the checkout's next quote starts empty.
type State interface {
	// Load returns what was last saved, or nil.
	Load() []byte
	// Save replaces it. In every call but Quote the data is on disk when Save
	// returns, and an error means that the adapter must stop.
	Save(ctx context.Context, data []byte) error
}

// Purchase is one try at selling a basket. Every call about it gets the same
// Reference, Basket, Quote and State, also after a restart. Only the basket's
// signals and attribution may have changed, and its consent grown. Once a sale's
// buyer has been erased, the basket has no buyer and no address.
type Purchase struct {
	// Reference is the gateway's id for the order: 32 hexadecimal digits. The
	// adapter writes it on the order, so that Find can tell it from all others.
	Reference string
	// CheckoutID is the id that the agent knows.
	CheckoutID string
	// Agent is the profile URL of the platform that buys, for the merchant to
	// see on the order. It reads "anonymous" if the platform proved no identity.
	Agent string
	// StartedAt is earlier than any order of this purchase.
	StartedAt time.Time
	Basket    commerce.Basket
	// Quote is what the buyer agreed to.
	Quote  commerce.Quote
	Method Method
	// Test is true if no real money pays for it. The buyer's name then says so too.
	Test bool
	// OrderID is the shop's id, once Place or Find has returned it.
	OrderID string
	// Payment is nil until the money has arrived.
	Payment *commerce.Payment
	State   State
}

// Placer places orders. Without it, buyers are sent to the shop's own checkout.
type Placer interface {
	// Place makes the order and returns it with the shop's own total. The order
	// is unpaid, unless the purchase has a Payment, which happens only if the
	// adapter lacks PaymentMarker or Canceler. Whether an unpaid order holds its
	// stock is up to the shop. Where it does not, as in Vendure by default,
	// MarkPaid should refuse an order that can no longer be delivered.
	//
	// Any kind of failure but an unknown outcome promises that no order exists.
	Place(ctx context.Context, purchase Purchase) (commerce.ShopOrder, error)
}

// Finder decides what became of a Place whose outcome is unknown. Without it,
// such a checkout waits for the operator.
type Finder interface {
	// Find looks for the order that carries the purchase's Reference.
	Find(ctx context.Context, purchase Purchase) (order commerce.ShopOrder, found bool, err error)
}

// ErrPlacedTwice is wrapped by the failure of a Find that sees several orders with the Reference.
var ErrPlacedTwice = errors.New("the order was placed more than once")

// PaymentMarker tells the shop of a payment.
type PaymentMarker interface {
	// MarkPaid records the purchase's Payment on its order. It is repeated until
	// it succeeds, so unless the adapter is an OrderReader or a Finder, a second
	// call must be harmless. A refusal makes the gateway refund the buyer.
	MarkPaid(ctx context.Context, purchase Purchase) error
}

// Canceler releases unpaid orders.
type Canceler interface {
	// Cancel calls the order off and returns any stock it holds. It is repeated
	// like MarkPaid. A refusal leaves the order to the operator. The order is unpaid,
	// unless the purchase is a Test and the adapter has the trait CancelsPaid.
	Cancel(ctx context.Context, purchase Purchase) error
}

// RefundRecorder keeps the shop's books in step with money that has gone back.
type RefundRecorder interface {
	// RecordRefund notes the refund on the purchase's paid order. It moves no
	// money and returns no stock. It is repeated until it succeeds, and notes each
	// refund's ID once. A refusal leaves the order to the operator.
	RecordRefund(ctx context.Context, purchase Purchase, refund commerce.Refund) error
}

// OrderReader follows orders. Without it or a Finder, agents hear of no
// shipment and no cancellation.
type OrderReader interface {
	// Order reads the order that the purchase's OrderID names.
	Order(ctx context.Context, purchase Purchase) (commerce.ShopOrder, error)
}

// Notification is a request that a shop sent to the gateway's webhook.
type Notification struct {
	Header http.Header
	Query  url.Values
	Body   []byte
	// RequestID is for the request_id of a log line.
	RequestID string
}

// Notifier understands the shop's webhooks. They only make the gateway read an
// order sooner than it would have.
type Notifier interface {
	// ChangedOrders returns the shop's ids of the orders that the notification
	// is about, and none for a ping. An error means that it is not authentic.
	ChangedOrders(notification Notification) ([]string, error)
}

// Acknowledger is for a shop that holds its own work up until a call to the host's
// CallbackURL has been answered. Anyone can make such a call, so it changes nothing.
type Acknowledger interface {
	// Acknowledge returns the JSON for a call to a path, given in segments, below that URL.
	Acknowledge(path []string) ([]byte, error)
}
