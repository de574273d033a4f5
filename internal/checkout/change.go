package checkout

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func (r *run) amended(request Request, change commerce.Change) commerce.Change {
	if request.Amend == nil {
		return change
	}
	return request.Amend(commerce.Checkout{Terms: r.c.Terms, Problems: r.c.Problems}, change)
}

// termsAfter is apply for the caller, who may bring a customer.
func (r *run) termsAfter(change commerce.Change) commerce.Terms {
	change.Extras.Customer = r.caller.Customer
	before, after := r.c.Terms, apply(r.c.Terms, change)
	// What an agent can neither send nor see, it does not remove by leaving it out.
	if before.Buyer.Email != after.Buyer.Email {
		return after
	}
	if !r.caller.CanShip && len(after.Delivery.Destinations) == 0 {
		after.Delivery = before.Delivery
	}
	if !r.caller.CanSendTaxID && after.Buyer.TaxID == "" {
		after.Buyer.TaxID, after.Buyer.TaxIDKind = before.Buyer.TaxID, before.Buyer.TaxIDKind
	}
	return after
}

// apply returns the terms after a change, tidied.
func apply(terms commerce.Terms, change commerce.Change) commerce.Terms {
	if change.Lines != nil {
		terms.Lines = nameLines(*change.Lines, terms.Lines)
	}
	if change.Coupons != nil {
		terms.Coupons = *change.Coupons
	}
	if change.Buyer != nil {
		buyer := *change.Buyer
		if change.MergeBuyer {
			buyer = mergeBuyers(buyer, terms.Buyer)
		}
		terms.Buyer = buyer
	}
	if terms.Buyer.Name() != "" {
		change.Recipient.FirstName, change.Recipient.LastName = "", ""
	}
	terms.Buyer = mergeBuyers(terms.Buyer, change.Recipient)
	if change.Delivery != nil {
		sent := *change.Delivery
		if change.KeepOption {
			sent.ShippingOption = terms.Delivery.ShippingOption
		}
		terms.Delivery = applyDelivery(terms.Delivery, sent, change.KeepDestinations)
	}
	if change.Pix != nil {
		terms.Card, terms.CardBrand = commerce.Instrument{}, ""
	} else if change.Card != nil {
		terms.Card, terms.CardBrand = change.Card.Instrument, change.Card.Brand
	}
	terms.NeedsApproval, terms.Authenticates = terms.NeedsApproval || change.NeedsApproval, terms.Authenticates || change.Authenticates
	terms.Extras = applyExtras(terms.Extras, change.Extras, change.Lines != nil && !change.KeepExtras)
	return tidy(terms)
}

func mergeBuyers(sent, stored commerce.Buyer) commerce.Buyer {
	return commerce.Buyer{
		FirstName: cmp.Or(sent.FirstName, stored.FirstName),
		LastName:  cmp.Or(sent.LastName, stored.LastName),
		Email:     cmp.Or(sent.Email, stored.Email),
		Phone:     cmp.Or(sent.Phone, stored.Phone),
		TaxID:     cmp.Or(sent.TaxID, stored.TaxID),
		TaxIDKind: cmp.Or(sent.TaxIDKind, stored.TaxIDKind),
	}
}

// nameLines gives each line an id: the one it came with if that is ours, else
// that of an earlier line of the same item, else a new one.
func nameLines(sent, stored []commerce.Line) []commerce.Line {
	lines := slices.Clone(sent)
	free := make(map[string]bool, len(stored))
	byItem := make(map[string][]string, len(stored))
	for _, line := range stored {
		free[line.ID] = true
		byItem[line.ItemID] = append(byItem[line.ItemID], line.ID)
	}
	for i, line := range lines {
		if free[line.ID] {
			free[line.ID] = false
		} else {
			lines[i].ID = ""
		}
	}
	newID := counter("li", func(id string) bool { _, used := free[id]; return used })
	for i, line := range lines {
		if line.ID != "" {
			continue
		}
		earlier := byItem[line.ItemID]
		if j := slices.IndexFunc(earlier, func(id string) bool { return free[id] }); j >= 0 {
			lines[i].ID, free[earlier[j]] = earlier[j], false
		} else {
			lines[i].ID = newID()
		}
	}
	return lines
}

// counter yields prefix_1, prefix_2 and so on, but none that is used.
func counter(prefix string, used func(string) bool) func() string {
	n := 0
	return func() string {
		for {
			n++
			if id := fmt.Sprintf("%s_%d", prefix, n); !used(id) {
				return id
			}
		}
	}
}

func applyDelivery(stored, sent commerce.Delivery, keep bool) commerce.Delivery {
	if keep {
		sent.Destinations = stored.Destinations
		sent.DestinationID = cmp.Or(sent.DestinationID, stored.DestinationID)
		return sent
	}
	destinations := slices.Clone(sent.Destinations)
	newID := counter("dest", func(id string) bool {
		return (commerce.Delivery{Destinations: destinations, DestinationID: id}).Chosen() >= 0
	})
	for i, destination := range destinations {
		stored.DestinationID = destination.ID
		if destination.ID == "" {
			destinations[i].ID = newID()
		} else if j := stored.Chosen(); j >= 0 && destination.Address == (commerce.Address{}) {
			destinations[i] = stored.Destinations[j] // named by its id alone
		}
	}
	sent.Destinations = destinations
	if len(destinations) == 1 && sent.DestinationID == "" {
		sent.DestinationID = destinations[0].ID
	}
	return sent
}

// choosesUnknownDestination is true of an id that is not among the addresses after the
// change or, for a pickup, among the places last shown.
func choosesUnknownDestination(change commerce.Change, after commerce.Terms, shown commerce.Quote) bool {
	sent := change.Delivery
	if sent == nil {
		return false
	}
	if sent.Pickup {
		place, _ := shown.Option(sent.ShippingOption)
		return sent.ShippingOption != "" && !place.Pickup
	}
	return sent.DestinationID != "" && after.Delivery.Chosen() < 0
}

// sameOrder reports whether two sets of terms would place the same order.
func sameOrder(a, b commerce.Terms, shipped bool) bool {
	// The shop may have acted on a consent since it took the order.
	for purpose, granted := range a.Extras.Consent.Granted {
		if granted && !b.Extras.Consent.Granted[purpose] {
			return false
		}
	}
	before, _ := essence(a, shipped)
	after, valid := essence(b, shipped)
	return valid && a.HandlerID() == b.HandlerID() && a.NeedsApproval == b.NeedsApproval && reflect.DeepEqual(before, after)
}

// essence is the order that terms would place, in one form, and whether all of it is valid.
func essence(terms commerce.Terms, shipped bool) (commerce.Basket, bool) {
	if !shipped {
		terms.Delivery = commerce.Delivery{}
	}
	basket, problems := basketOf(terms)
	slices.SortFunc(basket.Items, func(x, y commerce.Item) int { return strings.Compare(x.ID, y.ID) })
	for i, code := range basket.Coupons {
		basket.Coupons[i] = strings.ToUpper(code)
	}
	slices.Sort(basket.Coupons)
	// The rest of the extras tells about the order, and is no part of it.
	extras := basket.Extras
	basket.Extras = commerce.Extras{
		Customer: commerce.Customer{ID: extras.Customer.ID}, Claims: slices.Sorted(slices.Values(extras.Claims)), Fields: extras.Fields,
	}
	return basket, !blocked(problems)
}
