package checkout

import (
	"context"
	"errors"
	"net/url"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Why a link leads to no cart. Opening one would invite a second purchase.
var (
	ErrPaymentOpen = errors.New("the checkout has an order or a charge under way")
	ErrPaid        = errors.New("the checkout has been paid")
)

func isHandedOver(c *store.Checkout) bool { return c.HandOver.Reference != "" }

// HandOver leaves a checkout to the shop's own pages, for good, and opens its basket
// there. The URL is empty if it is too late for that, and the Visit then shows why.
func (e *Engine) HandOver(ctx context.Context, link, stamp string) (opened adapters.HandOver, visit Visit, err error) {
	visit, err = e.writeAsBuyer(ctx, link, stamp, func(r *run) (err error) {
		opened, err = r.handOver()
		return err
	})
	if err != nil {
		return adapters.HandOver{}, visit, err
	}
	return opened, visit, nil
}

func (r *run) handOver() (opened adapters.HandOver, err error) {
	state := &r.c.HandOver
	if isHandedOver(r.c) {
		r.pollHandOver()
	}
	if r.closed() || state.OrderLabel != "" {
		return opened, nil
	}
	// The charge goes first, and the order with it: that may hold the last unit.
	if open, err := r.clearTheWay(); err != nil || !open {
		return opened, err
	}
	reference := state.Reference
	if reference == "" {
		reference = r.NewID()
	}
	if opened, err = r.openCart(reference); err != nil {
		return opened, err
	}
	if r.closed() { // it expired during the call, and the agent may have seen that
		return adapters.HandOver{}, nil
	}
	if opened.State != nil {
		state.Carts = append(state.Carts[max(len(state.Carts)+1-mostCarts, 0):], opened.State)
	}
	state.Reference, state.At = reference, r.Now()
	r.c.Mandate.Reference = "" // what the buyer orders in the shop is no mandate's doing
	if r.Shop.HandOverFinder != nil && r.Shop.CartOpener != nil {
		r.c.ExpiresAt = latest(r.c.ExpiresAt, state.At.Add(handOverAwaited))
		r.scheduleHandOverPoll()
	}
	return opened, nil
}

// OpenCart opens, in the shop, the cart that has the link. It writes nothing. One
// that is unknown or over is store.ErrNotFound.
func (e *Engine) OpenCart(ctx context.Context, link string) (opened adapters.HandOver, err error) {
	cart, err := e.Store.CheckoutOfLink(ctx, link)
	if err != nil {
		return opened, err
	}
	if !store.IsCart(cart.ID) {
		return opened, store.ErrNotFound
	}
	sale, err := e.refreshCart(ctx, cart)
	switch {
	case err != nil:
		return opened, err
	case sale != nil && isPaid(sale) && !cart.Cart.Edited:
		return opened, ErrPaid
	case sale != nil && unfinished(sale) != nil && !isPaid(sale) && unfinished(sale).Phase != store.Releasing:
		return opened, ErrPaymentOpen
	}
	// A cart's link is made to be shared.
	cart.Terms.Buyer = commerce.Buyer{}
	return (&run{Engine: e, ctx: ctx, c: cart}).openCart("")
}

func (r *run) openCart(reference string) (opened adapters.HandOver, err error) {
	basket := r.basketHandedOver(reference)
	if r.Shop.CartOpener == nil || len(basket.Items) == 0 {
		return adapters.HandOver{URL: r.Config.ContinueURL}, nil
	}
	err = r.call(TheShop, string(adapters.OpHandOver), func(ctx context.Context) (err error) {
		if opened, err = r.Shop.CartOpener.OpenCart(ctx, basket); err != nil {
			return err
		}
		if !isWebAddress(opened.URL) {
			return commerce.Fail(commerce.Misconfigured, errors.New("the adapter's URL is not an absolute web address"))
		}
		return nil
	})
	if failedAs(err, commerce.Refused) {
		return adapters.HandOver{URL: r.Config.ContinueURL}, nil
	}
	return opened, err
}

func (r *run) basketHandedOver(reference string) commerce.Basket {
	basket, _ := basketOf(r.c.Terms)
	basket, _ = r.withoutReserved(basket)
	// Whoever follows the link is not the customer, and has proved no claim.
	basket.Extras, basket.HandOver = commerce.Extras{Attribution: basket.Extras.Attribution}, reference
	return basket
}

func isWebAddress(address string) bool {
	target, err := url.Parse(address)
	return err == nil && target.Host != "" && (target.Scheme == "http" || target.Scheme == "https")
}
