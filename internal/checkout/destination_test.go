package checkout

import (
	"reflect"
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestAnUpdateToAnUnknownDestinationChangesNothingWhereTheProtocolSaysSo(t *testing.T) {
	r := newRig(t)
	r.caller.RejectsUnknownDestination = true
	id := r.must(r.create(commerce.Change{Lines: lines("vase", 1), Buyer: &ana, Delivery: shipTo(paulista, "pac")})).ID
	before := r.must(r.update(id, choosePix))
	choosing := func(delivery commerce.Delivery) commerce.Change {
		return commerce.Change{Buyer: &commerce.Buyer{FirstName: "Bia", Email: ana.Email}, Delivery: &delivery, KeepDestinations: delivery.Destinations == nil}
	}
	for unknown, delivery := range map[string]commerce.Delivery{
		"office": {DestinationID: "office"},
		"dest_1": {DestinationID: "dest_1", Destinations: []commerce.Destination{{ID: "home", Address: paulista}}},
		"centro": {Pickup: true, ShippingOption: "centro"},
		"pac":    {Pickup: true, ShippingOption: "pac"},
	} {
		after := r.must(r.update(id, choosing(delivery)))
		if !slices.Contains(after.Problems, noSuchDestination) || !reflect.DeepEqual(after.Terms, before.Terms) || after.Charge == nil || after.Charge.ID != before.Charge.ID {
			t.Errorf("%s: got %+v", unknown, after)
		}
	}
	r.expect(r.get(id), commerce.Ready)

	if view := r.must(r.update(id, choosing(commerce.Delivery{DestinationID: "dest_1", ShippingOption: "pac"}))); view.Terms.Buyer.FirstName != "Bia" {
		t.Errorf("a known destination gives %+v", view)
	}
	r.caller.RejectsUnknownDestination = false
	r.expect(r.must(r.update(id, choosing(commerce.Delivery{DestinationID: "office"}))), commerce.Incomplete, commerce.CodeMissing)
}
