package protocol

import (
	"slices"
	"strings"
)

// ownDates are the versions that BCP's fixtures give to single entities.
var ownDates = map[string]string{
	FiscalIdentity: "2026-07-03", NFe: "2026-07-03", PixHandler: "2026-07-08", Tax: "2026-07-14", Returns: "2026-07-27",
}

// Features is what a shop can do beyond carts and checkouts.
type Features struct {
	Shipping, Coupons, Orders, Search, Lookup bool
	Consent, Tax, Invoices                    bool
	// Linking is true if buyers can sign in at the merchant's own provider.
	Linking bool
	// Mandates is true if AP2's are verified.
	Mandates bool
	// Pix is true if charges can be issued, and Sandbox if they move no money.
	Pix, Sandbox bool
}

// Offer is what a shop declares at one version of a dialect.
type Offer struct {
	Dialect      Dialect
	Version      string
	Capabilities []Capability
	Handlers     []Handler
}

// Has reports whether a capability is offered.
func (o Offer) Has(name string) bool { return o.Whole().Has(name) }

// Capability is a capability or, if it Extends others, an extension.
type Capability struct {
	Name string
	// Versions has the latest first. Once negotiated it has one.
	Versions []string
	Extends  []string
	// Vendor is nil for the protocol's own.
	Vendor *Vendor
}

// Handler is a payment handler.
type Handler struct {
	Name, ID string
	// Versions has the one to declare first. Once negotiated it has one.
	Versions    []string
	Instruments []string
	Sandbox     bool
	// Card is nil for Pix.
	Card *CardHandler
}

// CardHandler is what a card's handler declares.
type CardHandler struct {
	Spec, Schema string
	// Brands is nil for any.
	Brands       []string
	Config       map[string]any
	Installments int
	// These are as in card.Handler.
	PSP, DelegatedTo    string
	TakesAuthentication bool
}

// Offers is a shop's Offer at each version of a dialect that it serves.
type Offers map[string]Offer

// NewOffers derives BCP's offers from what a shop can do.
func NewOffers(features Features, extraVersions []string) Offers {
	served := append([]string{CurrentVersion, FixtureVersion}, extraVersions...)
	offers := Offers{}
	for _, version := range served {
		offers[version] = features.offer(BCP, version, func(name string) []string { return datesOf(name, version, served) })
	}
	return offers
}

// NewUCPOffers derives UCP's, in which each capability has its profile's version.
func NewUCPOffers(features Features) Offers {
	offers := Offers{}
	for _, version := range []string{UCPCurrent, UCPOlder} {
		offers[version] = features.offer(UCP, version, func(name string) []string {
			if name == PixHandler {
				return datesOf(name, CurrentVersion, []string{CurrentVersion, FixtureVersion})
			}
			return []string{version}
		})
	}
	return offers
}

// AddHandlers offers payment handlers at every version.
func (o Offers) AddHandlers(handlers []Handler) {
	for version, offer := range o {
		offer.Handlers = append(offer.Handlers, handlers...)
		o[version] = offer
	}
}

func (f Features) offer(dialect Dialect, version string, dates func(name string) []string) Offer {
	offer := Offer{Dialect: dialect, Version: version}
	add := func(wanted bool, name string, parents ...string) {
		offered := slices.DeleteFunc(slices.Clone(parents), func(parent string) bool { return !offer.Has(parent) })
		if wanted && (len(offered) > 0 || len(parents) == 0) {
			offer.Capabilities = append(offer.Capabilities, Capability{Name: name, Versions: dates(name), Extends: offered})
		}
	}
	add(true, Checkout)
	add(f.Orders, Order)
	add(true, Cart)
	add(f.Search, CatalogSearch)
	add(f.Lookup, CatalogLookup)
	add(f.Linking, IdentityLinking)
	add(f.Shipping, Fulfillment, Checkout)
	add(f.Coupons, Discount, Checkout, Cart)
	if offer.Whole().IsNewUCP() {
		add(f.Consent, BuyerConsent, Checkout, Cart)
		add(f.Mandates, MovedAP2Mandate, Checkout)
	} else {
		add(f.Consent, BuyerConsent, Checkout)
		add(f.Mandates, AP2Mandate, Checkout)
	}
	// The schemas of the Brazilian extensions extend only BCP's own capabilities.
	if dialect != UCP {
		add(true, FiscalIdentity, Checkout, Order)
		add(f.Tax, Tax, Checkout, Order)
		add(f.Invoices, NFe, Order)
		add(f.Orders, Returns, Order)
	}
	if f.Pix {
		offer.Handlers = []Handler{{Name: PixHandler, ID: "pix", Versions: dates(PixHandler), Instruments: []string{"pix"}, Sandbox: f.Sandbox}}
	}
	return offer
}

// datesOf lists every date under which a platform of this protocol version may
// know the entity. Negotiation needs an exact match, and all mean the same.
func datesOf(name, version string, served []string) []string {
	dates := slices.DeleteFunc(slices.Clone(served), func(date string) bool { return date > version })
	if own, ok := ownDates[name]; ok {
		dates = append(dates, own)
	}
	slices.SortFunc(dates, func(a, b string) int { return strings.Compare(b, a) })
	return slices.Compact(dates)
}
