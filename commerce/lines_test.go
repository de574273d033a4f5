package commerce_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

func TestLinesOfOneItemShareItInOrder(t *testing.T) {
	lines := []commerce.Line{
		{ItemID: "cafe", Quantity: 1}, {ItemID: "esgotado", Quantity: 1}, {ItemID: "cafe", Quantity: 3}, {ItemID: "cafe", Quantity: 1},
	}
	if got := commerce.ItemsOf(lines); !slices.Equal(got, []commerce.Item{{ID: "cafe", Quantity: 5}, {ID: "esgotado", Quantity: 1}}) {
		t.Errorf("got the items %v", got)
	}
	cafe := func(quantity int, subtotal, discount commerce.Money) commerce.QuotedItem {
		return commerce.QuotedItem{ID: "cafe", Title: "Café", UnitPrice: 1000, Quantity: quantity, Subtotal: subtotal, Discount: discount}
	}
	got := commerce.Quote{Items: []commerce.QuotedItem{cafe(3, 3000, 100)}}.Spread(lines)
	want := []commerce.PricedLine{
		{Line: lines[0], Priced: cafe(1, 1000, 34)}, {Line: lines[1]}, {Line: lines[2], Priced: cafe(2, 2000, 66)}, {Line: lines[3], Priced: cafe(0, 0, 0)},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestSpreadLosesNoUnitAndNoCentavo(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) commerce.Line {
		return commerce.Line{
			ItemID:   rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "item"),
			Quantity: rapid.IntRange(1, 100_000_000).Draw(t, "quantity"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 12).Draw(t, "lines")
		var quote commerce.Quote
		for _, item := range commerce.ItemsOf(lines) {
			sold := item.Quantity - rapid.IntRange(0, item.Quantity).Draw(t, "lacking")
			subtotal := rapid.Int64Range(0, int64(commerce.MaxMoney)).Draw(t, "subtotal")
			discount := rapid.Int64Range(0, subtotal).Draw(t, "discount")
			if sold > 0 {
				quote.Items = append(quote.Items, commerce.QuotedItem{
					ID: item.ID, Quantity: sold, Subtotal: commerce.Money(subtotal), Discount: commerce.Money(discount),
				})
			}
		}

		sums, short := map[string]commerce.QuotedItem{}, map[string]bool{}
		for i, line := range quote.Spread(lines) {
			share, id := line.Priced, line.ItemID
			if line.Line != lines[i] || share.Quantity > line.Quantity || share.Discount < 0 || share.Discount > share.Subtotal {
				t.Fatalf("line %d is %+v", i, line)
			}
			if (short[id] && share.Quantity > 0) || (share.Quantity == 0 && share.Subtotal != 0) {
				t.Fatalf("line %d has what belongs to an earlier one: %+v", i, line)
			}
			short[id] = share.Quantity < line.Quantity
			sum := sums[id]
			sums[id] = commerce.QuotedItem{
				ID: id, Quantity: sum.Quantity + share.Quantity, Subtotal: sum.Subtotal + share.Subtotal, Discount: sum.Discount + share.Discount,
			}
		}
		for _, item := range quote.Items {
			if sums[item.ID] != item {
				t.Fatalf("the lines add up to %+v, not %+v", sums[item.ID], item)
			}
		}
	})
}

func TestAtOnePriceEachLineCostsItsUnits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		price := commerce.Money(rapid.Int64Range(0, 1_000_000_000).Draw(t, "price"))
		var lines []commerce.Line
		for _, quantity := range rapid.SliceOfN(rapid.IntRange(1, 1_000_000), 1, 8).Draw(t, "quantities") {
			lines = append(lines, commerce.Line{ItemID: "a", Quantity: quantity})
		}
		units := commerce.ItemsOf(lines)[0].Quantity
		quote := commerce.Quote{Items: []commerce.QuotedItem{{ID: "a", Quantity: units, Subtotal: price * commerce.Money(units)}}}
		for _, line := range quote.Spread(lines) {
			if line.Priced.Subtotal != price*commerce.Money(line.Quantity) || line.Priced.Discount != 0 {
				t.Fatalf("at %s each: %+v", price, line)
			}
		}
	})
}
