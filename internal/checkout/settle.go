package checkout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// errReturned stops a payment on its way to the shop.
var errReturned = errors.New("the payment has gone back at the PSP")

// deliver gets the shop to take a payment. If it will not, the money goes back:
// an order that the shop has cancelled is not revived.
func (r *run) deliver(a *store.Attempt) error {
	// While the shop was failing, the merchant may have returned the money.
	if a.Work.Failures > 0 && a.ChargeState == store.Exists {
		r.pollCharge(a)
	}
	// The payment is stored before the shop is even read, so that the agent
	// cannot be shown the charge again while the shop is slow.
	if err := r.save(); err != nil {
		return err
	}
	order, err := r.takePayment(a)
	switch {
	case failedAs(err, commerce.Refused) && errors.Is(err, errReturned):
		r.giveBack(a, "the rest was returned at the PSP")
	case failedAs(err, commerce.Refused):
		r.giveBack(a, "the shop refused the order")
	case err != nil:
		return err
	case order.Status.Undone():
		r.giveBack(a, "the shop cancelled the order")
	case !a.PlaceFirst && order.Total != a.Amount && !order.Status.Sent():
		r.giveBack(a, "the shop placed the order at another total")
	default:
		r.settle(a, order)
	}
	return nil
}

func (r *run) takePayment(a *store.Attempt) (commerce.ShopOrder, error) {
	if !a.PlaceFirst {
		if a.Returned > 0 && a.OrderState == store.Absent {
			return commerce.ShopOrder{}, shopFailure(adapters.OpPlace, commerce.Refused, errReturned)
		}
		return r.place(a)
	}
	// The shop knows already, or could not cancel a test order once it did.
	if inShop(a) || (a.Test && !r.Shop.CancelsPaid) {
		a.UnsureUntil = time.Time{}
		return r.readOrder(a)
	}
	if r.Shop.PaymentMarker == nil {
		return commerce.ShopOrder{}, lacks(adapters.OpMarkPaid)
	}
	told := !a.UnsureUntil.IsZero()
	order, err := r.moveOrder(a, adapters.OpMarkPaid, commerce.OrderPaid, func(ctx context.Context, purchase adapters.Purchase) error {
		// An adapter that cannot read orders cannot tell whether an earlier call worked.
		if a.Returned > 0 && (!told || r.canReadOrders()) {
			return commerce.Fail(commerce.Refused, errReturned)
		}
		told = true
		return r.Shop.PaymentMarker.MarkPaid(ctx, purchase)
	})
	if err == nil && !told && order.Status.Paid() && a.Amount > 0 {
		r.raise(a.Reference, kindPaidElsewhere, fmt.Sprintf(
			"Order %s was already paid in the shop when its payment of %s (%s) came. If the buyer paid twice, refund one payment.", a.ShopOrderID, a.Amount, a.PaymentID))
	}
	return order, err
}

func (r *run) giveBack(a *store.Attempt, reason string) {
	r.refund(a, a.PaymentID, a.Amount-a.Returned, reason)
	r.c.Notices = []commerce.Problem{paymentReturned}
	if a.Amount == 0 {
		r.c.Notices = []commerce.Problem{orderCanceled}
	}
	r.enter(a, store.Releasing)
}

// settle completes the checkout. Only now does the platform see an order.
func (r *run) settle(a *store.Attempt, order commerce.ShopOrder) {
	if order.ID != "" && order.Total != a.Amount {
		r.raise(a.Reference, kindTotalEdited, fmt.Sprintf(
			"Order %s was changed in the shop to %s, and the buyer paid the agreed %s.", a.ShopOrderID, order.Total, a.Amount))
	}
	if !a.PlaceFirst && order.Status == commerce.OrderHeld {
		r.raise(a.Reference, kindOrderUnpaid, "Order "+order.ID+" was placed with its payment, and the shop shows it unpaid. Mark it paid there.")
	}
	if a.Returned > 0 {
		r.raiseReturn(a)
	}
	r.c.Terms.Extras.Signals = nil // they may be kept only for as long as the sale needs them
	r.c.Order = &store.Order{ID: "ord_" + r.NewID(), Label: a.ShopOrderLabel, URL: a.ShopOrderURL}
	r.enter(a, store.Settled)
	if a.Test && r.Sandbox != nil {
		a.Work.DueAt = r.Now().Add(r.Sandbox.Keep.Std())
	} else if a.Test {
		a.Work.DueAt = r.Now()
	}
	r.announce()
	returned := a.Returned
	a.Returned = 0
	r.countReturned(a, returned, false)
	r.follow(a, order)
	r.Logger.InfoContext(r.ctx, "order paid", "checkout", r.c.ID, "reference", a.Reference, "shop_order", a.ShopOrderID, "amount", int64(a.Amount))
}
