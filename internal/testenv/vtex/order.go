package vtex

import (
	"net/http"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/testenv/shopspec"
)

// Order is a sale that a marketplace made.
type Order struct {
	Placement
	ID, Status string
	Value      int
	// Authorized is set once the marketplace has said that the order is paid.
	Authorized bool
	// Incomplete is an order whose creation broke off, and which cannot move.
	Incomplete   bool
	Interactions []string
	// Notes are those in VTEX DO.
	Notes    []string
	Packages []Package

	store *Store
	lag   int
}

// Package is an invoice, with what is known of its parcel.
type Package struct {
	// Type is Output for a sale, and Input for a return.
	Type                 string
	Value                int
	InvoiceKey, Tracking string
	Delivered            bool
}

const someDate = "2027-01-04T12:00:00.0000000+00:00"

var noSuchOrder = failure(http.StatusNotFound, "OMS007", "Order Not Found")

func (s *Store) order(id string) *Order {
	if i := slices.IndexFunc(s.Orders, func(o *Order) bool { return o.ID == id }); i >= 0 {
		return s.Orders[i]
	}
	return nil
}

func onOrder(serve func(*Order, *http.Request) reply) func(*Store, *http.Request) reply {
	return func(s *Store, r *http.Request) reply {
		if order := s.order(r.PathValue("orderId")); order != nil {
			return serve(order, r)
		}
		return noSuchOrder
	}
}

func (s *Store) read(r *http.Request) reply {
	o := s.order(r.PathValue("orderId"))
	switch {
	case s.Limited:
		return failure(http.StatusTooManyRequests, "1", "Too Many Requests")
	case o == nil:
		return noSuchOrder
	case o.lag > 0:
		o.lag--
		return noSuchOrder
	}
	described := object{
		"orderId": o.ID, "sequence": "500001", "marketplaceOrderId": o.MarketplaceOrderID, "origin": "Fulfillment",
		"status": o.Status, "value": o.Value, "authorizedDate": nil,
		"packageAttachment": object{"packages": shopspec.ListOf(o.Packages, Package.describe)},
	}
	if o.Authorized {
		described["authorizedDate"] = someDate
	}
	return shopspec.OK(described)
}

func (p Package) describe() object {
	described := object{"type": p.Type, "invoiceNumber": "77", "invoiceValue": p.Value, "invoiceKey": p.InvoiceKey}
	blank(described, nil, "courier trackingNumber trackingUrl courierStatus")
	if p.Tracking != "" {
		described["courier"], described["trackingNumber"] = "Correios", p.Tracking
		described["trackingUrl"] = "https://rastreio.example/" + p.Tracking
		described["courierStatus"] = object{"finished": p.Delivered}
	}
	return described
}

func (o *Order) moveStock(sign int) {
	for _, item := range o.Items {
		o.store.SKU(item.ID).Stock += sign * item.Quantity
	}
}

func (o *Order) annotate(r *http.Request) reply {
	o.Interactions = append(o.Interactions, shopspec.Decode[struct{ Message string }](r).Message)
	return shopspec.OK(nil)
}

var incomplete = refusal("FMT0056", "Incompleted orders cannot change status")

func (o *Order) fulfill(r *http.Request) reply {
	sent := shopspec.Decode[struct{ MarketplaceOrderID string }](r)
	switch {
	case o.Incomplete:
		return incomplete
	case o.ID != r.FormValue("affiliateId")+"-"+sent.MarketplaceOrderID:
		return noSuchOrder
	case o.Status != "waiting-ffmt-authorization":
		return refusal("FMT0055", "The proceed to fulfillment receipt was not generated")
	}
	o.Status, o.Authorized = "window-to-cancel", true
	return reply{Status: http.StatusCreated, Body: object{"orderId": o.ID}}
}

// cancel takes a paid order as readily as an unpaid one. It is complete, and the
// stock is back, only once the marketplace has answered.
func (o *Order) cancel(*http.Request) reply {
	switch {
	case o.Incomplete:
		return incomplete
	case len(o.Packages) > 0 || o.Status == "canceled":
		return refusal("OMS003", "The order cannot be canceled")
	}
	o.Status = "cancel"
	var receipt struct{ OrderID, Receipt, Date string }
	err := post(o.MarketplaceServicesEndpoint+"/pvt/orders/"+o.MarketplaceOrderID+"/cancel", nil, object{}, &receipt)
	if err == nil && receipt.OrderID == o.ID && receipt.Receipt != "" && receipt.Date != "" {
		o.Status = "canceled"
		o.moveStock(+1)
	}
	return shopspec.OK(object{"orderId": o.ID, "date": someDate, "receipt": "38e0e47d"})
}
