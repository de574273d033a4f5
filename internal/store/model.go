package store

import (
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Checkout is a checkout with all that hangs from it. It is read and written
// as a whole.
type Checkout struct {
	ID string
	// Owner is the authenticated identity; empty if anonymous.
	Owner string
	// Link is the secret in the URL that buyers get, or empty.
	Link string
	// Cart is zero unless this is a cart.
	Cart     Cart
	Platform Platform
	Agent    Agent
	Visit    Visit
	// HandOver is zero unless the sale has gone to the shop's own pages.
	HandOver HandOver
	Mandate  commerce.Mandate
	Terms    commerce.Terms
	// Quote is the one that the agent or the buyer was last shown, and Problems what
	// was wrong with the terms then.
	Quote    commerce.Quote
	Problems []commerce.Problem
	// Grants and HiddenHandlers are what the merchant's policy made of the terms then.
	Grants         []commerce.Grant
	HiddenHandlers []string
	// Declined are the coupons of grants that the shop refused only when it was to
	// place the order.
	Declined []string
	// Notices tell how the last attempt ended, until the next write.
	Notices []commerce.Problem
	// LastWrite is the Request of the last claim that was run, answered or not.
	LastWrite string
	// ShopState is the adapter's memory of its quotes.
	ShopState []byte
	Canceled  bool
	CreatedAt time.Time
	ExpiresAt time.Time
	Attempts  []*Attempt
	Order     *Order
	// Journal is what has happened, oldest first, for the operator.
	Journal []Entry
	// KeptFor is how long after ExpiresAt it is deleted, if it bought nothing.
	KeptFor time.Duration
	// ErasedAt is zero unless its buyer's data has been erased.
	ErasedAt time.Time
	// JobAt is when the checkout's job will run, and that job's ticket. It is
	// zero when there is none.
	JobAt time.Time

	// revision is 0 until the checkout is stored.
	revision int64
}

// Cart is what ties a cart to its checkout.
type Cart struct {
	// CheckoutID is the last checkout made from it, which may have failed to be.
	CheckoutID string
	// Edited is true if the cart has been changed since.
	Edited bool
}

// unleased is the revision of a copy that was read without the lease. No row has
// it, so the copy can neither be committed nor release somebody else's lease.
const unleased = -1

// Platform is how to reach, later on, the platform that last wrote a checkout.
type Platform struct {
	// Protocol and Version are those in which to address it.
	Protocol string
	Version  string
	// Capabilities maps each negotiated name to its version.
	Capabilities map[string]string
	// WebhookURL is empty if the platform gets no webhooks.
	WebhookURL string
}

// Order is what a completed checkout adds.
type Order struct {
	ID     string
	Label  string
	URL    string
	Events []commerce.OrderEvent
}

// PlacedOrder is the checkout's order as agents see it, or nil.
func (c *Checkout) PlacedOrder() *commerce.Order {
	if c.Order == nil {
		return nil
	}
	order := &commerce.Order{
		ID: c.Order.ID, CheckoutID: c.ID, Label: c.Order.Label, URL: c.Order.URL, Link: c.Link,
		Terms: c.Terms, Quote: c.Quote, Events: c.Order.Events,
	}
	if len(c.Attempts) > 0 {
		order.PaymentID = c.Attempts[len(c.Attempts)-1].PaymentID
	}
	return order
}

// Attempt is one try at selling a checkout: one amount, at most one order in
// the shop and at most one charge.
type Attempt struct {
	Reference string
	Number    int
	Phase     Phase
	Amount    commerce.Money
	StartedAt time.Time
	// Deadline is when the gateway stops waiting for payment.
	Deadline time.Time
	// QuietSince is the last change, from which the pauses between polls grow.
	QuietSince time.Time
	// CompleteCalled is true once the agent has asked to complete.
	CompleteCalled bool
	InstrumentID   string

	// Units, Approved and BuyerKey are what the budgets count.
	Units    int
	Approved bool
	BuyerKey string
	// OpenMandate is the digest of the one that it was started on, if any.
	OpenMandate string

	// PlaceFirst is true if the order is placed before the payment.
	PlaceFirst  bool
	OrderState  Existence
	ShopOrderID string
	// ShopOrderLabel and ShopOrderURL are what the buyer will be shown.
	ShopOrderLabel string
	ShopOrderURL   string
	ShopState      []byte
	// UnsureUntil is set while the outcome of a call to the shop is unknown: the
	// shop may act on it until then.
	UnsureUntil time.Time
	// Stuck is true when only the operator can tell whether the order exists.
	Stuck bool

	// Account is the PSP account of the charge.
	Account     string
	ChargeState Existence
	ChargeID    string
	Code        string
	// Card is zero unless a card is to pay.
	Card Card
	// Test is true for an order of the sandbox.
	Test bool
	// HandedOver is true for an order that the buyer placed and paid in the shop's own pages.
	HandedOver bool
	// ShopRefunded is what the shop last showed as refunded.
	ShopRefunded commerce.Money
	// Honoured is the shop's promise that the gateway last refunded by itself, or tried to.
	Honoured commerce.Money
	// PaymentID names the one of Payments that pays for the order.
	PaymentID string
	// Returned is how much of that payment has gone back without the gateway.
	Returned commerce.Money
	Payments []Payment
	Refunds  []*Refund

	// Work moves the phase on; the polls watch the charge and the order.
	Work, ChargePoll, OrderPoll Schedule
}

// Card is how a card's charge stands. It holds no token.
type Card struct {
	HandlerID string
	// Digest tells the attempt's token from another.
	Digest string
	// Sent is true once the token may have reached the PSP or the shop, and UnsureUntil
	// is set while it is unknown whether it did.
	Sent        bool
	UnsureUntil time.Time
	Challenge   commerce.Challenge
	// Reported is true once a call to complete has told how the attempt ended.
	Reported bool
}

// Phase is how far an attempt has come.
type Phase string

// The phases. An attempt ends Settled or Void.
const (
	// Starting places the order and issues the charge.
	Starting Phase = "starting"
	// Open waits for the buyer.
	Open Phase = "open"
	// Paid has the money, and has yet to get the shop to take it.
	Paid    Phase = "paid"
	Settled Phase = "settled"
	// Voiding removes the charge, and may still find it paid.
	Voiding Phase = "voiding"
	// Releasing cancels the order.
	Releasing Phase = "releasing"
	Void      Phase = "void"
)

// Existence is what is known of something made in another system.
type Existence string

// The states of an attempt's order or charge.
const (
	Absent Existence = ""
	// Requested was asked for and never confirmed: it may exist.
	Requested Existence = "requested"
	Exists    Existence = "exists"
)

// Schedule is when something is next to be done, and how it has been going.
type Schedule struct {
	// DueAt is zero if there is nothing to do.
	DueAt    time.Time
	Failures int
	// Flagged is true while the failures have the operator's attention.
	Flagged bool
}

// Payment is money that arrived for an attempt's charge.
type Payment struct {
	ID     string
	Amount commerce.Money
	PaidAt time.Time

	stored bool
}

// Refund is money on its way back.
type Refund struct {
	ID        string
	PaymentID string
	Amount    commerce.Money
	Reason    string
	Status    RefundStatus
	CreatedAt time.Time
	Schedule  Schedule
	// Unrecorded is the part that is still to go into the shop's books, with Note.
	Unrecorded commerce.Money
	Note       string
	// Replaced is true of a failed one whose case other money back has closed.
	Replaced bool
}

// RefundStatus is how far a refund has come.
type RefundStatus string

// The statuses of a refund.
const (
	RefundPending RefundStatus = "pending"
	RefundDone    RefundStatus = "done"
	RefundFailed  RefundStatus = "failed"
)
