package woocommerce_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func TestAQuoteOfTwentyLinesIsOneRoundTrip(t *testing.T) {
	t.Parallel()
	r := fakeRig(t, wootest.Options{})
	var lines []any
	for i := range 20 {
		lines = append(lines, r.Product(fmt.Sprint("Caneca ", i), object{"regular_price": "10"}), 1)
	}
	coupons := []string{r.Coupon, r.NewCoupon("B", nil), r.NewCoupon("C", nil), r.NewCoupon("D", nil)}
	instead := func(members object, quantity int) func(*commerce.Basket) {
		members["regular_price"] = "10"
		return func(b *commerce.Basket) {
			b.Items[0] = commerce.Item{ID: r.Product("Vaso", members), Quantity: quantity}
		}
	}
	for _, c := range []struct {
		name   string
		change func(*commerce.Basket)
		trips  int
	}{
		{"the first, which learns the nonce", func(*commerce.Basket) {}, 2},
		{"an address and a shipping choice", func(*commerce.Basket) {}, 1},
		{"no buyer and no address", func(b *commerce.Basket) { *b = commerce.Basket{Items: b.Items} }, 1},
		{"no shipping choice", func(b *commerce.Basket) { b.ShippingOption = "" }, 1},
		{"a shipping choice that is gone", func(b *commerce.Basket) { b.ShippingOption = "flat_rate:999999" }, 1},
		{"three coupons", func(b *commerce.Basket) { b.Coupons = coupons[:3] }, 1},
		{"an unknown coupon", func(b *commerce.Basket) { b.Coupons = []string{"NENHUM"} }, 1},
		{"an unknown item", func(b *commerce.Basket) { b.Items[0].ID = "987654321" }, 1},
		{"a sold-out item", instead(object{"stock_quantity": 0}, 1), 1},

		{"four coupons", func(b *commerce.Basket) { b.Coupons = coupons }, 2},
		{"a coupon that displaces another", func(b *commerce.Basket) {
			b.Coupons = []string{r.Coupon, r.NewCoupon("SOZINHO", object{"individual_use": true})}
		}, 2},
		{"a refused e-mail address", func(b *commerce.Basket) { b.Buyer.Email = "ana@exemplo" }, 2},
		{"a refused CEP", func(b *commerce.Basket) { b.Address.PostalCode = "123" }, 2},
		{"a hidden item", instead(object{"catalog_visibility": "hidden"}, 1), 2},
		{"more than the stock", instead(object{"stock_quantity": 3}, 5), 3},
	} {
		basket := r.basket(lines...)
		c.change(&basket)
		if calls := r.callsOf(func() { r.quote(basket) }); calls != strings.Repeat(", POST batch", c.trips)[2:] {
			t.Errorf("%s takes %s; want %d batches", c.name, calls, c.trips)
		}
	}
}
