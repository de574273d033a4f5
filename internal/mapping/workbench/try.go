package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/operation"
)

// Trial is one use of `caddy bcp adapter try`, whose flags its members are.
type Trial struct {
	Operation string
	// Arguments are items (ID or ID=QUANTITY), words, ids, or an order's id.
	Arguments []string
	Coupons   []string
	Shipping  string
	Reference string
	// InputFile holds what an example's input does.
	InputFile string
	// StateFile carries a checkout from one trial to the next.
	StateFile string
	// Write allows an operation that changes the shop.
	Write bool
	// Pages is how many pages a search turns; one if zero.
	Pages int
	// Timeout is the deadline of each operation; 30 seconds if zero.
	Timeout time.Duration
	// Full keeps long bodies whole, and ShowSecrets masks nothing.
	Full, ShowSecrets bool
	// JSON prints the same as a list of events.
	JSON bool
}

// Operations lists what a [Trial] can run.
func Operations() []string { return operation.Names() }

// session is a trial under way.
type session struct {
	Trial
	shop       adapters.Abilities
	saved      *savedCheckout
	transcript *transcript
}

// Try runs an operation against the real shop, and prints each request and reply,
// and the outcome. It prints at the end, when it knows which values were tokens.
func Try(ctx context.Context, out io.Writer, target Target, trial Trial) error {
	op, known := operation.Named(trial.Operation)
	switch {
	case !known:
		return fmt.Errorf("there is no operation %q; the operations are: %s", trial.Operation, strings.Join(Operations(), ", "))
	case op.Effect && !trial.Write:
		return fmt.Errorf("%s changes the real shop: add --write to go ahead", op.Name)
	case op.Name == adapters.OpPlace && trial.StateFile == "":
		return errors.New("place needs --state FILE, to keep what it takes to find and cancel the order")
	case trial.Pages < 0 || trial.Timeout < 0:
		return errors.New("--pages and --timeout cannot be negative")
	}
	s := &session{Trial: trial, transcript: &transcript{mask: target.mask(), full: trial.Full, showSecrets: trial.ShowSecrets, asJSON: trial.JSON}}
	defer s.transcript.print(out)
	h := target.host
	h.WebhookURL = "" // An adapter that knows it may register it in the shop, even as it reads.
	h.Intercept, h.Logger = s.transcript.record(h.Intercept), slog.New(slog.NewTextHandler(s.transcript, nil))
	adapter, err := target.create(h)
	if err != nil {
		return errors.New(s.transcript.hide(err.Error()))
	}
	s.shop = adapters.AbilitiesOf(adapter)
	if s.saved, err = openCheckout(trial.StateFile, target.address(), h.Now()); err != nil {
		return err
	}
	defer s.saved.close()
	if err := s.readInput(op); err != nil {
		return err
	}
	if err := op.Check(s.shop, &s.saved.Checkout); err != nil {
		return fmt.Errorf("%w; see --help for how to give it", err)
	}
	s.transcript.hideCard(s.saved.Card.Card)
	ctx = s.transcript.watchLogins(ctx)
	if op.Name == adapters.OpPlace {
		return s.place(ctx, op)
	}
	err = s.run(ctx, op)
	for page := 1; err == nil && page < trial.Pages && s.saved.Query.Cursor != ""; page++ {
		err = s.run(ctx, op)
	}
	return err
}

func (s *session) run(ctx context.Context, op operation.Operation) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, 30*time.Second))
	defer cancel()
	result, failure := op.Run(ctx, s.shop, &s.saved.Checkout)
	s.transcript.outcome(op.Name, result, failure)
	unknown := failure != nil && op.Effect && commerce.FailureOf(failure).Kind == commerce.UnknownOutcome
	if op.Name == adapters.OpPlace && failure != nil && !unknown {
		s.saved.Placed = false
	} else if failure == nil && s.saved.OrderID != "" {
		s.saved.Placed = true
	}
	err := s.saved.write()
	if total := result.Get("total").Value; op.Name == adapters.OpPlace && failure == nil && total != s.saved.Quote.Total.Decimal() {
		s.transcript.say("The order's total is not the quote's, so the gateway would cancel it. Send the shop all that the quote sent.")
		failure = cli.ErrFailed
	}
	switch {
	case unknown:
		s.transcript.say("The shop may have done it. Look with find or order before you try again.")
		return errors.Join(cli.ErrUnknownOutcome, err)
	case failure != nil && err == nil:
		return cli.ErrFailed
	}
	return err
}

// place quotes first, and orders only what the gateway would.
func (s *session) place(ctx context.Context, op operation.Operation) error {
	quoting, _ := operation.Named(string(operation.Quote))
	if err := s.run(ctx, quoting); err != nil {
		return err
	}
	c := &s.saved.Checkout
	if obstacle := obstacleTo(c); obstacle != "" {
		s.transcript.say("Nothing is placed: " + obstacle + ".")
		return cli.ErrFailed
	}
	if !c.Quote.NeedsShipping {
		c.Basket.ShippingOption = ""
	}
	if c.Payment = nil; !s.shop.HoldsOrders() {
		c.Pay()
		s.transcript.say("The adapter holds no unpaid orders, so this one is placed as paid, with a made-up Pix.")
	}
	s.saved.Placed = true
	if err := s.saved.write(); err != nil {
		return err
	}
	return s.run(ctx, op)
}

func obstacleTo(c *operation.Checkout) string {
	whole := !slices.ContainsFunc(c.Basket.Items, func(item commerce.Item) bool {
		return !slices.ContainsFunc(c.Quote.Items, func(q commerce.QuotedItem) bool { return q.ID == item.ID && q.Quantity == item.Quantity })
	})
	_, chosen := c.Quote.Option(c.Basket.ShippingOption)
	switch {
	case !whole:
		return "the quote does not have all the items"
	case slices.ContainsFunc(c.Quote.Problems, func(p commerce.Problem) bool { return p.Blocks() && p.Field != commerce.FieldCoupon }):
		return "the quote has a problem that blocks the sale"
	case c.Quote.NeedsShipping && !chosen:
		return "choose one of the quote's shipping_options with --shipping ID"
	}
	return ""
}
