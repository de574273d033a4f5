package bcp

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type discounts struct {
	Codes   []string          `json:"codes"`
	Applied []appliedDiscount `json:"applied"`
}

type appliedDiscount struct {
	Code        string         `json:"code,omitempty"`
	Title       string         `json:"title"`
	Amount      commerce.Money `json:"amount"`
	Automatic   bool           `json:"automatic,omitzero"`
	Eligibility string         `json:"eligibility,omitempty"`
	Provisional bool           `json:"provisional,omitzero"`
	Allocations []allocation   `json:"allocations,omitempty"`
}

type allocation struct {
	Path   string         `json:"path"`
	Amount commerce.Money `json:"amount"`
}

func discountsOf(checkout commerce.Checkout, lines []commerce.PricedLine) *discounts {
	written := &discounts{Codes: checkout.Terms.Coupons}
	for _, d := range checkout.Quote.Discounts {
		if d.Amount > 0 {
			written.Applied = append(written.Applied, appliedOf(d, checkout.Grants))
		}
	}
	// A quote does not say which of several discounts fell on which line.
	if len(written.Applied) == 1 && checkout.Quote.OrderDiscount() == 0 {
		for i, line := range lines {
			if line.Priced.Discount > 0 {
				written.Applied[0].Allocations = append(written.Applied[0].Allocations, allocation{wire.Indexed("$.line_items", i), line.Priced.Discount})
			}
		}
	}
	return written
}

func appliedOf(d commerce.Discount, grants []commerce.Grant) appliedDiscount {
	d, grant := wire.Shown(d, grants)
	applied := appliedDiscount{Code: d.Code, Title: d.Title, Amount: d.Amount, Automatic: d.Code == ""}
	if grant != nil {
		applied.Eligibility, applied.Provisional = grant.Claim, !grant.Verified
	}
	return applied
}
