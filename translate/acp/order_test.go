package acp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func mixedSale(option string) (commerce.Terms, commerce.Quote) {
	return commerce.Terms{
			Lines:    []commerce.Line{{ID: "li_1", ItemID: "cafe", Quantity: 1}, {ID: "li_2", ItemID: "ebook", Quantity: 1}},
			Delivery: commerce.Delivery{ShippingOption: option},
		}, commerce.Quote{
			Items:         []commerce.QuotedItem{{ID: "cafe", Quantity: 1}, {ID: "ebook", Quantity: 1, Digital: true}},
			NeedsShipping: option != "", ShippingOptions: []commerce.ShippingOption{{ID: "pac"}, {ID: "loja", Pickup: true}},
		}
}

func TestEachTypeOfFulfillmentHasItsOwnLinesAndStatuses(t *testing.T) {
	for option, want := range map[string]string{
		"pac":  "shipping [{li_1 1}] shipped shipped AA1BR; digital [{li_2 1}] delivered delivered ; ",
		"loja": "pickup [{li_1 1}] ready_for_pickup ready_for_pickup AA1BR; digital [{li_2 1}] delivered delivered ; ",
		"":     "digital [{li_1 1} {li_2 1}] delivered delivered AA1BR; ",
	} {
		sold := commerce.Order{Events: []commerce.OrderEvent{{Status: commerce.OrderShipped, Shipment: commerce.Shipment{TrackingNumber: "AA1BR"}}}}
		sold.Terms, sold.Quote = mixedSale(option)
		var got string
		for _, f := range fulfillmentsOf(sold) {
			got += fmt.Sprintf("%s %v %s %s %s; ", f.Type, f.Lines, f.Status, f.Events[0].Type, f.TrackingNumber)
		}
		if got != want {
			t.Errorf("by %q: %s\nwant %s", option, got, want)
		}
	}
}

func TestASessionShipsNoDigitalLineAndStatesAnEmptyIntersection(t *testing.T) {
	var c commerce.Checkout
	c.Terms, c.Quote = mixedSale("pac")
	body, err := Seller{}.RenderSession(c)
	for _, want := range []string{`"option_id":"pac","item_ids":["li_1"]`, `"interventions":{"supported":[]}`} {
		if err != nil || !strings.Contains(string(body), want) {
			t.Errorf("%s lacks %s: %v", body, want, err)
		}
	}
}
