package evidence

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// ErrUnpaid is why an attempt has no file.
var ErrUnpaid = errors.New("nothing was paid for it, so there is no sale to show evidence of")

// Gather puts together the file of an attempt, as yet without a seal.
func Gather(seller Seller, c *store.Checkout, a *store.Attempt, kept []store.Evidence, now time.Time) (File, error) {
	if !isSold(a) && len(a.Payments) == 0 {
		return File{}, ErrUnpaid
	}
	f := File{Format: format, ExportedAt: now.UTC().Truncate(time.Second), Seller: seller, Order: orderOf(c, a), Agent: c.Owner, Payment: paymentOf(a)}
	for _, r := range a.Refunds {
		f.Refunds = append(f.Refunds, Refund{r.ID, r.PaymentID, r.Amount, string(r.Status), r.Reason, r.CreatedAt.UTC()})
	}
	if c.Order != nil && isSold(a) {
		for _, event := range c.Order.Events {
			f.Events = append(f.Events, eventOf(event))
		}
	}
	for _, seen := range kept {
		// The purge comes only now and then.
		if now.Before(seen.KeepUntil) {
			f.Requests = append(f.Requests, recordOf(seen, c.Link))
		}
	}
	f.Summary = fmt.Sprintf("Order %s of %s, for %s, begun on %s through %s. Amounts below are in centavos, and times in UTC.",
		cmp.Or(f.Order.Number, f.Order.Reference), seller.Name, a.Amount, f.Order.StartedAt.Format(time.DateOnly), cmp.Or(c.Owner, "an anonymous agent"))
	f.Absent = absences(f, a)
	return f, nil
}

func isSold(a *store.Attempt) bool { return a.Phase == store.Paid || a.Phase == store.Settled }

func orderOf(c *store.Checkout, a *store.Attempt) Order {
	order := Order{
		Number: cmp.Or(a.ShopOrderLabel, a.ShopOrderID), ShopID: a.ShopOrderID, CheckoutID: c.ID, Reference: a.Reference,
		Test: a.Test, StartedAt: a.StartedAt.UTC(), Currency: commerce.Currency, Total: a.Amount,
	}
	if c.Order != nil && isSold(a) {
		order.ID = c.Order.ID
	}
	// Otherwise the checkout may have changed since, or the basket in the shop's pages.
	if !isSold(a) || a.HandedOver {
		return order
	}
	buyer, delivery, quote := c.Terms.Buyer, c.Terms.Delivery, c.Quote
	order.Buyer = Buyer{buyer.Name(), buyer.Email, buyer.Phone, buyer.TaxID}
	order.Discounts, order.Shipping, order.Tax = quote.ItemsDiscount()+quote.OrderDiscount(), quote.Shipping, quote.Tax
	for _, fee := range quote.Fees {
		order.Fees += fee.Amount
	}
	for _, item := range quote.Items {
		order.Lines = append(order.Lines, Line{item.ID, item.Title, item.Quantity, item.UnitPrice, item.Subtotal})
	}
	if option, chosen := quote.Option(delivery.ShippingOption); chosen && quote.NeedsShipping {
		order.Delivery.Option = option.Title
		if i := delivery.Chosen(); i >= 0 && !option.Pickup {
			to := delivery.Destinations[i].Address
			order.Delivery.Recipient = joined(" ", to.FirstName, to.LastName)
			order.Delivery.Address = joined(", ", to.Line1, to.Line2, to.City, to.State, to.PostalCode)
		}
	}
	return order
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func paymentOf(a *store.Attempt) Payment {
	payment := Payment{Method: "pix", Handler: a.Card.HandlerID, Account: a.Account, ChargeID: a.ChargeID, Returned: a.Returned, ShopRefunded: a.ShopRefunded}
	switch {
	case a.HandedOver:
		payment.Method = "shop"
	case a.Amount == 0:
		payment.Method = "none"
	case a.Card.HandlerID != "":
		payment.Method = "card"
	}
	for _, p := range a.Payments {
		payment.Received = append(payment.Received, Receipt{p.ID, p.Amount, p.PaidAt.UTC(), isSold(a) && p.ID == a.PaymentID})
	}
	return payment
}

func eventOf(e commerce.OrderEvent) Event {
	event := Event{
		At: e.At.UTC(), Status: string(e.Status), Note: e.Note, InvoiceKey: e.Invoice.AccessKey,
		Carrier: e.Shipment.Carrier, TrackingNumber: e.Shipment.TrackingNumber, TrackingURL: e.Shipment.TrackingURL,
	}
	if e.Return != nil {
		event.Return = joined(", ", e.Return.ID, string(e.Return.Status), e.Return.Reason)
	}
	if back := e.MoneyBack; back.ID != "" {
		if event.MoneyBack = joined(", ", back.Amount.String(), string(back.Status)); back.Disputed {
			event.MoneyBack += ", taken back by a bank"
		}
	}
	return event
}
