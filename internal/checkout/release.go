package checkout

import (
	"errors"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// release cancels the order of an attempt that will not be paid.
func (r *run) release(a *store.Attempt) error {
	if a.OrderState == store.Requested {
		_, err := r.lookUp(a)
		switch {
		case a.Stuck && isOver(r.c, r.Now()):
			// No second order can follow now, so the attempt gives up its share of the budgets.
			r.raise(a.Reference, kindOrderLeft, "An unpaid order with this reference may have been placed, and the adapter cannot find orders. If it is in the shop, cancel it.")
		case err != nil && !errors.Is(err, errNeverPlaced):
			return err
		}
	}
	if a.OrderState == store.Exists {
		if err := r.cancelOrder(a); err != nil {
			return err
		}
	}
	r.enter(a, store.Void)
	return nil
}

func (r *run) cancelOrder(a *store.Attempt) error {
	left := "Order " + a.ShopOrderID + " has no payment through the gateway and "
	if r.Shop.Canceler == nil {
		r.raise(a.Reference, kindOrderLeft, left+"the adapter cannot cancel it. Cancel it in the shop.")
		return nil
	}
	order, err := r.moveOrder(a, adapters.OpCancel, commerce.OrderCanceled, r.Shop.Canceler.Cancel)
	switch {
	case failedAs(err, commerce.Refused):
		r.raise(a.Reference, kindOrderLeft, left+"the shop refuses to cancel it: "+err.Error())
	case err != nil:
		return err
	case order.Status.Paid():
		r.raise(a.Reference, kindOrderLeft, left+"the shop shows it as paid. Check it before it ships.")
	}
	return nil
}
