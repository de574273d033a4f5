// Package acp translates between the commerce vocabulary and the JSON of the Agentic
// Commerce Protocol, 2026-04-17. Its functions are pure.
//
// It is the gateway's own, and no part of the promised API.
package acp

import (
	"net/http"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// Seller is what ACP's replies say about the shop.
type Seller struct {
	// Origin is the gateway's public URL, and ContinueURL the shop's own entrance.
	Origin, ContinueURL string
	Name                string
	// Links have BCP's names for their types.
	Links            []Link
	WithdrawalNotice string
	// Offer says what the shop can do.
	Offer     protocol.Offer
	Acquirers []Acquirer
}

// Link points to a policy.
type Link struct {
	Type  string `json:"type"`
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
}

const currency = "brl"

type extension struct {
	Name    string   `json:"name"`
	Extends []string `json:"extends,omitempty"`
}

// RenderDiscovery writes the well-known document.
func (s Seller) RenderDiscovery() ([]byte, error) {
	type object = map[string]any
	capabilities := object{"services": []string{"checkout", "carts"}, "supported_currencies": []string{currency}, "supported_locales": []string{"pt-BR"}}
	if s.Offer.Has(protocol.Order) {
		capabilities["services"] = []string{"checkout", "orders", "carts"}
	}
	if s.Offer.Has(protocol.Discount) {
		capabilities["extensions"] = []extension{{Name: "discount"}}
	}
	if s.takesAuthentication() {
		capabilities["intervention_types"] = []string{threeDS}
	}
	return wire.Marshal(object{
		"protocol":     object{"name": protocol.ACP, "version": protocol.ACPVersion, "supported_versions": []string{protocol.ACPVersion}},
		"api_base_url": s.Origin + protocol.ACPBasePath, "transports": []string{"rest"}, "capabilities": capabilities,
	})
}

// RenderError writes a request that was not carried out, and returns ACP's status for it.
func RenderError(failure *protocol.Error) (status int, body []byte, err error) {
	written := struct {
		Type     string        `json:"type"`
		Code     protocol.Code `json:"code"`
		Message  string        `json:"message"`
		Param    string        `json:"param,omitempty"`
		Versions []string      `json:"supported_versions,omitempty"`
	}{Type: "invalid_request", Code: failure.Code, Message: failure.Content, Param: failure.Path}
	switch status = failure.Status(); failure.Code {
	case protocol.IdempotencyConflict:
		status, written.Message = http.StatusUnprocessableEntity, "This Idempotency-Key was used with another body. Use a new one for each new request."
	case protocol.CheckoutBusy:
		status, written.Code = http.StatusConflict, "idempotency_in_flight"
	case protocol.MissingAPIVersion, protocol.UnsupportedAPIVersion:
		written.Versions = []string{protocol.ACPVersion}
	}
	if status >= http.StatusInternalServerError {
		written.Type = "service_unavailable"
	}
	body, err = wire.Marshal(written)
	return status, body, err
}
