package woocommerce_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

var totalPrice = regexp.MustCompile(`"total_price":"(\d+)"`)

// shiftTotal moves a cart's total away from the sum of its parts, and tells where to.
func shiftTotal(by int, total *commerce.Money) fault {
	return rewrite(func(body string) string {
		return totalPrice.ReplaceAllStringFunc(body, func(member string) string {
			sum, _ := strconv.Atoi(totalPrice.FindStringSubmatch(member)[1])
			*total = commerce.Money(sum + by)
			return fmt.Sprintf(`"total_price":"%d"`, sum+by)
		})
	})
}

func TestHoweverTheShopRoundsItsTotalStands(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, tax := range []func(*rig){func(*rig) {}, func(r *rig) { r.Tax(false) }, func(r *rig) { r.Tax(true) }} {
		r := fakeRig(t, wootest.Options{})
		tax(r)
		r.quote(r.basket(r.Ebook, 1))
		for range 40 {
			basket := r.basket()
			for range 1 + random.IntN(3) {
				price := commerce.Money(1 + random.IntN(5000)).Decimal()
				basket.Items = append(basket.Items, commerce.Item{ID: r.Product("Peça", object{"regular_price": price}), Quantity: 1 + random.IntN(7)})
			}
			basket.Coupons = []string{r.Coupon}[:random.IntN(2)]
			var total commerce.Money
			r.once("POST batch", shiftTotal(random.IntN(5)-2, &total))
			q := r.quote(basket)
			r.expect(total.String()+" false", q.Total, strings.Contains(fmt.Sprint(q), "Ajuste"))
		}
	}
}

func TestWhatPluginsDoToACart(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	basket := r.basket(r.Coffee, 1)
	r.quote(basket)
	with := func(strike fault) commerce.Quote {
		r.once("POST batch", strike)
		return r.quote(basket)
	}
	replace := func(pairs ...string) fault { return rewrite(strings.NewReplacer(pairs...).Replace) }

	r.expect("[{ Ajuste da loja R$ 10,00}]", with(shiftTotal(-1000, new(commerce.Money))).Discounts)
	r.expect("[invalid item "+r.Coffee+"]", problemsOf(with(replace(`"quantity":1`, `"quantity":6`)).Problems))
	r.expect("[PAC 1500]", optionsOf(func() commerce.Quote {
		basket.ShippingOption = r.SEDEX
		return with(replace(`"selected":true`, `"selected":false`))
	}()))
	q := with(replace(`"errors":[]`, `"errors":[{"code":"minimum","message":"O m&iacute;nimo &eacute; <b>&#082;&#036;&nbsp;100,00</b>."}]`))
	r.expect("true A loja não aceita este pedido: O mínimo é R$ 100,00.", q.Problems[0].Blocks(), q.Problems[0].Message)
	q = with(replace(`"items":[`, `"items":[{"id":1,"quantity":1,"name":"Brinde","prices":{"price":"0"},`+
		`"totals":{"line_subtotal":"0","line_subtotal_tax":"0","line_total":"0","line_total_tax":"0"}},`))
	r.expect("1 R$ 69,90 []", len(q.Items), q.Total, q.Fees)
	q = with(replace(`"name":"PAC"`, `"name":"PAC","meta_data":[{"key":"_delivery_forecast","value":5}]`))
	r.expect("Prazo em dias úteis: 5", q.ShippingOptions[0].Description)
}

// The shop works an order's taxes out anew, apart from the cart's: for the draft,
// and again when its address is changed.
func TestATaxedOrderCostsWhatItsCartDid(t *testing.T) {
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		store, random := merchant.Seed(), rand.New(rand.NewPCG(3, 4))
		var products []string
		for _, fee := range []string{"", "", "", "-3.33", "1.11"} {
			price := commerce.Money(500 + random.IntN(5000)).Decimal()
			products = append(products, store.Product("Peça", object{"regular_price": price, "meta_data": []object{{"key": wootest.FeeField, "value": fee}}}))
		}
		for _, inside := range []bool{false, true} {
			t.Run(fmt.Sprint("inside=", inside), func(t *testing.T) {
				r := newRig(t, store)
				r.Tax(inside)
				for i := range 10 {
					basket := r.basket()
					for _, j := range random.Perm(len(products))[:3] {
						basket.Items = append(basket.Items, commerce.Item{ID: products[j], Quantity: 1 + random.IntN(7)})
					}
					basket.Coupons = []string{r.Coupon}[:i%2]
					purchase := r.purchase(basket)
					order, err := r.shop.Place(t.Context(), purchase)
					r.expect(purchase.Quote.Total.String()+" <nil>", order.Total, err)
				}
			})
		}
	})
}

func TestAQuoteIsForPickupOnlyIfEveryPackageIs(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.Zone("PR", wootest.Rate("local_pickup", object{"title": "Balcão"}), wootest.Rate("flat_rate", object{"title": "PAC", "cost": "10"}))
	bulky := r.Product("Vaso", object{"regular_price": "100", "meta_data": []object{{"key": wootest.PackageField, "value": "Balcão"}}})
	basket := r.basket(r.Coffee, 1, bulky, 1)
	basket.Address = &commerce.Address{PostalCode: "80010000", Country: "BR"}
	option := r.quote(basket).ShippingOptions[0]
	r.expect("Balcão + PAC false", option.Title, option.Pickup)
}
