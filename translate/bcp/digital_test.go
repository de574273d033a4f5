package bcp

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestADigitalLineIsNoPartOfTheShipment(t *testing.T) {
	c := readyCheckout()
	c.Quote.Items[1].Digital = true
	d := showCheckout(t, c, allBut())
	d.has("fulfillment/methods/*/line_item_ids", `[["li_1"]]`)
	d.has("fulfillment/methods/0/groups/*/line_item_ids", `[["li_1"]]`)

	order := orderAfter(commerce.OrderShipped)
	order.Quote, order.Events[0].Shipment.TrackingNumber = c.Quote, "AA1BR"
	d = showOrder(t, order, allBut())
	d.has("fulfillment/expectations/*/id", `["expectation_1", "expectation_2"]`)
	d.has("fulfillment/expectations/*/method_type", `["shipping", "digital"]`)
	d.has("fulfillment/expectations/*/line_items/*/id", `[["li_1"], ["li_2"]]`)
	d.has("fulfillment/events/*/line_items/*/id", `[["li_1"]]`)

	c.Quote.Items[0].Digital = true
	showCheckout(t, c, allBut()).has("fulfillment/methods/*/line_item_ids", `[["li_1", "li_2"]]`)
}
