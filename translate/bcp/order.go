package bcp

import (
	"cmp"
	"fmt"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type orderResponse struct {
	UCP         envelope    `json:"ucp"`
	ID          string      `json:"id"`
	Label       string      `json:"label,omitempty"`
	CheckoutID  string      `json:"checkout_id"`
	Permalink   string      `json:"permalink_url"`
	Currency    string      `json:"currency"`
	Lines       []orderLine `json:"line_items"`
	Fulfillment struct {
		Expectations []expectation `json:"expectations"`
		Events       []event       `json:"events"`
	} `json:"fulfillment"`
	Adjustments []adjustment      `json:"adjustments"`
	Totals      []total           `json:"totals"`
	Seller      *seller           `json:"seller_identity,omitempty"`
	NFe         nfe               `json:"nfe,omitzero"`
	Attribution map[string]string `json:"attribution,omitempty"`
}

type orderLine struct {
	ID       string `json:"id"`
	Item     item   `json:"item"`
	Quantity struct {
		Original  int `json:"original"`
		Total     int `json:"total"`
		Fulfilled int `json:"fulfilled"`
	} `json:"quantity"`
	Totals []total `json:"totals"`
	Status string  `json:"status"`
	lineTaxes
}

type lineCount struct {
	ID       string `json:"id"`
	Quantity int    `json:"quantity"`
}

type expectation struct {
	ID          string        `json:"id"`
	Lines       []lineCount   `json:"line_items"`
	MethodType  string        `json:"method_type"`
	Destination postalAddress `json:"destination"`
	Description string        `json:"description,omitempty"`
}

type event struct {
	ID             string      `json:"id"`
	OccurredAt     string      `json:"occurred_at"`
	Type           string      `json:"type"`
	Lines          []lineCount `json:"line_items"`
	TrackingNumber string      `json:"tracking_number,omitempty"`
	TrackingURL    string      `json:"tracking_url,omitempty"`
	Carrier        string      `json:"carrier,omitempty"`
	Description    string      `json:"description,omitempty"`
}

// RenderOrder writes the whole order, for a read or for a webhook.
func RenderOrder(order commerce.Order, agreement protocol.Agreement, business Business) ([]byte, error) {
	agreement = agreement.For(protocol.Order)
	response := orderResponse{
		UCP:         envelopeOf(agreement),
		ID:          order.ID,
		Label:       order.Label,
		CheckoutID:  order.CheckoutID,
		Permalink:   wire.Permalink(order, business.Origin, business.ContinueURL),
		Currency:    commerce.Currency,
		Totals:      totalsOf(order.Quote, order.Terms.Delivery.ShippingOption, agreement),
		Seller:      sellerOf(business, agreement),
		Adjustments: adjustmentsOf(order, agreement),
		NFe:         nfeOf(order, agreement),
		Attribution: order.Terms.Extras.Attribution,
	}
	lines := order.Quote.Spread(order.Terms.Lines)
	for i, taxes := range taxesOf(order.Quote, lines, agreement) {
		response.Lines = append(response.Lines, orderLineOf(lines[i], order))
		response.Lines[i].lineTaxes = taxes
	}
	response.Fulfillment.Expectations = expectationsOf(order)
	for i, happened := range order.Events {
		// The others are adjustments alone, or the invoice.
		if happened.Note != "" || (happened.Status != "" && happened.Status != commerce.OrderRefunded) {
			response.Fulfillment.Events = append(response.Fulfillment.Events, eventOf(i+1, happened, order))
		}
	}
	return wire.Marshal(response)
}

func orderLineOf(line commerce.PricedLine, order commerce.Order) orderLine {
	written := orderLine{ID: line.ID, Item: itemOf(line), Totals: lineTotals(line.Priced), Status: "processing"}
	written.Quantity.Original, written.Quantity.Total = line.Quantity, line.Quantity
	switch {
	case order.Reached(commerce.OrderCanceled):
		written.Quantity.Total, written.Status = 0, "removed"
	case order.Reached(commerce.OrderShipped) || order.Reached(commerce.OrderDelivered):
		written.Quantity.Fulfilled, written.Status = line.Quantity, "fulfilled"
	}
	return written
}

func lineCounts(lines []commerce.Line) (counts []lineCount) {
	for _, line := range lines {
		counts = append(counts, lineCount{line.ID, line.Quantity})
	}
	return counts
}

func expectationsOf(order commerce.Order) (all []expectation) {
	shipped, digital := wire.SplitByDelivery(order.Quote, order.Terms.Lines)
	if order.Quote.NeedsShipping {
		all = append(all, shipmentOf(order, shipped))
	}
	if len(digital) > 0 {
		all = append(all, expectation{ID: fmt.Sprint("expectation_", len(all)+1), Lines: lineCounts(digital), MethodType: "digital"})
	}
	return all
}

func shipmentOf(order commerce.Order, lines []commerce.Line) expectation {
	delivery := order.Terms.Delivery
	option, _ := order.Quote.Option(delivery.ShippingOption)
	expected := expectation{ID: "expectation_1", Lines: lineCounts(lines), MethodType: "shipping", Description: cmp.Or(option.Title, option.ID)}
	// An order that was placed in the shop's own pages may have none that is known.
	if chosen := delivery.Chosen(); chosen >= 0 {
		expected.Destination = postalAddressOf(delivery.Destinations[chosen].Address)
	}
	if option.Pickup {
		expected.MethodType, expected.Destination = "pickup", postalAddress{}
	}
	if description := wire.OptionDescription(option); description != "" {
		expected.Description += ": " + description
	}
	return expected
}

func eventOf(n int, happened commerce.OrderEvent, order commerce.Order) event {
	shipment, lines := happened.Shipment, order.Terms.Lines
	if shipment != (commerce.Shipment{}) && order.Quote.NeedsShipping {
		lines, _ = wire.SplitByDelivery(order.Quote, lines)
	}
	return event{
		ID: fmt.Sprint("event_", n), OccurredAt: wire.Timestamp(happened.At), Type: cmp.Or(string(happened.Status), "note"),
		Lines: lineCounts(lines), Description: happened.Note,
		TrackingNumber: shipment.TrackingNumber, TrackingURL: wire.WebURL(shipment.TrackingURL), Carrier: shipment.Carrier,
	}
}
