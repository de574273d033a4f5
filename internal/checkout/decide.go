package checkout

import (
	"context"
	"errors"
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
	for _, a := range r.c.Attempts {
		failing := []*store.Schedule{&a.Work, &a.ChargePoll, &a.OrderPoll}
		// A PSP that needs a pause would take an early repetition for a second refund.
		for _, refund := range a.Refunds {
			if w, _ := e.wayOf(a); w.RefundPause == 0 || refund.Status != store.RefundPending {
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
	ErrTooSoon      = errors.New("the shop may yet place the order; look again after its settling time")
)

// Verdict is what the operator has found in a shop whose adapter cannot look an order up.
type Verdict struct {
	CheckoutID, Reference string
	// ShopOrderID is empty if no order has the reference.
	ShopOrderID string
}

// Decide takes the operator's word in the place of the adapter's. An unpaid order is then
// cancelled, since its total was never seen. A paid one is the sale, or else is placed now.
func (e *Engine) Decide(ctx context.Context, verdict Verdict) error {
	r, err := e.lease(ctx, verdict.CheckoutID)
	if err != nil {
		return err
	}
	r.ctx = context.WithoutCancel(ctx)
	a, order := unfinished(r.c), commerce.ShopOrder{ID: verdict.ShopOrderID, Status: commerce.OrderPaid}
	switch {
	case a == nil || a.Reference != verdict.Reference || !a.Stuck || a.OrderState != store.Requested:
		r.abandon()
		return ErrNotUndecided
	case order.ID != "":
		placed(a, order)
	case e.Now().Before(a.UnsureUntil):
		r.abandon()
		return ErrTooSoon
	default:
		a.OrderState, a.UnsureUntil = store.Absent, time.Time{}
	}
	if a.Stuck = false; isLive(a) {
		r.end(a, orderNotPlaced)
	} else if order.Total = a.Amount; a.Phase == store.Paid && order.ID != "" {
		r.settle(a, order)
	}
	_ = r.drive(a) // it has logged the failure and scheduled the next try
	return r.finish(nil)
}
