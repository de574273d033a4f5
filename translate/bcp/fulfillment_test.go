package bcp

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func withMethods(methods string) string { return `"fulfillment": {"methods": [` + methods + `]}` }

func TestAnAddressNeedNotBeSentAgain(t *testing.T) {
	const pac = `"groups": [{"id": "group_1", "selected_option_id": "pac"}]`
	for _, test := range []struct {
		method                  string
		keptIfWhole, keptIfPart bool
	}{
		{`{"id": "method_1", ` + pac + `}`, true, true},
		{`{"id": "method_1", "destinations": null, "selected_destination_id": null, ` + pac + `}`, true, true},
		{`{"selected_destination_id": "home", ` + pac + `}`, true, true},
		{`{"type": "shipping", ` + pac + `}`, false, true},
		{`{"id": "method_1", "destinations": [], ` + pac + `}`, false, false},
		{`{"id": "method_1", "destinations": [{"postal_code": "01001-000"}], ` + pac + `}`, false, false},
	} {
		whole, part := parse(t, update, oneCoffee+","+withMethods(test.method)), parse(t, update, withMethods(test.method))
		if whole.KeepDestinations != test.keptIfWhole || part.KeepDestinations != test.keptIfPart {
			t.Errorf("%s keeps the addresses: %t with lines, %t without", test.method, whole.KeepDestinations, part.KeepDestinations)
		}
		equal(t, whole.Delivery.ShippingOption, "pac")
		equal(t, part.Delivery, whole.Delivery)
	}
}

// The delivery is cleared, or Pix in the same request would pay for shipping
// that the buyer has just turned down.
func TestPickupAndSplitShipmentsAreAProblemAndNoDelivery(t *testing.T) {
	for _, methods := range []string{
		`{"type": "pickup", "destinations": [{"id": "s1", "name": "Centro", "address": {"postal_code": "01001000"}}], "selected_destination_id": "s1"}`,
		`{"type": "shipping"}, {"type": "shipping"}`,
		`{"id": "method_1", "groups": [{"selected_option_id": "pac"}, {"selected_option_id": "moto"}]}`,
	} {
		change := parse(t, update, withMethods(methods))
		equal(t, change.Delivery, &commerce.Delivery{})
		equal(t, change.KeepDestinations, false)

		c := readyCheckout()
		c.Terms.Delivery, c.Quote.Shipping, c.Quote.Total, c.Problems = *change.Delivery, 0, 9000, change.Problems
		d := showCheckout(t, c, allBut())
		d.has("messages/0/code", `"fulfillment_unsupported"`)
		d.has("messages/0/severity", `"recoverable"`)
	}
}

func TestFulfillmentStepByStep(t *testing.T) {
	c := readyCheckout()
	showCheckout(t, c, allBut()).has("fulfillment/methods", `[{
		"id": "method_1", "type": "shipping", "line_item_ids": ["li_1", "li_2"], "selected_destination_id": "home",
		"destinations": [{"id": "work", "address_locality": "Santos"}, {
			"id": "home", "first_name": "Rui", "last_name": "Paz", "phone_number": "+5511900000002",
			"street_address": "Rua Um, 10", "extended_address": "casa 2", "address_locality": "São Paulo",
			"address_region": "SP", "postal_code": "01001000", "address_country": "BR"}],
		"groups": [{"id": "group_1", "line_item_ids": ["li_1", "li_2"], "selected_option_id": "pac", "options": [
			{"id": "pac", "title": "PAC", "description": "5 dias", "carrier": "Correios", "totals": [{"type": "total", "amount": 1500}]},
			{"id": "moto", "title": "moto", "totals": [{"type": "total", "amount": 3000}]}]}]}]`)

	c.Quote.Shipping, c.Quote.Total, c.Quote.ShippingOptions = 0, 9000, c.Quote.ShippingOptions[1:]
	for _, c.Terms.Delivery.ShippingOption = range []string{"", "withdrawn"} {
		d := showCheckout(t, c, allBut())
		d.has("fulfillment/methods/0/groups/0/selected_option_id", `null`)
		d.has("totals/*/type", `["subtotal", "items_discount", "total"]`)
	}

	c.Terms.Delivery.DestinationID = "unknown"
	d := showCheckout(t, c, allBut())
	d.has("fulfillment/methods/0/selected_destination_id", `null`)
	d.has("fulfillment/methods/0/groups", absent)

	c.Quote.NeedsShipping = false
	showCheckout(t, c, allBut()).has("fulfillment", absent)
}

func TestTitlesTellOptionsApart(t *testing.T) {
	c := readyCheckout()
	c.Quote.ShippingOptions = []commerce.ShippingOption{
		{ID: "pac", Title: "PAC", Description: "pac", Carrier: "Correios", Price: 1500},
		{ID: "1", Title: "Rápido", Carrier: "Azul", Description: "1 dia"},
		{ID: "2", Title: "Rápido", Carrier: "Verde"},
		{ID: "3", Title: "Rápido", Carrier: "Verde"},
		{ID: "4", Title: "Moto"},
		{ID: "5", Title: "Moto"},
	}
	const options = "fulfillment/methods/0/groups/0/options/"
	d := showCheckout(t, c, allBut())
	d.has(options+"*/title", `["PAC", "Rápido (Azul)", "Rápido (Verde) (2)", "Rápido (Verde) (3)", "Moto (4)", "Moto (5)"]`)
	d.has(options+"0/description", absent)
	d.has(options+"1/description", `"1 dia"`)
}
