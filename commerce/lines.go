package commerce

import "math/bits"

// PricedLine is a line with its share of a quote.
//
// Gateway only.
type PricedLine struct {
	Line
	// Priced has Quantity 0 if the shop sells none of this line.
	Priced QuotedItem
}

// ItemsOf adds up the lines that name the same item.
//
// Gateway only.
func ItemsOf(lines []Line) []Item {
	items := make([]Item, 0, len(lines))
	position := make(map[string]int, len(lines))
	for _, line := range lines {
		if i, seen := position[line.ItemID]; seen {
			items[i].Quantity += line.Quantity
			continue
		}
		position[line.ItemID] = len(items)
		items = append(items, Item{ID: line.ItemID, Quantity: line.Quantity})
	}
	return items
}

// Spread undoes ItemsOf: it shares each quoted item among the lines that name
// it, earlier lines first, and loses no centavo.
//
// Gateway only.
func (q Quote) Spread(lines []Line) []PricedLine {
	left := make(map[string]QuotedItem, len(q.Items))
	for _, item := range q.Items {
		left[item.ID] = item
	}
	priced := make([]PricedLine, len(lines))
	for i, line := range lines {
		rest := left[line.ItemID]
		share := rest
		if line.Quantity < rest.Quantity {
			share.Quantity = line.Quantity
			share.Subtotal = portion(rest.Subtotal, line.Quantity, rest.Quantity)
			share.Discount = share.Subtotal - portion(rest.Subtotal-rest.Discount, line.Quantity, rest.Quantity)
		}
		rest.Quantity -= share.Quantity
		rest.Subtotal -= share.Subtotal
		rest.Discount -= share.Discount
		left[line.ItemID] = rest
		priced[i] = PricedLine{Line: line, Priced: share}
	}
	return priced
}

// portion is amount × part / whole, rounded down, for part < whole.
func portion(amount Money, part, whole int) Money {
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return Money(quotient)
}
