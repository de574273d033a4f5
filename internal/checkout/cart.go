package checkout

import (
	"context"
	"errors"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// A cart is stored, leased and priced as a checkout that can have no attempt. Its
// id keeps it from the operations of checkouts, and theirs from it.
const checkoutPrefix = "chk_"

// CreateCart prices a new cart.
func (e *Engine) CreateCart(ctx context.Context, request Request, change commerce.Change) (store.Reply, error) {
	if e.Suspended {
		return store.Reply{}, ErrSuspended
	}
	r := e.create(ctx, request, store.CartPrefix+e.newName(), e.Config.Lifetimes.Cart.Std())
	if err := r.price(r.termsAfter(change)); err != nil {
		return store.Reply{}, err
	}
	r.remark(aboutItems(change.Problems)...)
	return r.answer(request)
}

// aboutItems leaves out what was asked of payment or delivery, which a cart ignores.
func aboutItems(problems []commerce.Problem) []commerce.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p commerce.Problem) bool { return p.Field != commerce.FieldItem })
}

// GetCart reads a cart. It calls nobody and writes nothing. One that is cancelled,
// expired or bought is store.ErrNotFound, as it is to anyone but its owner.
func (e *Engine) GetCart(ctx context.Context, caller Caller, id string) (commerce.Checkout, error) {
	cart, err := e.Store.Checkout(ctx, id)
	if err != nil {
		return commerce.Checkout{}, err
	}
	if !store.IsCart(id) || !caller.owns(cart) {
		return commerce.Checkout{}, store.ErrNotFound
	}
	if _, err := e.refreshCart(ctx, cart); err != nil {
		return commerce.Checkout{}, err
	}
	return e.view(cart)
}

// UpdateCart replaces what a cart holds. Its checkout, if it has one, stays as it
// is until the cart is checked out again.
func (e *Engine) UpdateCart(ctx context.Context, request Request, id string, change commerce.Change) (store.Reply, error) {
	return e.writeCart(ctx, request, id, func(r *run) error {
		if err := r.price(r.termsAfter(change)); err != nil {
			return err
		}
		r.remark(aboutItems(change.Problems)...)
		r.c.Cart.Edited, r.c.ExpiresAt = true, r.Now().Add(r.Config.Lifetimes.Cart.Std())
		return nil
	})
}

// CancelCart ends a cart, and answers with what it held. Its checkout goes on.
func (e *Engine) CancelCart(ctx context.Context, request Request, id string) (store.Reply, error) {
	return e.writeCart(ctx, request, id, func(r *run) error {
		r.c.Canceled, r.c.Terms.Extras.Signals = true, nil
		return nil
	})
}

func (e *Engine) writeCart(ctx context.Context, request Request, id string, operation func(*run) error) (store.Reply, error) {
	if !store.IsCart(id) {
		return store.Reply{}, store.ErrNotFound
	}
	return e.write(ctx, request, id, func(r *run) error {
		if _, err := e.refreshCart(r.ctx, r.c); err != nil {
			return err
		}
		return operation(r)
	})
}

// refreshCart gives a cart what its checkout now holds, unless it has been edited
// since, and returns that checkout or nil. A cart that is gone is store.ErrNotFound.
func (e *Engine) refreshCart(ctx context.Context, cart *store.Checkout) (*store.Checkout, error) {
	if isOver(cart, e.Now()) {
		return nil, store.ErrNotFound
	}
	if cart.Cart.CheckoutID == "" {
		return nil, nil
	}
	c, err := e.Store.Checkout(ctx, cart.Cart.CheckoutID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil // its id was noted, and then the shop failed to price it
	case err != nil || cart.Cart.Edited:
		return c, err
	case c.Order != nil:
		return nil, store.ErrNotFound
	}
	own := cart.Terms
	cart.Terms, cart.Quote, cart.Grants = c.Terms, c.Quote, c.Grants
	cart.Terms.Extras.Customer, cart.Terms.Extras.Signals = own.Extras.Customer, own.Extras.Signals
	// A cart may be read with less than its customer's checkout takes.
	if c.Terms.Extras.Customer.ID != "" {
		cart.Terms.Buyer, cart.Terms.Extras = own.Buyer, own.Extras
	}
	// The option stays, to explain the freight in the total.
	cart.Terms.Delivery = commerce.Delivery{ShippingOption: c.Terms.Delivery.ShippingOption}
	cart.Problems = slices.DeleteFunc(slices.Clone(c.Problems), func(p commerce.Problem) bool {
		return p.Code == commerce.CodeMissing || !slices.Contains([]commerce.Field{commerce.FieldItem, commerce.FieldCoupon, commerce.FieldClaim}, p.Field)
	})
	return c, nil
}
