package checkout

import (
	"context"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// CreateFromCart gives a cart its one open checkout. It holds the cart's lease
// throughout, so that requests which race get the same checkout.
func (e *Engine) CreateFromCart(ctx context.Context, request Request, cartID string, change commerce.Change) (store.Reply, error) {
	if !store.IsCart(cartID) {
		return store.Reply{}, store.ErrNotFound
	}
	cart, err := e.leaseOwn(ctx, request.Caller, cartID)
	if err != nil {
		return store.Reply{}, err
	}
	defer cart.abandon()
	if reply, err := e.Replay(cart.ctx, request.Claim); reply != nil || err != nil {
		return orZero(reply), err
	}
	// Going on without the customer's token is one thing, and buying anew another.
	customer := &cart.c.Terms.Extras.Customer
	if customer.ID != "" && request.Caller.Customer.ID == "" {
		return store.Reply{}, store.ErrNotFound
	}
	*customer = request.Caller.Customer
	c, err := e.refreshCart(cart.ctx, cart.c)
	if err != nil {
		return store.Reply{}, err
	}
	edited := cart.c.Cart.Edited
	switch {
	case c == nil || isOver(c, e.Now()) || (edited && (isPaid(c) || isHandedOver(c))):
		terms := termsFromCart(cart.c.Terms, change)
		cart.c.Terms.Extras.Signals = nil // they go with the sale
		// The cart names its checkout first: a second one could otherwise follow a crash.
		cart.c.Cart = store.Cart{CheckoutID: checkoutPrefix + e.newName()}
		if err := cart.save(); err != nil {
			return store.Reply{}, err
		}
		return e.createCheckout(ctx, request, cart.c.Cart.CheckoutID, terms, change)
	case !request.Caller.owns(c):
		return store.Reply{}, store.ErrNotFound
	case !edited:
		return e.writeCheckout(ctx, request, c.ID, func(r *run) error {
			r.c.Notices = r.earlierNotices
			return nil
		})
	}
	held := cart.c.Terms
	reply, err := e.Update(ctx, request, c.ID, commerce.Change{Lines: &held.Lines, Coupons: &held.Coupons, Buyer: &held.Buyer, MergeBuyer: true, Extras: held.Extras, KeepExtras: true})
	// The update may have been refused, as when the Pix turned out to be paid.
	if after, loadErr := e.Store.Checkout(cart.ctx, c.ID); err == nil && loadErr == nil &&
		slices.Equal(commerce.ItemsOf(after.Terms.Lines), commerce.ItemsOf(held.Lines)) {
		cart.c.Cart.Edited, cart.c.Terms.Extras.Signals = false, nil
		if err := cart.save(); err != nil {
			e.Logger.WarnContext(ctx, "a cart will not follow its checkout", "cart", cartID, "error", err)
		}
	}
	return reply, err
}

// termsFromCart takes from the request only what the cart does not say.
func termsFromCart(cart commerce.Terms, change commerce.Change) commerce.Terms {
	change.Lines = nil
	terms := apply(commerce.Terms{}, change)
	sent := terms.Coupons
	terms.Lines, terms.Buyer, terms.Coupons = cart.Lines, mergeBuyers(cart.Buyer, terms.Buyer), slices.Clone(cart.Coupons)
	terms.Extras = applyExtras(terms.Extras, cart.Extras, false)
	for _, code := range sent {
		if !hasCoupon(cart.Coupons, code) {
			terms.Coupons = append(terms.Coupons, code)
		}
	}
	return terms
}
