package bcp

import (
	"cmp"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type total struct {
	Type        string         `json:"type"`
	DisplayText string         `json:"display_text,omitempty"`
	Amount      commerce.Money `json:"amount"`
}

// totalsOf lists entries that add up to the last one, as a platform may check.
// Only the tax extension has one that does not count.
func totalsOf(quote commerce.Quote, shippingOption string, agreement protocol.Agreement) []total {
	totals := []total{{"subtotal", "Subtotal", quote.Subtotal()}}
	addUnlessZero := func(entry total) {
		if entry.Amount != 0 {
			totals = append(totals, entry)
		}
	}
	addUnlessZero(total{"items_discount", "Desconto nos itens", -quote.ItemsDiscount()})
	addUnlessZero(total{"discount", "Desconto", -quote.OrderDiscount()})
	if _, chosen := quote.Option(shippingOption); chosen {
		totals = append(totals, total{"fulfillment", "Frete", quote.Shipping})
	}
	addUnlessZero(total{"tax", "Impostos", quote.Tax})
	totals = append(totals, includedTaxOf(quote, agreement)...)
	for _, fee := range quote.Fees {
		addUnlessZero(total{"fee", cmp.Or(fee.Title, "Taxa"), fee.Amount})
	}
	return append(totals, total{"total", "Total", quote.Total})
}

type item struct {
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Price    commerce.Money `json:"price"`
	ImageURL string         `json:"image_url,omitempty"`
}

func itemOf(line commerce.PricedLine) item {
	return item{line.ItemID, cmp.Or(line.Priced.Title, line.ItemID), line.Priced.UnitPrice, wire.WebURL(line.Priced.ImageURL)}
}

// lineTotals is empty for a line that the shop would not price.
func lineTotals(priced commerce.QuotedItem) []total {
	if priced.Quantity == 0 {
		return nil
	}
	totals := []total{{Type: "subtotal", Amount: priced.Subtotal}}
	if priced.Discount > 0 {
		totals = append(totals, total{Type: "items_discount", Amount: -priced.Discount})
	}
	return append(totals, total{Type: "total", Amount: priced.Subtotal - priced.Discount})
}
