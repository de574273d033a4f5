package acp

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type order struct {
	Type         string        `json:"type"`
	ID           string        `json:"id"`
	SessionID    string        `json:"checkout_session_id"`
	Number       string        `json:"order_number,omitempty"`
	Reference    string        `json:"client_reference_id,omitempty"`
	Permalink    string        `json:"permalink_url"`
	Status       string        `json:"status"`
	Confirmation confirmation  `json:"confirmation,omitzero"`
	Lines        []orderLine   `json:"line_items"`
	Fulfillments []fulfillment `json:"fulfillments"`
	Adjustments  []adjustment  `json:"adjustments"`
	Totals       []total       `json:"totals"`
}

// confirmation has the NF-e, and the merchant's last note.
type confirmation struct {
	Invoice    string `json:"invoice_number,omitempty"`
	ReceiptURL string `json:"receipt_url,omitempty"`
	Note       string `json:"order_notes,omitempty"`
}

type orderLine struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	ProductID string `json:"product_id"`
	ImageURL  string `json:"image_url,omitempty"`
	Quantity  struct {
		Ordered   int `json:"ordered"`
		Current   int `json:"current"`
		Fulfilled int `json:"fulfilled"`
	} `json:"quantity"`
	UnitPrice commerce.Money `json:"unit_price"`
	Totals    []total        `json:"totals"`
	Status    string         `json:"status"`
}

type lineCount struct {
	ID       string `json:"id"`
	Quantity int    `json:"quantity"`
}

type fulfillment struct {
	ID             string      `json:"id"`
	Type           string      `json:"type"`
	Status         string      `json:"status"`
	Lines          []lineCount `json:"line_items,omitempty"`
	Carrier        string      `json:"carrier,omitempty"`
	TrackingNumber string      `json:"tracking_number,omitempty"`
	TrackingURL    string      `json:"tracking_url,omitempty"`
	Destination    *address    `json:"destination,omitempty"`
	Events         []event     `json:"events"`
}

type event struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	At   string `json:"occurred_at"`
}

type adjustment struct {
	ID          string         `json:"id"`
	Type        string         `json:"type"`
	At          string         `json:"occurred_at"`
	Status      string         `json:"status"`
	Lines       []lineCount    `json:"line_items,omitempty"`
	Amount      commerce.Money `json:"amount,omitzero"`
	Currency    string         `json:"currency,omitempty"`
	Description string         `json:"description"`
	Reason      string         `json:"reason,omitempty"`
}

// RenderEvent writes a webhook, which has the whole order.
func (s Seller) RenderEvent(o commerce.Order) ([]byte, error) {
	kind := "order_update"
	if len(o.Events) == 0 {
		kind = "order_create"
	}
	return wire.Marshal(struct {
		Type string `json:"type"`
		Data order  `json:"data"`
	}{kind, s.orderOf(o)})
}

func (s Seller) orderOf(o commerce.Order) order {
	written := order{
		Type: "order", ID: o.ID, SessionID: o.CheckoutID, Number: o.Label, Permalink: wire.Permalink(o, s.Origin, s.ContinueURL), Status: "confirmed",
		Fulfillments: fulfillmentsOf(o), Totals: totalsOf(o.Quote, o.Terms.Delivery.ShippingOption),
	}
	_ = json.Unmarshal([]byte(o.Terms.Extras.Fields[purchaseOrderField]), &written.Reference) // most orders have none
	sent := o.Reached(commerce.OrderShipped) || o.Reached(commerce.OrderDelivered)
	canceled := o.Reached(commerce.OrderCanceled) || (o.Reached(commerce.OrderRefunded) && !sent)
	switch {
	case canceled:
		written.Status = "canceled"
	case o.Reached(commerce.OrderDelivered):
		written.Status = "completed"
	case sent:
		written.Status = "shipped"
	}
	for _, line := range o.Quote.Spread(o.Terms.Lines) {
		written.Lines = append(written.Lines, orderLineOf(line, sent, canceled))
	}
	for _, happened := range o.Events {
		if invoice := happened.Invoice; invoice.AccessKey != "" {
			written.Confirmation.Invoice, written.Confirmation.ReceiptURL = invoice.AccessKey, wire.WebURL(invoice.DANFEURL)
		}
		written.Confirmation.Note = cmp.Or(happened.Note, written.Confirmation.Note)
	}
	var refunded commerce.Money
	for _, a := range wire.AdjustmentsOf(o) {
		if written.Adjustments = append(written.Adjustments, adjustmentOf(a)); a.Status == commerce.ReturnCompleted {
			refunded += a.Amount
		}
	}
	written.Totals = appendUnlessZero(written.Totals, "amount_refunded", refunded)
	return written
}

