package ap2

import (
	"encoding/json/v2"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Anyone can have constraints evaluated, so the work is bounded.
const (
	mostConstraints  = 16
	mostRequirements = 256
)

// Constraints are those of an open checkout mandate.
type Constraints []constraint

type constraint struct {
	Type    string `json:"type"`
	Allowed []struct {
		ID      string `json:"id"`
		Website string `json:"website"`
	} `json:"allowed"`
	Items []requirement `json:"items"`
}

type requirement struct {
	Acceptable []struct {
		ID string `json:"id"`
	} `json:"acceptable_items"`
	Quantity int `json:"quantity"`
}

const (
	allowedMerchants = "checkout.allowed_merchants"
	lineItems        = "checkout.line_items"
)

// ReadConstraints reads a decoded claim. A constraint that is unknown or withheld fails.
func ReadConstraints(claim any) (constraints Constraints, _ *Fault) {
	unresolved := func(format string, args ...any) (Constraints, *Fault) {
		fault := Faultf(ScopeMismatch, format, args...)
		fault.Unresolved = true
		return nil, fault
	}
	encoded, err := json.Marshal(claim)
	if err != nil || json.Unmarshal(encoded, &constraints) != nil || len(constraints) > mostConstraints {
		return unresolved("the constraints of the open mandate are malformed, or more than %d", mostConstraints)
	}
	requirements := 0
	for _, c := range constraints {
		requirements += len(c.Items)
		switch {
		case c.Type == "":
			return unresolved("a constraint is withheld, or has no type")
		case c.Type != allowedMerchants && c.Type != lineItems:
			return unresolved("the constraint %.100q is unknown", c.Type)
		case slices.ContainsFunc(c.Items, func(r requirement) bool { return r.Quantity < 1 || r.Quantity > commerce.MaxQuantity }):
			return unresolved("an entry of %s is withheld, or has no valid quantity", lineItems)
		}
	}
	if requirements > mostRequirements || !slices.ContainsFunc(constraints, func(c constraint) bool { return c.Type == lineItems }) {
		return unresolved("an open mandate needs %s, with up to %d entries", lineItems, mostRequirements)
	}
	return constraints, nil
}

// Check evaluates the constraints for a purchase.
func (constraints Constraints) Check(merchant Merchant, items []commerce.Item) *Fault {
	for _, c := range constraints {
		met := c.Type == lineItems && fulfil(items, c.Items)
		for _, allowed := range c.Allowed {
			met = met || (c.Type == allowedMerchants && (merchant.Is(allowed.ID) || merchant.Is(allowed.Website)))
		}
		if !met {
			return Faultf(ScopeMismatch, "the constraint %s is not met", c.Type)
		}
	}
	return nil
}
