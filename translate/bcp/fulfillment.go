package bcp

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// Everything is shipped together, so there is one method with one group.
const (
	methodID = "method_1"
	groupID  = "group_1"
)

type fulfillment struct {
	Methods   []method          `json:"methods"`
	Available []availableMethod `json:"available_methods,omitempty"`
}

type method struct {
	ID                    string        `json:"id"`
	Type                  string        `json:"type"`
	LineIDs               []string      `json:"line_item_ids"`
	Destinations          []destination `json:"destinations"`
	SelectedDestinationID *string       `json:"selected_destination_id"`
	Groups                []group       `json:"groups,omitempty"`
}

type destination struct {
	ID   string `json:"id"`
	Type string `json:"type,omitempty"`
	Name string `json:"name,omitempty"`
	postalAddress
}

type group struct {
	ID               string   `json:"id"`
	LineIDs          []string `json:"line_item_ids"`
	Options          []option `json:"options"`
	SelectedOptionID *string  `json:"selected_option_id"`
}

type option struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Description is text, and in the new UCP an object.
	Description any     `json:"description,omitzero"`
	Carrier     string  `json:"carrier,omitempty"`
	Totals      []total `json:"totals"`
}

type methodRequest struct {
	ID            string         `json:"id"`
	Type          string         `json:"type"`
	Destinations  *[]destination `json:"destinations"`
	DestinationID string         `json:"selected_destination_id"`
	Groups        []struct {
		OptionID string `json:"selected_option_id"`
	} `json:"groups"`
}

func readFulfillment(change *commerce.Change, member jsontext.Value, agreement protocol.Agreement, whole bool) error {
	if !agreement.Has(protocol.Fulfillment) {
		return nil
	}
	var request struct {
		Methods *[]methodRequest `json:"methods"`
	}
	if err := readMember(member, &request); err != nil || request.Methods == nil {
		return err
	}
	change.Delivery = &commerce.Delivery{}
	methods := *request.Methods
	if len(methods) == 0 {
		return nil
	}
	sent := methods[0]
	if len(methods) == 1 && agreement.IsNewUCP() && (sent.Type == "pickup" || (sent.Type == "" && sent.ID == pickupMethodID)) {
		readPickup(change, sent)
		return nil
	}
	if len(methods) > 1 || len(sent.Groups) > 1 || cmp.Or(sent.Type, "shipping") != "shipping" {
		change.Problems = append(change.Problems, commerce.Problem{
			Code: "fulfillment_unsupported", Field: commerce.FieldAddress,
			Message: `Esta loja envia tudo junto: use um único método, do tipo "shipping", com um único grupo. A retirada, se houver, está entre as suas opções.`,
		})
		return nil
	}
	change.Delivery.DestinationID = sent.DestinationID
	if len(sent.Groups) == 1 {
		change.Delivery.ShippingOption = sent.Groups[0].OptionID
	}
	if sent.Destinations == nil {
		// The specification's own examples choose an option without sending the
		// address again.
		change.KeepDestinations = !whole || sent.ID != "" || sent.DestinationID != ""
		return nil
	}
	for _, d := range *sent.Destinations {
		change.Delivery.Destinations = append(change.Delivery.Destinations, commerce.Destination{ID: d.ID, Address: d.address()})
	}
	return nil
}

// fulfillmentOf is nil for goods that are not shipped.
func fulfillmentOf(checkout commerce.Checkout, agreement protocol.Agreement) *fulfillment {
	if !checkout.Quote.NeedsShipping {
		return nil
	}
	delivery := checkout.Terms.Delivery
	shipping := method{ID: methodID, Type: "shipping"}
	shipped, _ := wire.SplitByDelivery(checkout.Quote, checkout.Terms.Lines)
	for _, line := range shipped {
		shipping.LineIDs = append(shipping.LineIDs, line.ID)
	}
	if collects(checkout, agreement) {
		return &fulfillment{Methods: []method{pickupOf(checkout, shipping.LineIDs, agreement)}}
	}
	options, all := checkout.Quote.ShippingOptions, &fulfillment{}
	if agreement.IsNewUCP() && slices.ContainsFunc(options, isPickup) {
		options, all.Available = slices.DeleteFunc(slices.Clone(options), isPickup), []availableMethod{{"pickup", shipping.LineIDs}}
	}
	for _, d := range delivery.Destinations {
		written := destination{ID: d.ID, postalAddress: postalAddressOf(d.Address)}
		if agreement.IsNewUCP() {
			written.Type = "shipping_address"
		}
		shipping.Destinations = append(shipping.Destinations, written)
	}
	if delivery.Chosen() >= 0 {
		shipping.SelectedDestinationID = &delivery.DestinationID
		shipping.Groups = []group{groupOf(options, delivery.ShippingOption, shipping.LineIDs, agreement)}
	}
	all.Methods = []method{shipping}
	return all
}

func groupOf(options []commerce.ShippingOption, chosen string, lineIDs []string, agreement protocol.Agreement) group {
	all := group{ID: groupID, LineIDs: lineIDs}
	titles := wire.OptionTitles(options)
	for i, o := range options {
		written := option{ID: o.ID, Title: titles[i], Carrier: o.Carrier, Totals: []total{{Type: "total", Amount: o.Price}}}
		if text := wire.OptionDescription(o); text != "" {
			if written.Description = text; agreement.IsNewUCP() {
				written.Description = description{text}
			}
		}
		all.Options = append(all.Options, written)
		if o.ID == chosen {
			all.SelectedOptionID = &chosen
		}
	}
	return all
}
