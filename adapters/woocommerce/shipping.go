package woocommerce

import (
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// parcel is what WooCommerce calls a package: a part of the cart with rates of
// its own.
type parcel struct {
	ID    scalar `json:"package_id"`
	Rates []rate `json:"shipping_rates"`
	Lines []struct {
		Key scalar `json:"key"`
	} `json:"items"`
}

// shippedLines has the keys of the lines in the packages, from which virtual products are
// left out. It is empty if a package has a line that is not the basket's: a bundle may be
// virtual while its parts, which a plugin adds, are shipped.
func (c cart) shippedLines() (keys []scalar) {
	for _, p := range c.Packages {
		for _, packed := range p.Lines {
			if !slices.ContainsFunc(c.Items, func(l cartLine) bool { return l.Key == packed.Key && l.item != "" }) {
				return nil
			}
			keys = append(keys, packed.Key)
		}
	}
	return keys
}

type rate struct {
	ID           string   `json:"rate_id"`
	Name         string   `json:"name"`
	Description  scalar   `json:"description"`
	DeliveryTime scalar   `json:"delivery_time"`
	Price        string   `json:"price"`
	Tax          string   `json:"taxes"`
	Method       string   `json:"method_id"`
	Meta         metadata `json:"meta_data"`
	Selected     bool     `json:"selected"`
}

func (r rate) isPickup() bool { return r.Method == "local_pickup" || r.Method == "pickup_location" }

// pick selects a rate for a package, or for all of them.
type pick struct {
	Package string `json:"package_id,omitempty"`
	Rate    string `json:"rate_id"`
}

// mostPicks bounds the steps that an agent's text can cause.
const mostPicks = 20

// picksOf reads an option's id. That is a rate's own, or "0=flat_rate:1|1=flat_rate:4"
// where the packages differ, so that it can be selected without asking first.
func picksOf(option string) (picks []pick) {
	if option == "" {
		return nil
	}
	parts := strings.SplitN(option, "|", mostPicks)
	for _, part := range parts {
		parcel, rate, paired := strings.Cut(part, "=")
		if !paired || len(parts) == 1 {
			return []pick{{Rate: option}}
		}
		picks = append(picks, pick{parcel, rate})
	}
	return picks
}

// shippingOptions has one option for each rate. A package that lacks the rate
// goes by its cheapest delivery.
func (t tally) shippingOptions(parcels []parcel, chosen string) (options []commerce.ShippingOption) {
	if slices.ContainsFunc(parcels, func(p parcel) bool { return len(p.Rates) == 0 }) {
		return nil
	}
	for _, offering := range parcels {
		for _, wanted := range offering.Rates {
			option, selected := t.shippingOption(parcels, wanted.ID)
			known := slices.ContainsFunc(options, func(other commerce.ShippingOption) bool { return other.ID == option.ID })
			// The shop answers a choice that it will not take by selecting another.
			if !known && (selected || option.ID != chosen) {
				options = append(options, option)
			}
		}
	}
	return options
}

func (t tally) shippingOption(parcels []parcel, wanted string) (option commerce.ShippingOption, selected bool) {
	var titles, descriptions, picks []string
	uniform, selected := true, true
	option.Pickup = true
	for _, parcel := range parcels {
		r := t.rateFor(parcel, wanted)
		uniform, selected = uniform && r.ID == wanted, selected && r.Selected
		option.Pickup = option.Pickup && r.isPickup()
		option.Price += t.shown(r.Price, r.Tax)
		picks = append(picks, string(parcel.ID)+"="+r.ID)
		titles, descriptions = append(titles, line(r.Name)), append(descriptions, r.describe())
	}
	option.ID = wanted
	if !uniform {
		option.ID = strings.Join(picks, "|")
	}
	option.Title, option.Description = joined(" + ", slices.Compact(titles)...), joined(" + ", slices.Compact(descriptions)...)
	return option, selected
}

func (t tally) rateFor(p parcel, wanted string) rate {
	best := p.Rates[0]
	for _, r := range p.Rates {
		switch {
		case r.ID == wanted:
			return r
		case r.isPickup():
		case best.isPickup() || t.of(r.Price) < t.of(best.Price):
			best = r
		}
	}
	return best
}

func (r rate) describe() string {
	var pickup, forecast string
	if r.isPickup() {
		pickup = joined(": ", "Retirada pelo comprador", line(r.Meta.text("pickup_address")))
	}
	if days := r.Meta.text("_delivery_forecast"); days != "" && days != "0" { // from the Correios plugin
		forecast = "Prazo em dias úteis: " + line(days)
	}
	return joined(". ", pickup, line(string(r.Description)), line(string(r.DeliveryTime)), forecast)
}
