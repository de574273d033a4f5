package checkout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/psp"
)

// PSP is a configured provider, and the handler whose money it takes.
type PSP struct {
	Handler string
	psp.Provider
}

// PSPs lists the providers, Pix's first.
func (e *Engine) PSPs() (all []PSP) {
	for _, w := range e.ways() {
		if w.provider != nil {
			all = append(all, PSP{w.handler, w.provider})
		}
	}
	return all
}

// Accounts are those that the shop's ways to pay record on their attempts.
func (e *Engine) Accounts() (ids []string) {
	for _, w := range e.ways() {
		ids = append(ids, w.ID)
	}
	return ids
}

// Inspection is an attempt as the gateway, the shop and the PSP have it at one time.
type Inspection struct {
	Checkout *store.Checkout
	Attempt  *store.Attempt
	// Work says what the gateway has yet to do, and Stalled that it keeps failing at
	// it. While there is work, the shop and the PSP are not read.
	Work    string
	Stalled bool

	// AtPSP and InShop tell who takes the money. Neither does in the sandbox, or for nothing.
	AtPSP, InShop bool
	// Payments are the PSP's.
	Payments  []psp.Payment
	ChargeErr error

	// Order has no status if there is none, or the adapter reads no orders.
	Order commerce.ShopOrder
	// OrderMissing is true if the shop no longer has an order that was placed.
	OrderMissing bool
	OrderErr     error
	// RecordsRefunds is true if the shop's books are told of refunds.
	RecordsRefunds bool
}

// Inspect reads an attempt's order and charge, and acts on neither. It holds the lease
// meanwhile, since an adapter is never called twice at once for a checkout, and so that
// no refund comes between the reads.
func (e *Engine) Inspect(ctx context.Context, key store.AttemptKey) (Inspection, error) {
	c, err := e.Store.Checkout(ctx, key.CheckoutID)
	if err != nil {
		return Inspection{}, err
	}
	seen, err := e.inspectStored(c, key.Reference)
	if err != nil || seen.Work != "" {
		return seen, err
	}
	r, err := e.lease(ctx, key.CheckoutID)
	if errors.Is(err, ErrBusy) {
		seen.Work = "a request or a job is at work on the checkout"
		return seen, nil
	}
	if err != nil {
		return Inspection{}, err
	}
	defer r.abandon()
	if seen, err = e.inspectStored(r.c, key.Reference); err != nil || seen.Work != "" {
		return seen, err
	}
	seen.Order, seen.OrderMissing, seen.OrderErr = r.peekAtOrder(seen.Attempt)
	seen.Payments, seen.ChargeErr = r.peekAtCharge(seen.Attempt)
	return seen, nil
}

func (e *Engine) inspectStored(c *store.Checkout, reference string) (Inspection, error) {
	a := c.Attempt(reference)
	if a == nil {
		return Inspection{}, store.ErrNotFound
	}
	seen := Inspection{Checkout: c, Attempt: a, AtPSP: atPSP(a), InShop: inShop(a), RecordsRefunds: e.Shop.RefundRecorder != nil}
	seen.Work, seen.Stalled = phaseWork[a.Phase], a.Work.Flagged || (a.Stuck && a.Phase != store.Void)
	if a.Phase == store.Settled && !a.Work.DueAt.IsZero() {
		seen.Work = "the test order is yet to be cancelled"
	}
	for _, refund := range a.Refunds {
		switch {
		case seen.Stalled:
		case refund.Status == store.RefundPending:
			seen.Work, seen.Stalled = fmt.Sprintf("a refund of %s is pending at the PSP", refund.Amount), refund.Schedule.Flagged
		case refund.Unrecorded > 0:
			seen.Work, seen.Stalled = fmt.Sprintf("a refund of %s is yet to be recorded in the shop", refund.Amount), refund.Schedule.Flagged
		}
	}
	return seen, nil
}

var phaseWork = map[store.Phase]string{
	store.Starting:  "the order is being placed and the charge issued",
	store.Open:      "the charge waits for its payment",
	store.Paid:      "the shop is being told of the payment",
	store.Voiding:   "the charge is being removed",
	store.Releasing: "the order is being cancelled",
}

func (r *run) peekAtOrder(a *store.Attempt) (order commerce.ShopOrder, missing bool, err error) {
	switch a.OrderState {
	case store.Absent:
		return order, false, nil
	case store.Requested:
		// Without an order's id, Find may finish or cancel what it finds.
		return order, false, errors.New("it is unknown whether the order was placed; look for its reference in the shop")
	}
	purchase := r.purchase(a)
	purchase.State = &adapters.MemoryState{Data: slices.Clone(a.ShopState)}
	ctx, cancel := context.WithTimeout(r.ctx, r.Config.Timeouts.Shop.Std())
	defer cancel()
	if r.Shop.OrderReader != nil {
		if order, err = r.Shop.OrderReader.Order(ctx, purchase); err == nil {
			return order, false, nil
		}
		// These two are how a shop says that it has no such order.
		if kind := commerce.FailureOf(err).Kind; kind != commerce.Refused && kind != commerce.Misconfigured {
			return commerce.ShopOrder{}, false, err
		}
	}
	if r.Shop.Finder == nil {
		return commerce.ShopOrder{}, false, err
	}
	order, found, err := r.Shop.Finder.Find(ctx, purchase)
	if err != nil || !found {
		return commerce.ShopOrder{}, err == nil, err
	}
	return order, false, nil
}

func (r *run) peekAtCharge(a *store.Attempt) ([]psp.Payment, error) {
	if !atPSP(a) || a.ChargeState == store.Absent {
		return nil, nil
	}
	w, configured := r.wayOf(a)
	if !configured {
		return nil, fmt.Errorf("it belongs to PSP account %s, which is no longer configured", a.Account)
	}
	ctx, cancel := context.WithTimeout(r.ctx, r.Config.Timeouts.PSP.Std())
	defer cancel()
	charge, err := w.provider.Charge(ctx, chargeKey(a))
	if errors.Is(err, psp.ErrNoCharge) && (a.ChargeState == store.Requested || len(a.Payments) > 0) {
		return nil, nil // it was never made, or money that the gateway counts on is not there
	}
	return charge.Payments, err
}

// LeftToRefund is what has neither gone back nor is on its way, of a settled attempt.
func LeftToRefund(a *store.Attempt) commerce.Money {
	return a.Amount - a.Returned - refunded(a, store.RefundPending, store.RefundDone)
}