func orderLineOf(line commerce.PricedLine, sent, canceled bool) orderLine {
	priced := line.Priced
	written := orderLine{
		ID: line.ID, Title: cmp.Or(priced.Title, line.ItemID), ProductID: line.ItemID, ImageURL: wire.WebURL(priced.ImageURL),
		UnitPrice: priced.UnitPrice, Totals: lineTotals(priced), Status: "processing",
	}
	switch written.Quantity.Ordered, written.Quantity.Current = line.Quantity, line.Quantity; {
	case canceled:
		written.Quantity.Current, written.Status = 0, "removed"
	case sent:
		written.Quantity.Fulfilled, written.Status = line.Quantity, "fulfilled"
	}
	return written
}

func countsOf(lines []commerce.Line) (counts []lineCount) {
	for _, line := range lines {
		counts = append(counts, lineCount{line.ID, line.Quantity})
	}
	return counts
}

func fulfillmentsOf(o commerce.Order) []fulfillment {
	shipped, rest := wire.SplitByDelivery(o.Quote, o.Terms.Lines)
	if !o.Quote.NeedsShipping {
		return follow(fulfillment{ID: "fulfillment_1", Type: digital, Lines: countsOf(rest)}, o.Events)
	}
	first := fulfillment{ID: "fulfillment_1", Type: "shipping", Lines: countsOf(shipped)}
	if option, _ := o.Quote.Option(o.Terms.Delivery.ShippingOption); option.Pickup {
		first.Type = "pickup"
	} else if details := detailsOf(o.Terms); details != nil {
		first.Destination = details.Address
	}
	all := follow(first, o.Events)
	if len(rest) == 0 {
		return all
	}
	// The parcels are those of the other lines.
	events := slices.Clone(o.Events)
	for i := range events {
		events[i].Shipment = commerce.Shipment{}
	}
	return append(all, follow(fulfillment{ID: "fulfillment_digital", Type: digital, Lines: countsOf(rest)}, events)...)
}

// inPlaceOfShipped has ACP's statuses for the types to which "shipped" does not apply.
var inPlaceOfShipped = map[string]string{digital: "delivered", "pickup": "ready_for_pickup"}

// follow takes a fulfillment through an order's events, and adds one for each further parcel.
// No shop tells which lines are in which, so the first has them all.
func follow(first fulfillment, events []commerce.OrderEvent) []fulfillment {
	first.Status = "processing"
	all := []fulfillment{first}
	for i, happened := range events {
		if !happened.Status.Sent() && happened.Status != commerce.OrderCanceled {
			continue
		}
		concerned, status := all, string(happened.Status)
		if happened.Status == commerce.OrderShipped {
			status = cmp.Or(inPlaceOfShipped[first.Type], status)
		}
		if parcel := happened.Shipment; happened.Status == commerce.OrderShipped && parcel != (commerce.Shipment{}) {
			at := slices.IndexFunc(all, func(f fulfillment) bool { return f.TrackingNumber+f.TrackingURL == "" })
			if at < 0 {
				at, all = len(all), append(all, fulfillment{ID: fmt.Sprint("fulfillment_", len(all)+1), Type: first.Type, Destination: first.Destination})
			}
			all[at].Carrier, all[at].TrackingNumber, all[at].TrackingURL = parcel.Carrier, parcel.TrackingNumber, wire.WebURL(parcel.TrackingURL)
			concerned = all[at : at+1]
		}
		for j := range concerned {
			f := &concerned[j]
			if f.Status != string(commerce.OrderDelivered) {
				f.Status = status
			}
			f.Events = append(f.Events, event{fmt.Sprintf("event_%d_%s", i+1, f.ID), status, wire.Timestamp(happened.At)})
		}
	}
	return all
}

func adjustmentOf(a wire.Adjustment) adjustment {
	written := adjustment{ID: a.ID, Type: a.Type, At: wire.Timestamp(a.At), Status: string(a.Status), Lines: countsOf(a.Lines), Amount: a.Amount, Description: a.Description}
	if a.Amount != 0 {
		written.Currency = currency
	}
	if a.Return != nil {
		written.Reason = a.Return.Reason
	}
	return written
}
