package protocol

import "slices"

// Agreement is what a shop and a platform have in common.
type Agreement struct {
	Dialect      Dialect
	Version      string
	Capabilities []Capability
	Handlers     []Handler
	// WebhookURL is where the platform wants its orders, or empty.
	WebhookURL string
}

// Whole is the agreement with a platform that takes all of the offer.
func (o Offer) Whole() Agreement {
	return Agreement{Dialect: o.Dialect, Version: o.Version, Capabilities: o.Capabilities, Handlers: o.Handlers}
}

// Recall is an earlier agreement, without its handlers, from its version and those of
// its capabilities.
func (o Offer) Recall(version string, versions map[string]string) Agreement {
	agreement := Agreement{Dialect: o.Dialect, Version: version}
	for _, capability := range o.Capabilities {
		if agreed := versions[capability.Name]; agreed != "" {
			capability.Versions = []string{agreed}
			agreement.Capabilities = append(agreement.Capabilities, capability)
		}
	}
	return agreement
}

// IsNewUCP reports whether the wire has the changes of UCP 2026-08-25. BCP was
// forked before them.
func (a Agreement) IsNewUCP() bool { return a.Dialect == UCP && a.Version >= UCPCurrent }

// Has reports whether a capability is active.
func (a Agreement) Has(name string) bool {
	return slices.ContainsFunc(a.Capabilities, func(c Capability) bool { return c.Name == name })
}

// UsesMandates reports whether the AP2 extension is active, under either name.
func (a Agreement) UsesMandates() bool {
	return slices.ContainsFunc(a.Capabilities, Capability.IsMandates)
}

// IsMandates reports whether the capability is the AP2 extension.
func (c Capability) IsMandates() bool { return c.Name == AP2Mandate || c.Name == MovedAP2Mandate }

// Handler finds an active payment handler by its name.
func (a Agreement) Handler(name string) (Handler, bool) {
	i := slices.IndexFunc(a.Handlers, func(h Handler) bool { return h.Name == name })
	if i < 0 {
		return Handler{}, false
	}
	return a.Handlers[i], true
}

// For narrows the agreement to one root capability and its extensions, which
// is all that a response may list.
func (a Agreement) For(root string) Agreement {
	a.Capabilities = slices.DeleteFunc(slices.Clone(a.Capabilities), func(c Capability) bool {
		return c.Name != root && !slices.Contains(c.Extends, root)
	})
	return a
}
