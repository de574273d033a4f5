package commerce

import (
	"slices"
	"time"
)

// Order is a paid purchase, as its agent sees it.
//
// Gateway only.
type Order struct {
	ID         string
	CheckoutID string
	// Label is the shop's number for it, and URL the shop's page, if any.
	Label string
	URL   string
	// Link is the secret by which a browser opens the gateway's page for it, or empty.
	Link  string
	Terms Terms
	Quote Quote
	// PaymentID is the PSP's or the shop's name for the money that bought it, or empty.
	PaymentID string
	// Events only ever grows.
	Events []OrderEvent
}

// OrderEvent is something that happened to a paid order.
//
// Gateway only.
type OrderEvent struct {
	// Status is the one that the order reached. OrderShipped recurs for each
	// parcel that becomes known. It is empty for the other kinds of event.
	Status   OrderStatus
	At       time.Time
	Shipment Shipment
	// Note is what the merchant wrote to the buyer.
	Note string
	// Invoice and Return replace the earlier invoice, and the return with that ID.
	Invoice Invoice
	Return  *Return
	// MoneyBack, unless it is zero, replaces the one with its ID.
	MoneyBack MoneyBack
}

// Reached reports whether the order has ever had the status.
func (o Order) Reached(status OrderStatus) bool {
	return slices.ContainsFunc(o.Events, func(event OrderEvent) bool { return event.Status == status })
}
