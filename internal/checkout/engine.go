// Package checkout is the state machine behind every protocol: it quotes,
// places, charges, settles, expires and refunds. docs/architecture.md states
// the rules that it keeps.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/policy"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/pix"
)

// Engine runs the checkouts of one shop. It keeps nothing in memory, so any
// number of engines may serve the same shop.
type Engine struct {
	// Config is resolved.
	Config config.Shop
	Shop   adapters.Abilities
	Policy policy.Policy
	// At most one of Pix, PixInShop and Sandbox is set, and Sandbox is resolved.
	Pix       pix.Provider
	PixInShop bool
	Sandbox   *config.Sandbox
	Cards     []Card
	// ReturnURL is where the buyer who has a link comes back from a card's challenge.
	ReturnURL func(link string) string
	// StampKey is the secret behind each Visit's Stamp.
	StampKey []byte

	Store *store.Shop
	Now   func() time.Time
	// NewID returns 32 unguessable hexadecimal digits.
	NewID func() string
	// Jitter returns a duration from zero up to the one given. If nil, a random one.
	Jitter func(most time.Duration) time.Duration
	// Patience is how long to wait for a checkout that somebody else is writing.
	Patience time.Duration
	Logger   *slog.Logger
	// Observer may be nil.
	Observer Observer
	// Suspended refuses new carts, checkouts and attempts. All that has begun goes on.
	Suspended bool
}

// Caller is the platform that makes a request.
type Caller struct {
	// Identity is empty for an anonymous caller.
	Identity string
	Approved bool
	// Customer is the buyer whose token the request has, if any.
	Customer commerce.Customer
	Platform store.Platform
	// What the platform has a way to send. Whatever else the sale needs, the
	// buyer has to give in a browser.
	CanShip, CanSendTaxID, CanPayPix bool
	// Cards are the ids of the card handlers that it can use.
	Cards []string
	// RequiredFields are members of vendors' extensions that its checkouts need.
	RequiredFields []string
	// FreezesOnComplete is true if its protocol allows no update of a checkout that
	// is being completed.
	FreezesOnComplete bool
	// RejectsUnknownDestination is true if its protocol has an update that chooses one
	// change nothing.
	RejectsUnknownDestination bool
	// UsesMandates locks each checkout that it writes to them.
	UsesMandates bool

	// isBuyer is true if it is no platform but whoever has the checkout's link.
	isBuyer bool
	// paysByPix is true of a buyer who is asking for one.
	paysByPix bool
}

// owns is true of a platform's own checkout, unless that is one customer's and the
// platform acts for another.
func (caller Caller) owns(c *store.Checkout) bool {
	customer := c.Terms.Extras.Customer.ID
	return c.Owner == caller.Identity && (customer == "" || caller.Customer.ID == "" || customer == caller.Customer.ID)
}

// Request is a write.
type Request struct {
	Caller Caller
	// Claim is nil if the request cannot be told from its repetition.
	Claim *store.Claim
	// Conversation is zero unless the request is a message in one.
	Conversation store.Conversation
	// Render makes the reply, which is stored with the change that it reports.
	Render func(commerce.Checkout) (store.Reply, error)
	// Amend, if set, fits an update or a completion to the checkout's terms and problems,
	// which only the holder of the lease can rely on.
	Amend func(commerce.Checkout, commerce.Change) commerce.Change
	// Mandate is nil if the request brings none.
	Mandate *Mandate
	// Witness may be nil, to keep no evidence.
	Witness Witness
}

// ErrBusy is returned when a checkout's lease did not come free in time.
var ErrBusy = errors.New("the checkout is busy")

// ErrSuspended is returned for what a suspended shop does not begin.
var ErrSuspended = errors.New("the shop is suspended")

// ErrOvertaken is returned for a write that has no key of its own and repeats an
// earlier one, when another has come between them. Running it could be a replay's
// doing, and the earlier reply would show a checkout that is no longer so.
var ErrOvertaken = errors.New("the request repeats one that a later write has overtaken")

// Party is somebody whom the engine calls.
type Party string

// The parties.
const (
	TheShop Party = "shop"
	ThePSP  Party = "PSP"
)

// CallError is a failed call to the shop or the PSP.
type CallError struct {
	Party Party
	// Operation names the call, for the operator.
	Operation string
	*commerce.Failure
}

func (e *CallError) Error() string {
	return fmt.Sprintf("%s: %s: %v", e.Party, e.Operation, e.Failure)
}

func (e *CallError) Unwrap() error { return e.Failure }

// failedAs reports whether err is a call's failure of the given kind.
func failedAs(err error, kind commerce.FailureKind) bool {
	failure, ok := errors.AsType[*CallError](err)
	return ok && failure.Kind == kind
}

// Get reads a checkout. It calls nobody, and writes only that the agent has seen what
// the buyer changed. To anyone but its owner the error is store.ErrNotFound.
func (e *Engine) Get(ctx context.Context, caller Caller, id string) (commerce.Checkout, error) {
	c, err := e.readOwn(ctx, caller, id)
	if err != nil {
		return commerce.Checkout{}, err
	}
	if c.Visit.Unseen && unfinished(c) == nil && c.Order == nil {
		return e.showChanges(ctx, id)
	}
	return e.view(c)
}

// Peek is Get for what the agent is not going to be shown. It writes nothing.
func (e *Engine) Peek(ctx context.Context, caller Caller, id string) (commerce.Checkout, error) {
	c, err := e.readOwn(ctx, caller, id)
	if err != nil {
		return commerce.Checkout{}, err
	}
	return e.view(c)
}

func (e *Engine) readOwn(ctx context.Context, caller Caller, id string) (*store.Checkout, error) {
	c, err := e.Store.Checkout(ctx, id)
	if err == nil && (store.IsCart(id) || !caller.owns(c)) {
		return nil, store.ErrNotFound
	}
	return c, err
}

// Order reads an order. Anonymous callers own none.
func (e *Engine) Order(ctx context.Context, caller Caller, id string) (commerce.Order, error) {
	c, err := e.Store.CheckoutOfOrder(ctx, id)
	if err != nil {
		return commerce.Order{}, err
	}
	if caller.Identity == "" || !caller.owns(c) {
		return commerce.Order{}, store.ErrNotFound
	}
	return *c.PlacedOrder(), nil
}
