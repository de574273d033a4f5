package mapping_test

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/magento2"
)

func TestMagentoQuotes(t *testing.T) {
	m, _ := startMagento(t)
	basket := shippedBy("correios_sedex_10", units(1, magentoShirt), units(3, "ebook"))
	basket.Coupons = []string{"dez"}
	const media = "https://loja.example.com.br/media/"
	equal(t, "quote", m.quote(basket), commerce.Quote{
		Items: []commerce.QuotedItem{
			{ID: magentoShirt, Title: "Camiseta M", ImageURL: media + "camiseta-de-algodao.jpg", Quantity: 1, UnitPrice: 6490, Subtotal: 6490},
			{ID: "ebook", Title: "Livro de Receitas", ImageURL: media + "livro-de-receitas.jpg", Quantity: 3, UnitPrice: 1999, Subtotal: 5997, Digital: true},
		},
		Discounts:     []commerce.Discount{{Code: "dez", Title: "Desconto (DEZ)", Amount: 1249}},
		NeedsShipping: true,
		ShippingOptions: []commerce.ShippingOption{
			{ID: magentoPAC, Title: "Correios - PAC - em média 6 dias úteis", Carrier: "Correios", Price: 1500},
			{ID: "correios_sedex_10", Title: "Correios - SEDEX 10", Carrier: "Correios", Price: 3000},
		},
		Shipping: 3000, Total: 14238,
	})
}

func TestMagentoExplainsWhatItLeavesOut(t *testing.T) {
	for _, portuguese := range []bool{false, true} {
		m, shop := startMagento(t)
		shop.With(func(s *magento2.Store) { s.Portuguese = portuguese })
		quote := m.quote(commerce.Basket{Items: []commerce.Item{
			units(1, magentoCoffee), units(2, magentoVase), units(1, "camiseta::camiseta-g"), units(3, "limitado"),
			units(1, "camiseta"), units(1, "CAFE-500G"), units(1, "camiseta::brinde"),
		}})
		equal(t, "total", quote.Total, 3990)
		equal(t, "problems", summaries(quote.Problems), []string{
			"out_of_stock item " + magentoVase, "out_of_stock item camiseta::camiseta-g", "invalid item limitado",
			"item_unavailable item camiseta", "item_unavailable item CAFE-500G", "item_unavailable item camiseta::brinde",
		})
	}
}

func TestMagentoTakesOneCoupon(t *testing.T) {
	m, _ := startMagento(t)
	for _, c := range []struct {
		coupons, problems []string
		total             commerce.Money
	}{
		{[]string{"DEZ", "TUDO"}, []string{"discount_code_invalid coupon TUDO warning"}, 8682},
		{[]string{"Frete SP"}, nil, 7980},
		{[]string{"../order"}, []string{"discount_code_invalid coupon ../order warning"}, 9480},
		{[]string{".."}, []string{"discount_code_invalid coupon .. warning"}, 9480},
	} {
		basket := magentoBasket()
		basket.Coupons = c.coupons
		quote := m.hold(basket).Quote
		equal(t, "total with "+c.coupons[0], quote.Total, c.total)
		equal(t, "problems", summaries(quote.Problems), c.problems)
	}
}

func TestMagentoTotalsAreThoseOfTheOrder(t *testing.T) {
	m, shop := startMagento(t)
	basket := magentoBasket()
	basket.Coupons = []string{"DEZ"}

	shop.With(func(s *magento2.Store) { s.TaxPercent = 18 })
	quote := m.hold(basket).Quote
	equal(t, "subtotal, discount, tax inside and total", []commerce.Money{quote.Subtotal(), quote.OrderDiscount(), quote.IncludedTax, quote.Total},
		[]commerce.Money{9416, 941, 1293, 9975})

	shop.With(func(s *magento2.Store) { s.TaxPercent, s.Fee = 0, 250 })
	equal(t, "a module's fee", m.hold(basket).Quote.Fees, []commerce.Fee{{Title: "Ajuste da loja", Amount: 250}})

	shop.With(func(s *magento2.Store) { s.Fee = -250 })
	equal(t, "a module's discount", m.hold(basket).Quote.Discounts,
		[]commerce.Discount{{Code: "DEZ", Title: "Desconto (DEZ)", Amount: 798}, {Title: "Ajuste da loja", Amount: 250}})
}

func TestMagentoIsSentNoTemplate(t *testing.T) {
	m, shop := startMagento(t)
	named, addressed := magentoBasket(), magentoBasket()
	named.Buyer.FirstName, addressed.Address.Line2 = "{{var nome}}", "{{var bairro}}"
	for field, basket := range map[string]commerce.Basket{"name": named, "address": addressed} {
		purchase := m.agree(basket)
		equal(t, "problems", summaries(purchase.Quote.Problems), []string{"invalid " + field})
		failsAs(t, m.placing(purchase), commerce.Refused, "invalid")
	}
	equal(t, "orders", len(shop.Orders()), 0)
}
