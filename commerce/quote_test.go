package commerce_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

type (
	quote  = commerce.Quote
	basket = commerce.Basket
)

func sale() (quote, basket) {
	return quote{
		Items: []commerce.QuotedItem{
			{ID: "cafe", Quantity: 2, UnitPrice: 4000, Subtotal: 8000, Discount: 800},
			{ID: "ebook", Quantity: 1, UnitPrice: 2000, Subtotal: 2000},
		},
		Discounts:       []commerce.Discount{{Code: "DEZ", Amount: 800}, {Title: "Frete", Amount: 500}},
		ShippingOptions: []commerce.ShippingOption{{ID: "pac", Price: 1500}, {ID: "sedex", Price: 3000}},
		Shipping:        1500,
		Tax:             70,
		Fees:            []commerce.Fee{{Title: "Presente", Amount: 300}},
		Total:           10570,
	}, basket{Items: []commerce.Item{{ID: "cafe", Quantity: 2}, {ID: "ebook", Quantity: 1}}, ShippingOption: "pac"}
}

func TestAQuotesParts(t *testing.T) {
	q, _ := sale()
	if got := [3]commerce.Money{q.Subtotal(), q.ItemsDiscount(), q.OrderDiscount()}; got != [3]commerce.Money{10000, 800, 500} {
		t.Errorf("subtotal, items' discount and order's discount are %v", got)
	}
}

func TestCheckAcceptsAPossibleQuote(t *testing.T) {
	for name, change := range map[string]func(*quote, *basket){
		"as it is":            func(*quote, *basket) {},
		"fewer than asked":    func(_ *quote, b *basket) { b.Items[0].Quantity = 5 },
		"nothing can be sold": func(q *quote, _ *basket) { *q = quote{} },
		"no option chosen":    func(q *quote, b *basket) { b.ShippingOption, q.Shipping, q.Total = "", 0, 9070 },
		"all of it free":      func(q *quote, _ *basket) { q.Discounts[1].Amount, q.Total = 500+q.Total, 0 },
	} {
		q, b := sale()
		change(&q, &b)
		if err := q.Check(b); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCheckNamesWhatIsImpossible(t *testing.T) {
	for i, c := range []struct {
		cause  string
		change func(*quote, *basket)
	}{
		{"the total is R$ 105,71, but", func(q *quote, _ *basket) { q.Total++ }},
		{"make R$ 105,71", func(q *quote, _ *basket) { q.Tax++ }},
		{`3 of item "cafe"`, func(q *quote, _ *basket) { q.Items[0].Quantity = 3 }},
		{`0 of item "cafe"`, func(q *quote, _ *basket) { q.Items[0].Quantity = 0 }},
		{`item "brinde"`, func(q *quote, _ *basket) { q.Items[1].ID = "brinde" }},
		{"0 remained", func(q *quote, _ *basket) { q.Items[1].ID = "cafe" }},
		{"more than its price", func(q *quote, _ *basket) { q.Items[1].Discount = 2001 }},
		{"more than the discounts listed", func(q *quote, _ *basket) { q.Items[1].Discount = 501 }},
		{"has no id", func(q *quote, _ *basket) { q.ShippingOptions[1].ID = "" }},
		{"did not choose", func(_ *quote, b *basket) { b.ShippingOption = "" }},
		{"did not choose", func(_ *quote, b *basket) { b.ShippingOption = "drone" }},
		// Each amount is within bounds, and the total adds up, but a sum is not.
		{"too large", func(q *quote, _ *basket) {
			q.Items[0].Subtotal, q.Discounts[0].Amount, q.Total = commerce.MaxMoney, commerce.MaxMoney, 3370
		}},
		// 2^12 fees of 2^52 wrap around to nothing.
		{"too large", func(q *quote, _ *basket) {
			q.Fees = append(q.Fees, slices.Repeat([]commerce.Fee{{Amount: 1 << 52}}, 1<<12)...)
		}},
	} {
		q, b := sale()
		c.change(&q, &b)
		if err := q.Check(b); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("case %d: got %v, want %q", i, err, c.cause)
		}
	}
}

func TestCheckBoundsEveryAmount(t *testing.T) {
	q, b := sale()
	for i, amount := range []*commerce.Money{
		&q.Items[0].UnitPrice, &q.Items[0].Subtotal, &q.Items[0].Discount, &q.Discounts[1].Amount,
		&q.ShippingOptions[1].Price, &q.Shipping, &q.Tax, &q.Fees[0].Amount, &q.Total,
	} {
		valid := *amount
		for _, *amount = range []commerce.Money{-1, commerce.MaxMoney + 1} {
			if err := q.Check(b); err == nil || !strings.Contains(err.Error(), "negative or too large") {
				t.Errorf("amount %d at %d: got %v", i, *amount, err)
			}
		}
		*amount = valid
	}
}
