package checkout

import (
	"cmp"
	"context"
	"errors"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func (r *run) canReadOrders() bool { return r.Shop.OrderReader != nil || r.Shop.Finder != nil }

// readOrder reads a placed order. Where the adapter cannot, the order's status
// is empty.
func (r *run) readOrder(a *store.Attempt) (order commerce.ShopOrder, err error) {
	if r.Shop.OrderReader != nil {
		err = r.call(TheShop, string(adapters.OpOrder), func(ctx context.Context) (err error) {
			order, err = r.Shop.OrderReader.Order(ctx, r.purchase(a))
			return err
		})
		// These two are how a shop says that it has no such order.
		if !failedAs(err, commerce.Refused) && !failedAs(err, commerce.Misconfigured) {
			return order, err
		}
		err = ofRead(adapters.OpOrder, err)
	}
	if r.Shop.Finder == nil {
		return order, err
	}
	conclusive := r.absenceProvesDeletion(a)
	order, found, findErr := r.find(a)
	switch {
	case findErr != nil || found:
		return order, cmp.Or(err, findErr)
	case !conclusive:
		return order, shopFailure(adapters.OpFind, commerce.NothingHappened, errors.New("the shop no longer has order "+a.ShopOrderID))
	case a.Phase == store.Paid:
		r.raise(a.Reference, kindOrderMissing, "Order "+a.ShopOrderID+" is no longer in the shop, so its payment is being refunded. If it is there after all, cancel it.")
	}
	return commerce.ShopOrder{Status: commerce.OrderCanceled}, nil
}

// absenceProvesDeletion is false while the shop's search may lag behind a new
// order, and for one that the shop may have as paid, which it could have archived.
func (r *run) absenceProvesDeletion(a *store.Attempt) bool {
	if a.Phase == store.Settled || (a.Phase == store.Paid && !a.UnsureUntil.IsZero()) {
		return false
	}
	since := a.StartedAt
	if !a.PlaceFirst {
		since = a.QuietSince // it was placed once paid, which can be much later
	}
	return r.Now().Sub(since) > r.Config.Timeouts.Shop.Std()+r.Shop.SettlingTime
}

func (r *run) find(a *store.Attempt) (order commerce.ShopOrder, found bool, err error) {
	err = r.call(TheShop, string(adapters.OpFind), func(ctx context.Context) (err error) {
		order, found, err = r.Shop.Finder.Find(ctx, r.purchase(a))
		return err
	})
	return order, found, ofRead(adapters.OpFind, err)
}

// ofRead is the error of a call that only reads. Its refusal says nothing of the
// order, and must not pass for the refusal of a call with an effect.
func ofRead(operation adapters.Operation, err error) error {
	if failedAs(err, commerce.Refused) {
		return shopFailure(operation, commerce.NothingHappened, commerce.FailureOf(err))
	}
	return err
}
