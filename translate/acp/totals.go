package acp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// total is never negative: ACP's discounts are to be subtracted.
type total struct {
	Type   string         `json:"type"`
	Text   string         `json:"display_text"`
	Amount commerce.Money `json:"amount"`
}

var totalTexts = map[string]string{
	"items_base_amount": "Itens", "items_discount": "Desconto nos itens", "subtotal": "Subtotal", "discount": "Desconto",
	"fulfillment": "Frete", "tax": "Impostos", "total": "Total", "amount_refunded": "Devolvido",
}

func totalOf(kind string, amount commerce.Money) total { return total{kind, totalTexts[kind], amount} }

func appendUnlessZero(totals []total, kind string, amount commerce.Money) []total {
	if amount == 0 {
		return totals
	}
	return append(totals, totalOf(kind, amount))
}

// itemTotals has the subtotal after the items' discount, where BCP has it before.
func itemTotals(gross, discount commerce.Money) []total {
	totals := appendUnlessZero([]total{totalOf("items_base_amount", gross)}, "items_discount", discount)
	return append(totals, totalOf("subtotal", gross-discount))
}

func totalsOf(quote commerce.Quote, shippingOption string) []total {
	totals := appendUnlessZero(itemTotals(quote.Subtotal(), quote.ItemsDiscount()), "discount", quote.OrderDiscount())
	if _, chosen := quote.Option(shippingOption); chosen {
		totals = append(totals, totalOf("fulfillment", quote.Shipping))
	}
	totals = appendUnlessZero(totals, "tax", quote.Tax)
	for _, fee := range quote.Fees {
		totals = append(totals, total{"fee", cmp.Or(fee.Title, "Taxa"), fee.Amount})
	}
	return append(totals, totalOf("total", quote.Total))
}

// lineTotals is empty for a line that the shop would not price.
func lineTotals(priced commerce.QuotedItem) []total {
	if priced.Quantity == 0 {
		return nil
	}
	return append(itemTotals(priced.Subtotal, priced.Discount), totalOf("total", priced.Subtotal-priced.Discount))
}

var discountExtension = extension{"discount", []string{
	"$.CheckoutSessionCreateRequest.discounts", "$.CheckoutSessionUpdateRequest.discounts", "$.CheckoutSession.discounts",
}}

type discounts struct {
	Codes    []string           `json:"codes"`
	Applied  []appliedDiscount  `json:"applied"`
	Rejected []rejectedDiscount `json:"rejected,omitempty"`
}

type appliedDiscount struct {
	ID     string `json:"id"`
	Code   string `json:"code,omitempty"`
	Coupon struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	} `json:"coupon"`
	Amount    commerce.Money `json:"amount"`
	Automatic bool           `json:"automatic,omitzero"`
}

type rejectedDiscount struct {
	Code    string `json:"code"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func discountsOf(c commerce.Checkout) *discounts {
	written := &discounts{Codes: c.Terms.Coupons}
	for i, d := range c.Quote.Discounts {
		d, _ = wire.Shown(d, c.Grants)
		applied := appliedDiscount{ID: fmt.Sprint("discount_", i+1), Code: d.Code, Amount: d.Amount, Automatic: d.Code == ""}
		if applied.Coupon.ID, applied.Coupon.Name = cmp.Or(d.Code, applied.ID), d.Title; d.Amount > 0 {
			written.Applied = append(written.Applied, applied)
		}
	}
	for _, problem := range c.Problems {
		if problem.Field == commerce.FieldCoupon && slices.ContainsFunc(written.Codes, func(code string) bool { return strings.EqualFold(code, problem.Key) }) {
			written.Rejected = append(written.Rejected, rejectedDiscount{problem.Key, couponCode(problem), problem.Message})
		}
	}
	return written
}
