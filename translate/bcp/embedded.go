package bcp

import (
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// What the host of an embedded checkout may offer to do in its place.
const (
	DelegateInstruments = "payment.instruments_change"
	DelegateCredential  = "payment.credential"
	DelegateAddress     = "fulfillment.address_change"
	delegateWindow      = "window.open"
)

// Delegations are those that an agreement gives a use. Pix needs no credential.
func Delegations(agreement protocol.Agreement) (all []string) {
	if slices.ContainsFunc(agreement.Handlers, func(h protocol.Handler) bool { return h.Card != nil }) {
		all = append(all, DelegateInstruments, DelegateCredential)
	}
	if agreement.Has(protocol.Fulfillment) {
		all = append(all, DelegateAddress)
	}
	return append(all, delegateWindow)
}

type embeddedConfig struct {
	Delegate     []string `json:"delegate"`
	ColorSchemes []string `json:"color_scheme"`
}

func embeddedConfigOf(agreement protocol.Agreement) embeddedConfig {
	return embeddedConfig{Delegations(agreement), []string{"light", "dark"}}
}

// embeddingOf says in a response that its continue_url may be framed.
func embeddingOf(agreement protocol.Agreement) registry {
	service := entity{Version: agreement.Version, Transport: string(protocol.Embedded), Config: embeddedConfigOf(agreement)}
	return registry{agreement.Dialect.WireName(protocol.Shopping): {service}}
}
