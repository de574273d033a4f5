package bcp

import (
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// Only the new UCP's schema lets a store be a destination. There, each of the shop's
// pickup options is a location with that one option; elsewhere it stays among the
// shipping options.

type availableMethod struct {
	Type    string   `json:"type"`
	LineIDs []string `json:"line_item_ids"`
}

// readPickup keeps the buyer's address, from which the shop tells where they can collect.
func readPickup(change *commerce.Change, sent methodRequest) {
	change.Delivery, change.KeepDestinations = &commerce.Delivery{Pickup: true, ShippingOption: sent.DestinationID}, true
}

// collects reports whether the checkout is shown with a pickup method.
func collects(checkout commerce.Checkout, agreement protocol.Agreement) bool {
	delivery := checkout.Terms.Delivery
	chosen, _ := checkout.Quote.Option(delivery.ShippingOption)
	return agreement.IsNewUCP() && (chosen.Pickup || (delivery.Pickup && slices.ContainsFunc(checkout.Quote.ShippingOptions, isPickup)))
}

func isPickup(option commerce.ShippingOption) bool { return option.Pickup }

// pickupMethodID differs from methodID, so that a request may name it with no type.
const pickupMethodID = "method_2"

func pickupOf(checkout commerce.Checkout, lineIDs []string, agreement protocol.Agreement) method {
	pickup := method{ID: pickupMethodID, Type: "pickup", LineIDs: lineIDs}
	titles := wire.OptionTitles(checkout.Quote.ShippingOptions)
	for i, o := range checkout.Quote.ShippingOptions {
		if !o.Pickup {
			continue
		}
		pickup.Destinations = append(pickup.Destinations, destination{ID: o.ID, Type: "business_location", Name: titles[i]})
		if o.ID == checkout.Terms.Delivery.ShippingOption {
			pickup.SelectedDestinationID = &o.ID
			pickup.Groups = []group{groupOf([]commerce.ShippingOption{o}, o.ID, lineIDs, agreement)}
		}
	}
	return pickup
}
