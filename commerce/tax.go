package commerce

// ItemTax is one tax on one item of a quote.
type ItemTax struct {
	ItemID string
	// Type is icms, ipi, iss, pis, cofins, ibs, cbs, another word, or [EstimatedTax].
	Type string
	// Authority is federal, state, municipal or empty.
	Authority string
	// Amount is for all of the item's units.
	Amount Money
	// OnTop is true if it is part of the quote's Tax, and false if it is inside the price.
	OnTop bool
}

// EstimatedTax is the Type of a figure that the gateway worked out, not the shop.
const EstimatedTax = "estimate"

// TaxInPrices is the shop's figure for the tax inside the prices or, if it gives
// none, what the items' taxes add up to.
func (q Quote) TaxInPrices() Money { return max(q.IncludedTax, q.itemTaxes(false)) }

func (q Quote) itemTaxes(onTop bool) Money {
	return sum(q.Taxes, func(tax ItemTax) Money {
		if tax.OnTop != onTop {
			return 0
		}
		return tax.Amount
	})
}

// SpreadTaxes shares each item's taxes among its lines, as Spread does its price.
//
// Gateway only.
func (q Quote) SpreadTaxes(lines []PricedLine) [][]ItemTax {
	type remainder struct {
		units int
		taxes []ItemTax
	}
	left := make(map[string]*remainder, len(q.Items))
	for _, item := range q.Items {
		left[item.ID] = &remainder{units: item.Quantity}
	}
	for _, tax := range q.Taxes {
		if rest := left[tax.ItemID]; rest != nil {
			rest.taxes = append(rest.taxes, tax)
		}
	}
	spread := make([][]ItemTax, len(lines))
	for i, line := range lines {
		rest, units := left[line.ItemID], line.Priced.Quantity
		if units == 0 {
			continue
		}
		for j, share := range rest.taxes {
			if units < rest.units {
				share.Amount = portion(share.Amount, units, rest.units)
			}
			rest.taxes[j].Amount -= share.Amount
			spread[i] = append(spread[i], share)
		}
		rest.units -= units
	}
	return spread
}
