package woocommerce_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func quoteAddsUp(r *rig) {
	basket := r.basket(r.Coffee, 2, r.Medium, 1, r.Ebook, 1)
	basket.Coupons, basket.ShippingOption = []string{r.Coupon}, r.SEDEX
	r.quote(r.basket(r.Ebook, 1))
	var q commerce.Quote
	r.expect("POST batch", r.callsOf(func() { q = r.quote(basket) }))
	r.expect("R$ 164,69 R$ 16,47 R$ 30,00 R$ 178,22 [PAC 1500 SEDEX 3000] []", q.Subtotal(), q.ItemsDiscount(), q.Shipping, q.Total, optionsOf(q), q.Problems)
	r.expect(fmt.Sprintf("Camiseta Básica %[1]s - M Receitas & Dicas %[1]s R$ 19,99 %s", r.Tag, r.Coupon), q.Items[1].Title, q.Items[2].Title, q.Items[2].UnitPrice, q.Discounts[0].Code)
	r.expect("0", len(r.Orders()))
}

func freightIsNeverAssumed(r *rig) {
	basket := r.basket(r.Coffee, 1)
	for _, option := range []string{"", "flat_rate:999999", "0=x|9=y"} {
		basket.ShippingOption = option
		q := r.quote(basket)
		r.expect("R$ 39,90 [PAC 1500 SEDEX 3000]", q.Total, optionsOf(q))
	}
	basket.Address, basket.ShippingOption = nil, r.PAC
	q := r.quote(basket)
	r.expect("R$ 39,90 true []", q.Total, q.NeedsShipping, optionsOf(q))
	q = r.quote(r.basket(r.Ebook, 1))
	r.expect("R$ 19,99 false []", q.Total, q.NeedsShipping, optionsOf(q))
}

func stateComesFromCEP(r *rig) {
	rates := r.Zone("PR",
		wootest.Rate("flat_rate", object{"title": "Transportadora", "cost": "22.50"}),
		wootest.Rate("free_shipping", object{"title": "Grátis", "requires": "min_amount", "min_amount": "100"}),
		wootest.Rate("local_pickup", object{"title": "Balcão"}))
	basket := r.basket(r.Coffee, 1)
	basket.Address = &commerce.Address{PostalCode: "80010000", Country: "BR"}
	q := r.quote(basket)
	r.expect("[Transportadora 2250 Balcão 0] Retirada pelo comprador false true", optionsOf(q), q.ShippingOptions[1].Description, q.ShippingOptions[0].Pickup, q.ShippingOptions[1].Pickup)
	basket.Items[0].Quantity, basket.ShippingOption = 3, rates[1]
	q = r.quote(basket)
	r.expect("[Transportadora 2250 Grátis 0 Balcão 0] R$ 119,70", optionsOf(q), q.Total)
	basket.Address.PostalCode = "69900001"
	q = r.quote(basket)
	r.expect("true [] R$ 119,70", q.NeedsShipping, optionsOf(q), q.Total)
}

func failedLines(r *rig) {
	gone := r.Product("Esgotado", object{"regular_price": "50", "stock_quantity": 0})
	q := r.quote(r.basket(r.Coffee, 1, gone, 1, r.Shirt, 1, "987654321", 1, "0"+r.Small, 1, r.Medium, 0, r.Ebook, 1))
	r.expect("R$ 74,89 2", q.Total, len(q.Items))
	r.expect(fmt.Sprintf("[item_unavailable item 0%s item_unavailable item %s out_of_stock item %s item_unavailable item %s item_unavailable item 987654321]",
		r.Small, r.Medium, gone, r.Shirt), problemsOf(q.Problems))
	r.expect("true", strings.Contains(q.Problems[3].Message, "variações"))
}

func shortLines(r *rig) {
	few := r.Product("Moedor", object{"regular_price": "10", "stock_quantity": 3})
	single := r.Product("Gravura", object{"regular_price": "100", "sold_individually": true})
	q := r.quote(r.basket(few, 5, single, 2))
	r.expect(fmt.Sprintf("3 1 R$ 145,00 [out_of_stock item %s out_of_stock item %s]", few, single), q.Items[0].Quantity, q.Items[1].Quantity, q.Total, problemsOf(q.Problems))
}

