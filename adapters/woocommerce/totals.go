package woocommerce

import (
	"cmp"
	"html"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// tally reads a cart's amounts as the storefront shows them.
type tally struct {
	*amounts
	taxInside bool
}

func (t tally) shown(net, tax string) commerce.Money {
	if t.taxInside {
		return t.of(net) + t.of(tax)
	}
	return t.of(net)
}

// showsTaxInside tells by the unit prices, as the cart does not say.
func (c cart) showsTaxInside(a *amounts) bool {
	var above, tax commerce.Money
	for _, line := range c.Items {
		above += a.of(line.Prices.Price)*commerce.Money(line.Quantity) - a.of(line.Totals.Subtotal)
		tax += a.of(line.Totals.SubtotalTax)
	}
	return tax > 0 && 2*above > tax
}

func (c cart) quote(basket commerce.Basket) (commerce.Quote, error) {
	t := tally{amounts: c.Totals.amounts()}
	t.taxInside = c.showsTaxInside(t.amounts)
	quote := commerce.Quote{NeedsShipping: c.NeedsShipping, Total: t.of(c.Totals.Total)}
	t.addItems(&quote, c)
	t.addCoupons(&quote, c, basket.Coupons)
	for _, fee := range c.Fees {
		addCharge(&quote, line(fee.Name), t.shown(fee.Totals.Total, fee.Totals.Tax))
	}
	tax := t.of(c.Totals.Tax)
	if c.NeedsShipping && basket.Address != nil {
		quote.ShippingOptions = t.shippingOptions(c.Packages, basket.ShippingOption)
	}
	if freight, freightTax := c.Totals.Shipping, c.Totals.ShippingTax; freight != nil && freightTax != nil {
		if option, chosen := quote.Option(basket.ShippingOption); chosen {
			quote.Shipping = option.Price
		} else {
			// A cart always has some rate selected, even before it has an address.
			quote.Total, tax = quote.Total-t.of(*freight)-t.of(*freightTax), tax-t.of(*freightTax)
		}
	}
	if t.taxInside {
		quote.IncludedTax = max(tax, 0)
	} else {
		quote.Tax = max(tax, 0)
	}
	quote.Total = max(quote.Total, 0)
	balance(&quote)
	quote.Taxes = t.itemTaxes(c, quote.Tax+quote.IncludedTax)
	for _, said := range c.Errors {
		if said.Code != codeCoupon {
			quote.Problems = append(quote.Problems, cartProblem(said))
		}
	}
	return quote, t.err
}

func (t tally) addItems(quote *commerce.Quote, c cart) {
	shipped := c.shippedLines()
	for _, l := range c.Items {
		item := commerce.QuotedItem{ID: l.item, Title: line(l.Name), Quantity: l.Quantity, UnitPrice: t.of(l.Prices.Price)}
		item.Digital = len(shipped) > 0 && !slices.Contains(shipped, l.Key)
		var labels []string
		for _, chosen := range l.Variation {
			labels = append(labels, line(chosen.Value))
		}
		item.Title = joined(" - ", item.Title, joined(", ", labels...))
		if len(l.Images) > 0 {
			item.ImageURL = l.Images[0].URL
		}
		item.Subtotal = t.shown(l.Totals.Subtotal, l.Totals.SubtotalTax)
		discount := item.Subtotal - t.shown(l.Totals.Total, l.Totals.TotalTax)
		// The net amount and its tax are rounded apart, and can miss the price by a centavo.
		if exact := item.UnitPrice * commerce.Money(l.Quantity); t.taxInside && max(exact-item.Subtotal, item.Subtotal-exact) == 1 {
			item.Subtotal = exact
		}
		item.Discount = min(max(discount, 0), item.Subtotal)
		if l.item == "" {
			addCharge(quote, item.Title, item.Subtotal)
		} else {
			quote.Items = append(quote.Items, item)
		}
	}
}

func (t tally) addCoupons(quote *commerce.Quote, c cart, typed []string) {
	for _, coupon := range c.Coupons {
		discount := commerce.Discount{Amount: t.shown(coupon.Totals.Discount, coupon.Totals.Tax)}
		if i := slices.IndexFunc(typed, func(code string) bool { return sameCode(coupon.Code, code) }); i >= 0 {
			discount.Code = typed[i]
		}
		discount.Title = "Cupom " + cmp.Or(discount.Code, html.UnescapeString(coupon.Code))
		quote.Discounts = append(quote.Discounts, discount)
		// It stays listed, since it may be what earns free shipping.
		if discount.Amount == 0 && discount.Code != "" && !c.NeedsShipping {
			quote.Problems = append(quote.Problems, couponProblem(discount.Code, "Este cupom não dá desconto nesta compra."))
		}
	}
}

// addCharge takes a negative fee for the discount that plugins mean by it.
func addCharge(quote *commerce.Quote, title string, amount commerce.Money) {
	switch {
	case amount > 0:
		quote.Fees = append(quote.Fees, commerce.Fee{Title: title, Amount: amount})
	case amount < 0:
		quote.Discounts = append(quote.Discounts, commerce.Discount{Title: title, Amount: -amount})
	}
}

// balance makes the parts add up to the shop's total, which is never changed. The
// shop rounds each part for display, and plugins may change the total alone.
func balance(quote *commerce.Quote) {
	rest := quote.Total - (quote.Subtotal() - quote.ItemsDiscount() - quote.OrderDiscount() + quote.Shipping + quote.Tax)
	for _, fee := range quote.Fees {
		rest -= fee.Amount
	}
	rounding := max(rest, -rest) <= commerce.Money(len(quote.Items)+len(quote.Discounts)+len(quote.Fees)+1)
	switch {
	case !rounding:
		addCharge(quote, "Ajuste da loja", rest)
	case quote.Tax > 0 && quote.Tax+rest >= 0:
		quote.Tax += rest
	case len(quote.Discounts) > 0 && quote.Discounts[0].Amount > max(rest, 0):
		quote.Discounts[0].Amount -= rest
	default:
		addCharge(quote, "Arredondamento", rest)
	}
	for i := range quote.Items {
		item := &quote.Items[i]
		item.Discount -= min(max(-quote.OrderDiscount(), 0), item.Discount)
	}
}
