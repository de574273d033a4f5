package checkout

import (
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

const (
	// erasedNote keeps a note's place, by which events and webhooks are counted.
	erasedNote = "Mensagem apagada a pedido do comprador."
	// erasedCustomer keeps a customer's checkout from the platform's other customers.
	erasedCustomer = "gateway:erased"
)

// Erase takes the buyer out of a leased checkout that has no Business, and cancels one that
// is still open. It returns what takes them out of any other text.
func Erase(c *store.Checkout, now time.Time) (mask func(string) string) {
	m := maskOf(c.Terms)
	c.Canceled = c.Canceled || (c.Order == nil && !isOver(c, now))
	c.ErasedAt, c.Journal = now, withEntry(c.Journal, store.Entry{At: now, Event: store.OperatorActed, Status: "erased"})

	var extras commerce.Extras
	if c.Terms.Extras.Customer.ID != "" {
		extras.Customer.ID = erasedCustomer
	}
	c.Terms = commerce.Terms{
		Lines: c.Terms.Lines, Coupons: c.Terms.Coupons, Extras: extras, Card: commerce.Instrument{HandlerID: c.Terms.Card.HandlerID},
		Delivery: commerce.Delivery{ShippingOption: c.Terms.Delivery.ShippingOption, Pickup: c.Terms.Delivery.Pickup},
	}
	c.HandOver.OrderURL = ""
	for _, a := range c.Attempts {
		a.BuyerKey, a.InstrumentID, a.ShopOrderURL = "", "", ""
		for _, refund := range a.Refunds {
			refund.Note = ""
		}
	}
	if c.Order != nil {
		c.Order.URL = "" // the shop's page shows the buyer to whoever has its address
		for i, event := range c.Order.Events {
			c.Order.Events[i] = impersonalEvent(event)
		}
	}
	eraseTraces(c, m)
	return m.apply
}

// EraseMentions takes somebody out of another buyer's checkout, which is leased and over: the
// destinations at some indices, and some fields of extensions.
func EraseMentions(c *store.Checkout, destinations []int, fields []string) {
	m := mask{}
	for _, i := range destinations {
		address := &c.Terms.Delivery.Destinations[i].Address
		m.addAddress(*address)
		*address = commerce.Address{}
	}
	for _, name := range fields {
		m.add(c.Terms.Extras.Fields[name])
		delete(c.Terms.Extras.Fields, name)
	}
	eraseTraces(c, m)
}

// eraseTraces sees to what was made from the terms, and may repeat them.
func eraseTraces(c *store.Checkout, m mask) {
	c.Problems, c.Notices, c.ShopState, c.HandOver.Carts, c.Mandate.Offer = nil, nil, nil, nil, nil
	c.Visit, c.LastWrite = store.Visit{}, "" // each has a digest of them
	for i, option := range c.Quote.ShippingOptions {
		c.Quote.ShippingOptions[i].Title, c.Quote.ShippingOptions[i].Description = m.apply(option.Title), m.apply(option.Description)
	}
	for i, entry := range c.Journal {
		if entry.Event == store.CallFailed {
			c.Journal[i].Detail = m.apply(entry.Detail)
		}
	}
	for _, a := range c.Attempts {
		if a.ShopState = m.applyToState(a.ShopState); a.Phase == store.Void && a.ChargePoll.DueAt.IsZero() {
			a.ShopState = nil
		}
	}
}

// impersonal is what an erased checkout takes of the shop's order. It must agree with
// impersonalEvent, or what was erased would come back as news.
func impersonal(order commerce.ShopOrder) commerce.ShopOrder {
	order.Notes, order.Invoice = nil, impersonalEvent(commerce.OrderEvent{Invoice: order.Invoice}).Invoice
	order.Shipments, order.Returns = slices.Clone(order.Shipments), slices.Clone(order.Returns)
	for i, shipment := range order.Shipments {
		order.Shipments[i] = impersonalEvent(commerce.OrderEvent{Shipment: shipment}).Shipment
	}
	for i, back := range order.Returns {
		order.Returns[i] = *impersonalEvent(commerce.OrderEvent{Return: &back}).Return
	}
	return order
}

// impersonalEvent keeps the numbers that prove a delivery and an invoice, and neither free
// text nor links.
func impersonalEvent(event commerce.OrderEvent) commerce.OrderEvent {
	event.Shipment.TrackingURL, event.Invoice.DANFEURL, event.Invoice.XMLURL = "", "", ""
	if event.Note != "" {
		event.Note = erasedNote
	}
	if event.Return != nil && !slices.Contains([]string{"withdrawal", "defect", "wrong_product"}, storable(event.Return.Reason)) {
		event.Return = new(*event.Return)
		event.Return.Reason = ""
	}
	return event
}
