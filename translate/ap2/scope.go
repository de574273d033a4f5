package ap2

import (
	"encoding/json/v2"
	"maps"
	"reflect"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// scope is what a buyer agrees to in a checkout of BCP or UCP. Titles, messages and the
// options that were not chosen may change under a mandate; these may not.
type scope struct {
	ID       string `json:"id"`
	Currency string `json:"currency"`
	Lines    []struct {
		Item struct {
			ID    string `json:"id"`
			Price int64  `json:"price"`
		} `json:"item"`
		Quantity int      `json:"quantity"`
		Totals   []amount `json:"totals"`
	} `json:"line_items"`
	Totals      []amount       `json:"totals"`
	Buyer       map[string]any `json:"buyer"`
	Fulfillment struct {
		Methods []struct {
			Destinations []map[string]any `json:"destinations"`
			Chosen       string           `json:"selected_destination_id"`
			Groups       []struct {
				Chosen string `json:"selected_option_id"`
			} `json:"groups"`
		} `json:"methods"`
	} `json:"fulfillment"`
	// Rest is left with the members of vendors' extensions.
	Rest map[string]any `json:",embed"`
}

type amount struct {
	Type   string `json:"type"`
	Amount int64  `json:"amount"`
}

func scopeOf(checkout []byte) (s scope, err error) {
	err = json.Unmarshal(checkout, &s)
	maps.DeleteFunc(s.Rest, func(name string, _ any) bool { return protocol.IsBaseMember(name) })
	for i := range s.Fulfillment.Methods {
		method := &s.Fulfillment.Methods[i]
		method.Destinations = slices.DeleteFunc(method.Destinations, func(d map[string]any) bool { return d["id"] != method.Chosen })
	}
	return s, err
}

// Covers compares the checkout inside a mandate with the one that is to be bought.
func Covers(signed, present []byte) *Fault {
	then, err := scopeOf(signed)
	now, nowErr := scopeOf(present)
	if err != nil || nowErr != nil {
		return Faultf(ScopeMismatch, "what it holds is not a checkout")
	}
	// A request to complete may add to the buyer, as with a tax id. Consent is no term of the sale.
	delete(then.Buyer, "consent")
	sameBuyer := true
	for name, value := range then.Buyer {
		sameBuyer = sameBuyer && reflect.DeepEqual(value, now.Buyer[name])
	}
	for _, part := range []struct {
		name string
		same bool
	}{
		{"id", then.ID == now.ID},
		{"line_items", reflect.DeepEqual(then.Lines, now.Lines)},
		{"totals", then.Currency == now.Currency && slices.Equal(then.Totals, now.Totals)},
		{"fulfillment", reflect.DeepEqual(then.Fulfillment, now.Fulfillment)},
		{"buyer", sameBuyer},
		{"extensions", reflect.DeepEqual(then.Rest, now.Rest)},
	} {
		if !part.same {
			return Faultf(ScopeMismatch, "the checkout in it differs in its %s; have the buyer sign the one in this reply", part.name)
		}
	}
	return nil
}