func hiddenProducts(r *rig) {
	variable := func(members object) string {
		members["type"], members["attributes"] = "variable", []object{wootest.Attribute("Cor", "Azul")}
		return r.Variation(r.Product("Segredo", members), "5", object{"name": "Cor", "option": "Azul"})
	}
	ids := []string{
		r.Product("Segredo", object{"regular_price": "5", "catalog_visibility": "hidden", "sku": r.Tag + "-SEGREDO", "stock_quantity": 1}),
		r.Product("Segredo", object{"regular_price": "5", "status": "draft"}),
		r.Product("Segredo", object{"regular_price": "5", "status": "private"}),
		r.Product("Segredo", object{"regular_price": "5", "post_password": "senha"}),
		variable(object{"catalog_visibility": "hidden"}),
		variable(object{"status": "draft"}),
	}
	basket := r.basket(r.Ebook, 1)
	for _, id := range ids {
		basket.Items = append(basket.Items, commerce.Item{ID: id, Quantity: 2})
	}
	q := r.quote(basket)
	r.expect("R$ 19,99 false 6 false", q.Total, q.NeedsShipping, strings.Count(fmt.Sprint(q.Problems), "item_unavailable"), strings.Contains(fmt.Sprint(q), "Segredo"))
	r.expect("[] []", r.search("segredo"), r.lookUp(append(ids, r.Tag+"-SEGREDO")...))
}

func refusedCoupons(r *rig) {
	old := r.NewCoupon("VELHO", object{"date_expires": "2020-01-01"})
	large := r.NewCoupon("GRANDE", object{"minimum_amount": "1000"})
	alone := r.NewCoupon("SOZINHO", object{"individual_use": true, "amount": "20"})
	basket := r.basket(r.Coffee, 1)
	basket.Coupons = []string{r.Coupon, "Expirou", old, large, alone}
	q := r.quote(basket)
	r.expect(fmt.Sprintf("[discount_code_invalid coupon %s discount_code_invalid coupon Expirou discount_code_expired coupon %s discount_code_invalid coupon %s]",
		r.Coupon, old, large), problemsOf(q.Problems))
	r.expect("R$ 46,92 1 "+alone+" false", q.Total, len(q.Discounts), q.Discounts[0].Code, strings.Contains(fmt.Sprint(q.Problems), "&"))

	basket = r.basket(r.Ebook, 1)
	basket.Coupons = []string{r.NewCoupon("NADA", object{"amount": "0"})}
	r.expect("[discount_code_invalid coupon "+basket.Coupons[0]+"]", problemsOf(r.quote(basket).Problems))
}

func refusedCustomer(r *rig) {
	basket := r.basket(r.Coffee, 1)
	for _, c := range [][2]string{{"ana@exemplo", "[invalid email]"}, {"joão@example.com", "[invalid email]"}, {"d'avila+x@example.com", "[]"}} {
		basket.Buyer.Email = c[0]
		q := r.quote(basket)
		r.expect(c[1]+" R$ 54,90", problemsOf(q.Problems), q.Total)
	}
	basket.Buyer.Email, basket.Address.PostalCode = r.Email(), "123"
	q := r.quote(basket)
	r.expect("[address_undeliverable address] R$ 39,90", problemsOf(q.Problems), q.Total)
}

func longBasket(r *rig) {
	var sizes []string
	for size := range 26 {
		sizes = append(sizes, fmt.Sprint(20+size))
	}
	shoe := r.Variation(r.Product("Tênis", object{"type": "variable", "attributes": []object{wootest.Attribute("Tamanho", sizes...)}}), "10")
	basket := r.basket()
	basket.Coupons = []string{r.Coupon}
	for _, size := range sizes {
		basket.Items = append(basket.Items, commerce.Item{ID: shoe + ":Tamanho=" + size, Quantity: 1})
	}
	r.quote(r.basket(r.Ebook, 1))
	r.expect("POST batch, POST batch", r.callsOf(func() { r.expect("R$ 249,00", r.quote(basket).Total) }))
	basket.Items = basket.Items[:20]
	r.expect("POST batch", r.callsOf(func() { r.expect("R$ 195,00", r.quote(basket).Total) }))
}

