package woocommerce

import (
	"context"
	"encoding/json/v2"
	"fmt"

	"github.com/caddybcp/caddy-bcp/commerce"
)

const cartFields = "items,coupons,fees,totals,needs_shipping,shipping_rates,billing_address.email,errors"

// cart is the Store API's. Amounts leave out tax, but for an item's Prices.
type cart struct {
	Items   []cartLine   `json:"items"`
	Coupons []cartCoupon `json:"coupons"`
	Fees    []struct {
		Name   string `json:"name"`
		Totals struct {
			Total string `json:"total"`
			Tax   string `json:"total_tax"`
		} `json:"totals"`
	} `json:"fees"`
	Totals struct {
		currency
		// These two are null while no shipping is calculated.
		Shipping    *string `json:"total_shipping"`
		ShippingTax *string `json:"total_shipping_tax"`
		Tax         string  `json:"total_tax"`
		Total       string  `json:"total_price"`
		TaxLines    []struct {
			Name string `json:"name"`
		} `json:"tax_lines"`
	} `json:"totals"`
	Billing struct {
		Email string `json:"email"`
	} `json:"billing_address"`
	NeedsShipping bool        `json:"needs_shipping"`
	Packages      []parcel    `json:"shipping_rates"`
	Errors        []objection `json:"errors"`
}

type cartCoupon struct {
	Code   string `json:"code"`
	Totals struct {
		Discount string `json:"total_discount"`
		Tax      string `json:"total_discount_tax"`
	} `json:"totals"`
}

type cartLine struct {
	Key      scalar `json:"key"`
	ID       int64  `json:"id"`
	Quantity int    `json:"quantity"`
	Limits   struct {
		Maximum int `json:"maximum"`
	} `json:"quantity_limits"`
	Name       string   `json:"name"`
	Images     []image  `json:"images"`
	Variation  []choice `json:"variation"`
	Visibility string   `json:"catalog_visibility"`
	// Prices are as the storefront's cart shows them, with tax or without.
	Prices struct {
		Price string `json:"price"`
	} `json:"prices"`
	Totals struct {
		Subtotal    string `json:"line_subtotal"`
		SubtotalTax string `json:"line_subtotal_tax"`
		Total       string `json:"line_total"`
		TotalTax    string `json:"line_total_tax"`
	} `json:"totals"`

	// item is the basket's name for the line; empty for one that a plugin added.
	item string
}

// filled is a new cart into which a basket was put, and how that went.
type filled struct {
	cart
	session
	// items and coupons have what the shop said to each of the basket's, or nil.
	items, coupons []*objection
	customer       *objection
}

// fill puts a basket into a new cart. The address comes after the items, or a
// carrier's plugin would ask for rates once for each of them.
func (s *Shop) fill(ctx context.Context, basket commerce.Basket) (f filled, err error) {
	var steps []step
	add := func(action, fields string, body any) {
		steps = append(steps, step{Path: storeAPI + "cart/" + action + "?_fields=" + fields, Body: body})
	}
	for _, item := range basket.Items {
		id, _ := parseItemID(item.ID)
		add("add-item", "errors", struct {
			ID        int64    `json:"id"`
			Quantity  int      `json:"quantity"`
			Variation []choice `json:"variation,omitempty"`
		}{id.number, item.Quantity, id.variation()})
	}
	add("update-customer", cartFields, customerOf(basket))
	for _, code := range basket.Coupons {
		add("apply-coupon", cartFields, struct {
			Code string `json:"code"`
		}{code})
	}
	if basket.Address != nil {
		for _, pick := range picksOf(basket.ShippingOption) {
			add("select-shipping-rate", cartFields, pick)
		}
	}
	var outcomes []outcome
	if f.session, outcomes, err = s.api.batch(ctx, steps); err != nil {
		return f, err
	}
	said, last := make([]*objection, len(outcomes)), 0
	for i, outcome := range outcomes {
		if said[i] = outcome.objection(); said[i] == nil {
			last = i
		}
	}
	n := len(basket.Items)
	f.items, f.customer, f.coupons = said[:n], said[n], said[n+1:][:len(basket.Coupons)]
	if f.customer != nil {
		return f, nil
	}
	if err := json.Unmarshal(outcomes[last].Body, &f.cart); err != nil {
		return f, misconfigured(fmt.Errorf("reading the cart: %w", unreadable(err)))
	}
	f.nameLines(basket.Items)
	return f, nil
}

// nameLines relies on lines keeping the order in which they were added, since
// those of one variation with different choices share an id.
func (f *filled) nameLines(items []commerce.Item) {
	for i, item := range items {
		id, _ := parseItemID(item.ID)
		for j := range f.Items {
			if line := &f.Items[j]; f.items[i] == nil && line.ID == id.number && line.item == "" {
				line.item = item.ID
				break
			}
		}
	}
}

func (c cart) line(item string) (cartLine, bool) {
	for _, line := range c.Items {
		if line.item == item {
			return line, true
		}
	}
	return cartLine{}, false
}
