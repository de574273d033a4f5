package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Retry tries now whatever has been failing on a checkout, for an operator who has mended
// the cause.
func (e *Engine) Retry(ctx context.Context, checkoutID string) error {
	r, err := e.lease(ctx, checkoutID)
	if err != nil {
		return err
	}
	r.ctx = context.WithoutCancel(ctx)
	r.note(store.Entry{Event: store.OperatorActed, Status: "retried"})
	for _, a := range r.c.Attempts {
		failing := []*store.Schedule{&a.ChargePoll, &a.OrderPoll}
		// An open attempt's work is its expiry.
		if a.Phase != store.Open {
			failing = append(failing, &a.Work)
		}
		// A PSP that needs a pause would take an early repetition for a second refund.
		for _, refund := range a.Refunds {
			if w, configured := e.wayOf(a); (configured && w.RefundPause == 0) || refund.Status != store.RefundPending {
				failing = append(failing, &refund.Schedule)
			}
		}
		for _, schedule := range failing {
			if schedule.Failures > 0 && !schedule.DueAt.IsZero() {
				schedule.DueAt = e.Now()
			}
		}
	}
	r.doWhatIsDue()
	return r.finish(nil)
}

// Why a Verdict is not taken.
var (
	ErrNotUndecided = errors.New("the gateway has no doubt whether this order was placed")
	ErrCanFind      = errors.New("the adapter can look the order up now, so retry instead")
	ErrTooSoon      = errors.New("the shop may yet place the order; look again after its settling time")
	// ErrOtherOrder is wrapped by an error that says why the order is not taken for the attempt's.
	ErrOtherOrder = errors.New("nothing was decided")
)

// Verdict is what the operator has found in a shop whose adapter cannot look an order up.
type Verdict struct {
	CheckoutID, Reference string
	// ShopOrderID is empty if no order has the reference.
	ShopOrderID string
}

// Decide takes the operator's word in the place of the adapter's. An unpaid order is then
// cancelled, since its buyer was never charged. A paid one is the sale, or else is placed now.
func (e *Engine) Decide(ctx context.Context, verdict Verdict) error {
	r, err := e.lease(ctx, verdict.CheckoutID)
	if err != nil {
		return err
	}
	r.ctx = context.WithoutCancel(ctx)
	a := r.c.Attempt(verdict.Reference)
	order, err := r.weigh(a, verdict.ShopOrderID)
	if err != nil {
		r.abandon()
		return err
	}
	r.note(store.Entry{Event: store.OperatorActed, Status: "decided", Subject: a.Reference, Detail: cmp.Or(order.ID, "no order")})
	if a.Stuck, a.OrderState, a.UnsureUntil = false, store.Absent, (time.Time{}); order.ID != "" {
		placed(a, order)
	}
	switch {
	case isLive(a):
		r.end(a, orderNotPlaced)
	case a.Phase == store.Void: // its checkout ended while the doubt lasted
		if r.resolve(a.Reference, kindOrderLeft); order.ID != "" {
			r.enter(a, store.Releasing)
		}
	case a.Phase != store.Paid || order.ID == "":
	// Either must move it on from Paid, whose step would place the order again.
	case order.Status.Undone():
		r.giveBack(a, "the shop cancelled the order")
	default:
		r.settle(a, order)
	}
	_ = r.drive(a) // it has logged the failure and scheduled the next try
	return r.finish(nil)
}

// weigh returns the order that a verdict names, if the verdict can be taken. A slip of the
// hand would cancel a stranger's order, or give it this buyer's payment.
func (r *run) weigh(a *store.Attempt, shopOrderID string) (none commerce.ShopOrder, _ error) {
	switch {
	case !IsUndecided(a):
		return none, ErrNotUndecided
	case r.Shop.Finder != nil && a.Phase != store.Void:
		return none, ErrCanFind
	case shopOrderID == "" && r.Now().Before(a.UnsureUntil):
		return none, ErrTooSoon
	case shopOrderID == "":
		return none, nil
	}
	others, err := r.Store.AttemptsNamed(r.ctx, shopOrderID)
	if err != nil {
		return none, err
	}
	for _, other := range others {
		if other.Attempt.ShopOrderID == shopOrderID {
			return none, fmt.Errorf("%w: order %s is that of reference %s", ErrOtherOrder, shopOrderID, other.Attempt.Reference)
		}
		if other.Attempt.Reference == shopOrderID || other.Checkout.ID == shopOrderID {
			return none, fmt.Errorf("%w: %s is an id of the gateway's; give the shop's id of the order", ErrOtherOrder, shopOrderID)
		}
	}
	if !r.canReadOrders() {
		return commerce.ShopOrder{ID: shopOrderID, Status: commerce.OrderPaid, Total: a.Amount}, nil
	}
	supposed := *a
	placed(&supposed, commerce.ShopOrder{ID: shopOrderID})
	order, missing, err := r.peekAtOrder(&supposed)
	switch {
	case err != nil:
		return none, fmt.Errorf("%w: order %s could not be read: %w", ErrOtherOrder, shopOrderID, err)
	case missing:
		return none, fmt.Errorf("%w: the shop has no order %s with this reference", ErrOtherOrder, shopOrderID)
	case order.ID != "" && order.ID != shopOrderID:
		return none, fmt.Errorf("%w: asked for order %s, the shop answers with order %s", ErrOtherOrder, shopOrderID, order.ID)
	case order.Total != a.Amount && !order.Status.Undone():
		return none, fmt.Errorf("%w: order %s is of %s and this purchase of %s; if it does have the reference, cancel it in the shop and decide again",
			ErrOtherOrder, shopOrderID, order.Total, a.Amount)
	}
	order.ID = shopOrderID
	return order, nil
}