func taxes(r *rig) {
	for _, c := range []struct {
		inside               bool
		chosen, other, first string
	}{
		{false, "R$ 39,90 R$ 30,00 R$ 26,47 R$ 0,00 R$ 182,20", "R$ 21,37 R$ 0,00 R$ 147,10 [PAC 1500 SEDEX 3000]", "icms state R$ 12,21 true"},
		{true, "R$ 39,90 R$ 35,10 R$ 0,00 R$ 23,37 R$ 160,83", "R$ 0,00 R$ 18,27 R$ 125,73 [PAC 1755 SEDEX 3510]", "icms state R$ 10,44 false"},
	} {
		r.t.Run(fmt.Sprint("inside=", c.inside), func(t *testing.T) {
			r := newRig(t, r.Store)
			r.Tax(c.inside)
			basket := r.basket(r.Coffee, 2, r.Small, 1)
			basket.Coupons, basket.ShippingOption = []string{r.Coupon}, r.SEDEX
			purchase := r.placed(basket)
			q, cart := purchase.Quote, r.Browser().Fill(basket).Cart()
			r.expect(c.chosen, q.Items[0].UnitPrice, q.Shipping, q.Tax, q.IncludedTax, q.Total)
			r.expect(c.first, q.Taxes[0].Type, q.Taxes[0].Authority, q.Taxes[0].Amount, q.Taxes[0].OnTop)
			r.expect(fmt.Sprint(cart.Total, cart.Tax), fmt.Sprint(q.Total, q.Tax+q.IncludedTax))
			r.expect("<nil>", r.shop.Cancel(t.Context(), purchase))
			basket.ShippingOption = ""
			q = r.quote(basket)
			r.expect(c.other, q.Tax, q.IncludedTax, q.Total, optionsOf(q))
		})
	}
}

func feesAndPackages(r *rig) {
	marked := func(name string, fields ...object) string {
		return r.Product(name, object{"regular_price": "100", "meta_data": fields})
	}
	bulky := marked("Vaso", object{"key": wootest.FeeField, "value": "4.50"}, object{"key": wootest.PackageField, "value": "PAC"})
	basket := r.basket(r.Coffee, 1, bulky, 1)
	if cart := r.Browser().Fill(basket).Cart(); cart.Fees == 0 || cart.Packages < 2 {
		r.t.Skip("the shop has no plugin that adds a fee and splits packages")
	}
	q := r.quote(basket)
	r.expect("[{Embalagem & manuseio R$ 4,50}] [PAC + SEDEX 4500 SEDEX 6000] R$ 144,40", q.Fees, optionsOf(q), q.Total)
	for i, total := range []string{"R$ 189,40", "R$ 204,40"} {
		basket.ShippingOption = q.ShippingOptions[i].ID
		purchase := r.placed(basket)
		r.expect(total+" <nil>", purchase.Quote.Total, r.shop.Cancel(r.t.Context(), purchase))
	}
	basket = r.basket(marked("Bule", object{"key": wootest.FeeField, "value": "-5"}), 1)
	q = r.quote(basket)
	r.expect("[{ Desconto da casa R$ 5,00}] [] R$ 110,00", q.Discounts, q.Fees, q.Total)
	r.Tax(false)
	r.expect("R$ 128,70", r.placed(basket).Quote.Total)
}

func otherCurrency(r *rig) {
	r.Set("general/woocommerce_currency", "USD")
	_, err := r.shop.Quote(r.t.Context(), r.basket(r.Ebook, 1), nil)
	r.expectFailure(err, commerce.Misconfigured, `currency is "USD"`)
	_, err = r.shop.Products(r.t.Context(), []string{r.Ebook})
	r.expectFailure(err, commerce.Misconfigured, `currency is "USD"`)
}
