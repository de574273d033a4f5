package pipeline

import (
	"context"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/mandate"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// readMandate verifies the checkout mandate of a request to complete, if it has one. The
// agreement does not matter: a checkout stays locked when a profile drops the extension.
func (x *exchange) readMandate(ctx context.Context) (*checkout.Mandate, error) {
	text, err := bcp.ReadMandate(x.request.Payload)
	if err != nil || text == "" {
		return nil, err
	}
	if x.mandate, err = x.Mandates.ReadCheckoutMandate(ctx, text, x.caller.Platform); err != nil {
		return nil, err
	}
	return &checkout.Mandate{Reference: x.mandate.Reference, Open: x.mandate.Open, Objection: func(c commerce.Checkout) *commerce.Problem {
		if x.mandate.Fault == nil {
			present, _ := x.show(c) // what cannot be shown is covered by nothing
			x.mandate.Fault = x.mandate.Covers(present, commerce.ItemsOf(c.Terms.Lines), x.Mandates.Merchant)
		}
		return x.mandate.Fault.Problem()
	}}, nil
}

// receiptFor is zero until a mandate has been refused, or has led to an order.
func (x *exchange) receiptFor(c commerce.Checkout) mandate.Receipt {
	if c.Order != nil && c.Mandate.Offer == nil {
		return mandate.Receipt{Reference: c.Mandate.Reference, OrderID: c.Order.ID}
	}
	i := slices.IndexFunc(c.Problems, func(p commerce.Problem) bool { return p.Field == commerce.FieldMandate })
	if i < 0 || x.mandate == nil {
		return mandate.Receipt{}
	}
	receipt := mandate.Receipt{Reference: x.mandate.Reference, Fault: x.mandate.Fault}
	if receipt.Fault == nil {
		receipt.Fault = ap2.Faultf(c.Problems[i].Code, "the open mandate has been used for another purchase")
	}
	return receipt
}
