package bcp

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type checkoutResponse struct {
	UCP         envelope           `json:"ucp"`
	ID          string             `json:"id"`
	Status      string             `json:"status"`
	Currency    string             `json:"currency"`
	Lines       []lineItem         `json:"line_items"`
	Buyer       buyer              `json:"buyer,omitzero"`
	Fulfillment *fulfillment       `json:"fulfillment,omitempty"`
	Discounts   *discounts         `json:"discounts,omitempty"`
	Totals      []total            `json:"totals"`
	Payment     *payment           `json:"payment,omitempty"`
	Order       *orderConfirmation `json:"order,omitempty"`
	Messages    []message          `json:"messages"`
	Seller      *seller            `json:"seller_identity,omitempty"`
	Links       []Link             `json:"links"`
	ExpiresAt   string             `json:"expires_at,omitempty"`
	ContinueURL string             `json:"continue_url,omitempty"`
	Context     buyerContext       `json:"context,omitzero"`
	// Fields are those of vendor extensions.
	Fields map[string]jsontext.Value `json:",embed"`
}

type lineItem struct {
	ID       string  `json:"id"`
	Item     item    `json:"item"`
	Quantity int     `json:"quantity"`
	Totals   []total `json:"totals"`
	lineTaxes
}

type orderConfirmation struct {
	ID        string `json:"id"`
	Label     string `json:"label,omitempty"`
	Permalink string `json:"permalink_url"`
}

var statuses = map[commerce.Status]string{
	commerce.Incomplete: "incomplete",
	commerce.Escalated:  "requires_escalation",
	commerce.Ready:      "ready_for_complete",
	commerce.Completing: "complete_in_progress",
	commerce.Completed:  "completed",
	commerce.Canceled:   "canceled",
}

// RenderCheckout writes a checkout with the extensions that are active.
func RenderCheckout(checkout commerce.Checkout, agreement protocol.Agreement, business Business) ([]byte, error) {
	agreement = agreement.For(protocol.Checkout)
	agreement.Handlers = slices.DeleteFunc(slices.Clone(agreement.Handlers), func(h protocol.Handler) bool { return slices.Contains(checkout.HiddenHandlers, h.ID) })
	response := checkoutOf(checkout, agreement, business)
	response.UCP.Handlers = handlersOf(agreement, business.LegalName)
	if !checkout.Status.Final() {
		if business.Embeds && checkout.Embeddable {
			response.UCP.Services = embeddingOf(agreement)
		}
		notice := commerce.Problem{Code: "withdrawal_right", Severity: commerce.Disclosure, Message: business.WithdrawalNotice}
		response.Messages = append(response.Messages, messageOf(notice, "$.line_items"))
	}
	return wire.Marshal(response)
}

func checkoutOf(checkout commerce.Checkout, agreement protocol.Agreement, business Business) checkoutResponse {
	lines := checkout.Quote.Spread(checkout.Terms.Lines)
	response := checkoutResponse{
		UCP:      envelopeOf(agreement),
		ID:       checkout.ID,
		Status:   statuses[checkout.Status],
		Currency: commerce.Currency,
		Buyer:    buyerOf(checkout.Terms, agreement),
		Totals:   totalsOf(checkout.Quote, checkout.Terms.Delivery.ShippingOption, agreement),
		Payment:  paymentOf(checkout, agreement, business),
		Seller:   sellerOf(business, agreement),
		Links:    business.Links,
		Context:  buyerContext{checkout.Terms.Extras.Claims},
		Fields:   fieldsOf(checkout.Terms.Extras.Fields, agreement),
	}
	taxes := taxesOf(checkout.Quote, lines, agreement)
	for i, line := range lines {
		// A line that the shop cut short shows what its totals are for.
		quantity := cmp.Or(line.Priced.Quantity, line.Quantity)
		response.Lines = append(response.Lines, lineItem{line.ID, itemOf(line), quantity, lineTotals(line.Priced), taxes[i]})
	}
	if agreement.Has(protocol.Fulfillment) {
		response.Fulfillment = fulfillmentOf(checkout, agreement)
	}
	if agreement.Has(protocol.Discount) {
		response.Discounts = discountsOf(checkout, lines)
	}
	for _, problem := range checkout.Problems {
		response.Messages = append(response.Messages, messageOf(problem, pathOf(problem, checkout, lines, agreement)))
	}
	if order := checkout.Order; order != nil {
		response.Order = &orderConfirmation{order.ID, order.Label, wire.Permalink(*order, business.Origin, business.ContinueURL)}
	}
	response.Messages = append(response.Messages, includedTaxNotice(checkout.Quote, agreement)...)
	if !checkout.Status.Final() {
		response.ExpiresAt, response.ContinueURL = wire.Timestamp(checkout.ExpiresAt), business.ContinueURL
		if checkout.Link != "" {
			response.ContinueURL = business.Origin + protocol.ContinuePath + checkout.Link
		}
	}
	return response
}
