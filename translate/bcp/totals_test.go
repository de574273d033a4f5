package bcp

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

// anySale draws terms, which may name an item twice, and a quote that a shop may
// give for them, which may fall short.
func anySale(t *rapid.T) commerce.Checkout {
	upTo := func(most commerce.Money, name string) commerce.Money {
		return commerce.Money(rapid.Int64Range(0, int64(most)).Draw(t, name))
	}
	c := readyCheckout()
	c.Terms.Lines = nil
	for i := range rapid.IntRange(0, 5).Draw(t, "lines") {
		c.Terms.Lines = append(c.Terms.Lines, commerce.Line{
			ID: fmt.Sprint("li_", i), ItemID: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "item"), Quantity: rapid.IntRange(1, 7).Draw(t, "quantity"),
		})
	}
	basket := commerce.Basket{Items: commerce.ItemsOf(c.Terms.Lines), ShippingOption: "pac"}
	q := commerce.Quote{NeedsShipping: true, Shipping: upTo(5000, "shipping"), Tax: upTo(500, "tax"), Fees: []commerce.Fee{{Amount: upTo(500, "fee")}}}
	q.ShippingOptions = []commerce.ShippingOption{{ID: "pac", Price: q.Shipping}}
	for _, item := range basket.Items {
		if quantity := item.Quantity - rapid.IntRange(0, item.Quantity).Draw(t, "short by"); quantity > 0 {
			subtotal := upTo(1e12, "subtotal")
			q.Items = append(q.Items, commerce.QuotedItem{ID: item.ID, Quantity: quantity, Subtotal: subtotal, Discount: upTo(subtotal, "discount")})
		}
	}
	off := q.ItemsDiscount() + upTo(q.Shipping, "off the order")
	automatic := upTo(off, "automatic")
	q.Discounts = []commerce.Discount{{Amount: automatic}, {Code: "DEZ", Amount: off - automatic}}
	q.Total = q.Subtotal() - off + q.Shipping + q.Tax + q.Fees[0].Amount
	check(t, q.Check(basket))
	c.Quote = q
	return c
}

// amounts adds up, by type, all the entries in lists of any depth.
func amounts(value any) map[any]float64 {
	sums := map[any]float64{}
	switch value := value.(type) {
	case map[string]any:
		sums[value["type"]] = value["amount"].(float64)
	case []any:
		for _, element := range value {
			for kind, amount := range amounts(element) {
				sums[kind] += amount
			}
		}
	}
	return sums
}

func TestEverySumThatAPlatformMayCheck(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := anySale(t)
		d := showCheckout(t, c, allBut())
		totals, lines := amounts(at(d.tree, "totals")), amounts(at(d.tree, "line_items/*/totals"))
		equal(t, totals["total"], float64(c.Quote.Total))
		equal(t, totals["subtotal"]+totals["items_discount"]+totals["discount"]+totals["fulfillment"]+totals["tax"]+totals["fee"], totals["total"])
		equal(t, lines["subtotal"], totals["subtotal"])
		equal(t, lines["items_discount"], totals["items_discount"])
		equal(t, lines["total"], lines["subtotal"]+lines["items_discount"])

		applied := at(d.tree, "discounts/applied")
		equal(t, amounts(applied)[nil]+totals["items_discount"]+totals["discount"], 0)
		for _, discount := range applied.([]any) {
			if allocations, listed := at(discount, "allocations").([]any); listed {
				equal(t, amounts(allocations), amounts(discount))
			}
		}
		order := showOrder(t, commerce.Order{Terms: c.Terms, Quote: c.Quote}, allBut())
		equal(t, at(order.tree, "totals"), at(d.tree, "totals"))
	})
}

func TestFreeShippingIsShownAndOtherZerosAreNot(t *testing.T) {
	c := readyCheckout()
	c.Quote.Shipping, c.Quote.Fees, c.Quote.Total = 0, []commerce.Fee{{Title: "Nada"}, {Title: "Embrulho", Amount: 300}}, 9300
	showCheckout(t, c, allBut()).has("totals", `[
		{"type": "subtotal", "display_text": "Subtotal", "amount": 10000},
		{"type": "items_discount", "display_text": "Desconto nos itens", "amount": -1000},
		{"type": "fulfillment", "display_text": "Frete", "amount": 0},
		{"type": "fee", "display_text": "Embrulho", "amount": 300},
		{"type": "total", "display_text": "Total", "amount": 9300}]`)
}
