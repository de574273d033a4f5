package commerce

import (
	"errors"
	"fmt"
	"slices"
)

// Quote is a shop's price for a Basket. It adds up:
//
//	Total = the items' subtotals − Discounts + Shipping + Tax + Fees
type Quote struct {
	// Items has the items that the shop can sell, each once. An item that it
	// cannot sell is left out and explained in Problems.
	Items []QuotedItem
	// Discounts lists every reduction, including those spread over the items.
	Discounts []Discount
	// NeedsShipping is false when nothing in the basket is physical.
	NeedsShipping bool
	// ShippingOptions are the ways to deliver to the basket's address. None,
	// for a basket that has an address, means that the shop does not go there.
	ShippingOptions []ShippingOption
	// Shipping is the price of the option that the buyer chose. It is zero, and
	// no part of Total, until the buyer has chosen one of ShippingOptions.
	Shipping Money
	// Tax is charged on top of the prices. Tax inside them does not count.
	Tax Money
	// IncludedTax is the tax inside the prices, if the shop tells it.
	IncludedTax Money
	// Taxes breaks both down by item, as far as the shop does.
	Taxes []ItemTax
	Fees  []Fee
	Total Money
	// Problems explains what the shop left out or would not apply.
	Problems []Problem
}

// QuotedItem is the price of one Item.
type QuotedItem struct {
	ID       string
	Title    string
	ImageURL string
	// Quantity is lower than was asked when the shop has no more.
	Quantity  int
	UnitPrice Money
	// Subtotal is the price of all units before any discount.
	Subtotal Money
	// Discount is the part of Quote.Discounts that falls on this item.
	Discount Money
	// NCM is its fiscal classification, of 8 digits, or empty.
	NCM string
	// Digital is true if it is not shipped, though other items may be.
	Digital bool
}

// Discount is a reduction of the total.
type Discount struct {
	// Code is the coupon that earned it, or empty if it is automatic.
	Code  string
	Title string
	// Amount is not negative.
	Amount Money
}

// ShippingOption is one way to deliver the whole basket.
type ShippingOption struct {
	ID          string
	Title       string
	Description string
	Carrier     string
	Price       Money
	// Pickup is true if the buyer collects the goods.
	Pickup bool
}

// Fee is a surcharge.
type Fee struct {
	Title  string
	Amount Money
}

// Subtotal is the price of the items before any discount.
func (q Quote) Subtotal() Money {
	return sum(q.Items, func(item QuotedItem) Money { return item.Subtotal })
}

// ItemsDiscount is the part of the discounts that falls on items.
func (q Quote) ItemsDiscount() Money {
	return sum(q.Items, func(item QuotedItem) Money { return item.Discount })
}

// OrderDiscount is the part of the discounts that falls on no item.
func (q Quote) OrderDiscount() Money {
	return q.allDiscounts() - q.ItemsDiscount()
}

func (q Quote) allDiscounts() Money {
	return sum(q.Discounts, func(d Discount) Money { return d.Amount })
}

func (q Quote) allFees() Money {
	return sum(q.Fees, func(fee Fee) Money { return fee.Amount })
}

// Option finds a shipping option by its ID.
func (q Quote) Option(id string) (ShippingOption, bool) {
	i := slices.IndexFunc(q.ShippingOptions, func(o ShippingOption) bool { return o.ID == id })
	if i < 0 {
		return ShippingOption{}, false
	}
	return q.ShippingOptions[i], true
}

// Check reports whether the quote is a possible answer to the basket. One that
// is not shows a fault in the adapter, and must not reach a buyer.
func (q Quote) Check(basket Basket) error {
	if err := errors.Join(q.checkAmounts(), q.checkItems(basket)); err != nil {
		return err
	}
	if slices.ContainsFunc(q.ShippingOptions, func(o ShippingOption) bool { return o.ID == "" }) {
		return errors.New("a shipping option has no id")
	}
	if _, chosen := q.Option(basket.ShippingOption); !chosen && q.Shipping != 0 {
		return fmt.Errorf("the quote charges %s for shipping that the buyer did not choose", q.Shipping)
	}
	if q.OrderDiscount() < 0 {
		return fmt.Errorf("the items are discounted by %s, which is more than the discounts listed", q.ItemsDiscount())
	}
	if onTop := q.itemTaxes(true); onTop > q.Tax {
		return fmt.Errorf("the items have %s of tax on top, which is more than the quote's %s", onTop, q.Tax)
	}
	discounts, fees := q.allDiscounts(), q.allFees()
	if parts := q.Subtotal() - discounts + q.Shipping + q.Tax + fees; parts != q.Total {
		return fmt.Errorf("the total is %s, but items %s − discounts %s + shipping %s + tax %s + fees %s make %s",
			q.Total, q.Subtotal(), discounts, q.Shipping, q.Tax, fees, parts)
	}
	return nil
}

func (q Quote) checkAmounts() error {
	amounts := []Money{q.Shipping, q.Tax, q.IncludedTax, q.Total}
	for _, item := range q.Items {
		amounts = append(amounts, item.UnitPrice, item.Subtotal, item.Discount)
	}
	for _, discount := range q.Discounts {
		amounts = append(amounts, discount.Amount)
	}
	for _, option := range q.ShippingOptions {
		amounts = append(amounts, option.Price)
	}
	for _, tax := range q.Taxes {
		amounts = append(amounts, tax.Amount)
	}
	for _, fee := range q.Fees {
		amounts = append(amounts, fee.Amount)
	}
	amounts = append(amounts, q.Subtotal(), q.ItemsDiscount(), q.allDiscounts(), q.allFees(), q.TaxInPrices())
	for _, amount := range amounts {
		if amount < 0 || amount > MaxMoney {
			return fmt.Errorf("the amount of %d centavos is negative or too large", int64(amount))
		}
	}
	return nil
}

func (q Quote) checkItems(basket Basket) error {
	asked := make(map[string]int, len(basket.Items))
	for _, item := range basket.Items {
		asked[item.ID] = item.Quantity
	}
	for _, item := range q.Items {
		if item.Quantity < 1 || item.Quantity > asked[item.ID] {
			return fmt.Errorf("the quote has %d of item %q, where %d remained to be priced", item.Quantity, item.ID, asked[item.ID])
		}
		if item.Discount > item.Subtotal {
			return fmt.Errorf("item %q is discounted by more than its price", item.ID)
		}
		delete(asked, item.ID)
	}
	return nil
}

// sum stops just past MaxMoney, so that it cannot wrap around to an amount that
// Check would accept.
func sum[T any](list []T, amount func(T) Money) (total Money) {
	for _, entry := range list {
		total = min(total+amount(entry), MaxMoney+1)
	}
	return total
}
