package adaptertest

import (
	"context"
	"net/url"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

func checkHandOver(t *trial) {
	t.SkipUnless(t.shop.CartOpener != nil, "the adapter opens no carts")
	orders, stock := t.orders(), t.stock()
	full := t.addressed(basketOf(t.Item, 2), *t.Address)
	full.Items = append(full.Items, commerce.Item{ID: unknownIDs[0], Quantity: 1})
	full.Coupons = given(t.Coupon)
	// Both are opened before either is read, to show a cart that they share.
	handOvers := []adapters.HandOver{t.openCart(basketOf(t.Item, 1)), t.openCart(full)}
	for i, handOver := range handOvers {
		if t.Cart == nil {
			break
		}
		got, err := t.Cart(handOver)
		t.Must("following the hand-over", err)
		if want := basketOf(t.Item, i+1).Items; !sameItems(got, want) {
			t.Complain("the cart holds %v, want %v", got, want)
		}
	}
	orders.expect(0, "a hand-over")
	stock.expect(0, "a hand-over")
}

func (t *trial) openCart(basket commerce.Basket) (handOver adapters.HandOver) {
	t.Helper()
	t.Must("opening a cart", t.call(func(ctx context.Context) (err error) {
		handOver, err = t.shop.CartOpener.OpenCart(ctx, basket)
		return err
	}))
	if address, err := url.Parse(handOver.URL); err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		t.Complain("the hand-over's URL is no absolute http or https address")
	}
	t.HoldsNone("the hand-over's URL", handOver.URL, "a secret", t.Secrets)
	for _, cookie := range handOver.Cookies {
		if err := cookie.Valid(); err != nil {
			t.Complain("the hand-over's cookie cannot be set: %v", err)
		}
		t.HoldsNone("a hand-over's cookie", cookie.Value, "a secret", t.Secrets)
	}
	return handOver
}
