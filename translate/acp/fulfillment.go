package acp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

const digital = "digital"

type details struct {
	Name    string   `json:"name,omitempty"`
	Phone   string   `json:"phone_number,omitempty"`
	Address *address `json:"address,omitempty"`
}

type detailsRequest struct {
	Name    string         `json:"name"`
	Phone   string         `json:"phone_number"`
	Email   string         `json:"email"`
	Address patch[address] `json:"address"`
}

type address struct {
	Name       string `json:"name"`
	Line1      string `json:"line_one"`
	Line2      string `json:"line_two,omitempty"`
	City       string `json:"city"`
	State      string `json:"state"`
	Country    string `json:"country"`
	PostalCode string `json:"postal_code"`
}

type option struct {
	Type        string  `json:"type"`
	ID          string  `json:"id"`
	Title       string  `json:"title"`
	Description string  `json:"description,omitempty"`
	Carrier     string  `json:"carrier,omitempty"`
	Totals      []total `json:"totals"`
}

type selection struct {
	Type     string   `json:"type"`
	OptionID string   `json:"option_id"`
	LineIDs  []string `json:"item_ids"`
}

type fulfillmentRequest struct {
	Details patch[detailsRequest] `json:"fulfillment_details"`
	Groups  []struct {
		Details *detailsRequest `json:"fulfillment_details"`
	} `json:"fulfillment_groups"`
	Selected patch[[]selection] `json:"selected_fulfillment_options"`
}

func (f fulfillmentRequest) addTo(change *commerce.Change) {
	chosen := slices.DeleteFunc(f.Selected.orZero(), func(s selection) bool { return s.Type == digital })
	if len(f.Groups) > 1 || slices.ContainsFunc(chosen, func(s selection) bool { return s.OptionID != chosen[0].OptionID }) {
		change.Problems = append(change.Problems, commerce.Problem{
			Code: "unsupported", Field: commerce.FieldShippingOption, Message: "Esta loja envia tudo junto: use um único endereço e uma única opção de frete.",
		})
		return
	}
	if len(f.Groups) == 1 && f.Groups[0].Details != nil && !f.Details.sent {
		f.Details = patch[detailsRequest]{true, f.Groups[0].Details}
	}
	if !f.Details.sent && !f.Selected.sent {
		return
	}
	sent := f.Details.orZero()
	cleared := f.Details.cleared() || sent.Address.cleared()
	change.Delivery, change.KeepDestinations, change.KeepOption = &commerce.Delivery{}, !sent.Address.sent && !cleared, !f.Selected.sent && !cleared
	if len(chosen) > 0 {
		change.Delivery.ShippingOption = chosen[0].OptionID
	}
	change.Recipient = commerce.Buyer{Email: sent.Email, Phone: sent.Phone}
	change.Recipient.FirstName, change.Recipient.LastName = wire.SplitName(cmp.Or(sent.Name, sent.Address.orZero().Name))
	if a := sent.Address.value; a != nil {
		to := commerce.Address{Phone: sent.Phone, Line1: a.Line1, Line2: a.Line2, City: a.City, State: a.State, PostalCode: a.PostalCode, Country: a.Country}
		to.FirstName, to.LastName = wire.SplitName(cmp.Or(a.Name, sent.Name))
		change.Delivery.Destinations = []commerce.Destination{{Address: to}}
	}
}

// detailsOf is nil until there is an address.
func detailsOf(terms commerce.Terms) *details {
	chosen := terms.Delivery.Chosen()
	if chosen < 0 {
		return nil
	}
	a := terms.Delivery.Destinations[chosen].Address
	name := cmp.Or(strings.TrimSpace(a.FirstName+" "+a.LastName), terms.Buyer.Name())
	return &details{Name: name, Phone: a.Phone, Address: &address{name, a.Line1, a.Line2, a.City, a.State, a.Country, a.PostalCode}}
}

// optionsOf lists a pickup as shipping: ACP's own type needs the store's address, which no shop tells.
func optionsOf(c commerce.Checkout) (options []option, selected []selection) {
	lines := c.Terms.Lines
	if c.Quote.NeedsShipping {
		lines, _ = wire.SplitByDelivery(c.Quote, lines)
	}
	var lineIDs []string
	for _, line := range lines {
		lineIDs = append(lineIDs, line.ID)
	}
	if !c.Quote.NeedsShipping && len(c.Quote.Items) > 0 {
		return []option{{Type: digital, ID: digital, Title: "Entrega digital", Totals: []total{totalOf("total", 0)}}}, []selection{{digital, digital, lineIDs}}
	}
	for i, title := range wire.OptionTitles(c.Quote.ShippingOptions) {
		o := c.Quote.ShippingOptions[i]
		options = append(options, option{"shipping", o.ID, title, wire.OptionDescription(o), o.Carrier, []total{totalOf("total", o.Price)}})
		if o.ID == c.Terms.Delivery.ShippingOption {
			selected = []selection{{"shipping", o.ID, lineIDs}}
		}
	}
	return options, selected
}
