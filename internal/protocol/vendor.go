package protocol

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Vendor is what a vendor's extension has that the protocol's own do not need.
type Vendor struct {
	SpecURL, SchemaURL string
	// Protocol and Needs bound the version of the protocol, and those of the
	// capabilities that it extends.
	Protocol Range
	Needs    map[string]Range
	// Requests has the rules for each kind of request that it adds to.
	Requests map[RequestKind]VendorRequest
}

// Range is an inclusive range of versions. An empty bound is none.
type Range struct {
	Min string `json:"min"`
	Max string `json:"max"`
}

// Holds reports whether a version is in the range.
func (r Range) Holds(version string) bool {
	return version >= r.Min && (r.Max == "" || version <= r.Max)
}

// RequestKind is an operation, and whether its body is only a part of the resource.
type RequestKind struct {
	Operation Operation
	Partial   bool
}

// VendorRequest is what an extension adds to one kind of request.
type VendorRequest struct {
	Schema    *jsonschema.Schema
	Validator Validator
	// Members are those to keep for the shop.
	Members Shape
	// Required are the vendor's own among them that the request must have.
	Required []string
}

// Shape names members of an object, or of each object in a list, and what to keep
// of each. A nil Shape keeps all.
type Shape map[string]Shape

// Fits reports whether a capability's needs are met by the versions agreed on.
func (c Capability) Fits(agreed []Capability) bool {
	if c.Vendor == nil {
		return true
	}
	for _, other := range agreed {
		if needed, bounded := c.Vendor.Needs[other.Name]; bounded && !needed.Holds(other.Versions[0]) {
			return false
		}
	}
	return true
}

// RequiredFields are the vendors' members without which no checkout is made. One that
// came from a cart or a conversation may lack them all the same.
func (a Agreement) RequiredFields() (names []string) {
	for _, capability := range a.Capabilities {
		if capability.Vendor != nil {
			names = append(names, capability.Vendor.Requests[RequestKind{Operation: CreateCheckout}].Required...)
		}
	}
	return names
}

// Add offers a vendor's extension at each version that it allows, and reports
// whether there was one.
func (o Offers) Add(extension Capability) (offered bool) {
	for version, offer := range o {
		if extension.Vendor.Protocol.Holds(version) {
			offer.Capabilities = append(offer.Capabilities, extension)
			o[version], offered = offer, true
		}
	}
	return offered
}

// IsBaseMember reports whether the protocol itself gives a cart or a checkout a
// member of this name.
func IsBaseMember(name string) bool {
	return slices.Contains([]string{
		"ucp", "id", "cart_id", "status", "currency", "line_items", "buyer", "context", "signals", "attribution", "fulfillment",
		"discounts", "totals", "payment", "order", "messages", "seller_identity", "links", "expires_at", "continue_url", "ap2",
	}, name)
}
