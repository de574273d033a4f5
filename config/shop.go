// Package config holds a shop's settings, their defaults and their validation.
// A setting left at its zero value takes its default.
//
// The settings' JSON is kept from release to release, but the package is no part of the
// promised API.
package config

import "github.com/caddybcp/caddy-bcp/commerce"

// Shop is everything about one shop but its adapter and its PSP.
type Shop struct {
	// URL is the public origin at which agents reach the gateway. Endpoints are
	// advertised under it and signatures are checked against it. It is HTTPS
	// unless its host is loopback.
	URL string `json:"url"`

	// ID ties stored checkouts, orders and keys to this shop. Default: the host
	// name of URL. Set it to the old name before moving to another domain.
	ID string `json:"id,omitempty"`

	// Seller is the merchant of record. Required.
	Seller Seller `json:"seller"`

	// ContinueURL is where a buyer enters the shop when there is no checkout to
	// show, or the adapter cannot open its basket: the cart or home page. Default: URL.
	ContinueURL string `json:"continue_url,omitempty"`

	// Pages are what buyers see in a browser.
	Pages Pages `json:"pages,omitzero"`

	// Links are the policies shown with every checkout.
	Links []Link `json:"links,omitempty"`

	// Withdrawal is the notice of the buyer's right to withdraw.
	Withdrawal Withdrawal `json:"withdrawal,omitzero"`

	// Require lists what buyers must give besides a name, an e-mail address and
	// what the adapter needs: last_name, phone, tax_id, number, district.
	Require []commerce.Field `json:"require,omitempty"`

	// ApprovedPlatforms are profile URLs that are trusted beforehand. They are
	// outside the discovery budget and the Strangers budget.
	ApprovedPlatforms []string `json:"approved_platforms,omitempty"`

	// Anonymous serves requests that carry no signature. They read no orders and
	// get no webhooks. Default: signatures are required.
	Anonymous bool `json:"anonymous,omitempty"`

	// Development allows platform profiles and webhooks on loopback, over HTTP
	// too. It is refused unless URL is loopback.
	Development bool `json:"development,omitempty"`

	Access
	Policy
	Payments

	ACP ACP `json:"acp,omitzero"`
	AP2 AP2 `json:"ap2,omitzero"`

	// Protocols are those to serve, out of bcp, ucp, acp and ap2. The paths of one that
	// is left out go to the shop. Default: all.
	Protocols []string `json:"protocols,omitempty"`

	// Transports are those to serve, out of rest, mcp, a2a and embedded. Default: all.
	Transports []string `json:"transports,omitempty"`

	// Versions are further dates (YYYY-MM-DD) to serve as versions of BCP.
	// Its draft takes the date of each build of its site as its version.
	Versions []string `json:"versions,omitempty"`

	Alerts    Alerts    `json:"alerts,omitzero"`
	Origin    Origin    `json:"origin,omitzero"`
	Calls     Calls     `json:"calls,omitzero"`
	Catalog   Catalog   `json:"catalog,omitzero"`
	Lifetimes Lifetimes `json:"lifetimes,omitzero"`
	Limits    Limits    `json:"limits,omitzero"`
	Strangers Strangers `json:"strangers,omitzero"`
	Timeouts  Timeouts  `json:"timeouts,omitzero"`
	Polling   Polling   `json:"polling,omitzero"`
}

// Seller identifies the merchant to buyers.
type Seller struct {
	// Name is the legal name (razão social).
	Name string `json:"name"`
	// CNPJ may be written with or without its mask.
	CNPJ    string         `json:"cnpj"`
	Address *SellerAddress `json:"address,omitempty"`
}

// SellerAddress is the merchant's physical address.
type SellerAddress struct {
	// Street includes the number, and may go on with complement and district.
	Street     string `json:"street"`
	City       string `json:"city"`
	State      string `json:"state"`
	PostalCode string `json:"postal_code"`
}

// Link points to a policy.
type Link struct {
	// Type is privacy_policy, terms_of_service, refund_policy, shipping_policy,
	// faq, or a name of your own, which then needs a Title.
	Type string `json:"type"`
	// URL is absolute, or a path on the site of the shop's ContinueURL.
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
}

// Withdrawal describes the right to withdraw from a purchase made at a
// distance (Código de Defesa do Consumidor, art. 49).
type Withdrawal struct {
	// Days are counted from delivery. Default and minimum: 7.
	Days int `json:"days,omitempty"`
	// Notice is shown to the buyer. Default: a sentence that states Days.
	Notice string `json:"notice,omitempty"`
	// Channel is where a buyer asks to return goods: a URL or an e-mail address.
	// Default: the shop's ContinueURL.
	Channel string `json:"channel,omitempty"`
}
