package acp

import (
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const threeDS = "3ds"

// Acquirer is how one card network knows the merchant.
type Acquirer struct {
	Network, BIN, MerchantID, RequestorID string
}

type authenticationResult struct {
	Outcome string `json:"outcome"`
	Details struct {
		Cryptogram    string `json:"three_ds_cryptogram"`
		ECI           string `json:"electronic_commerce_indicator"`
		TransactionID string `json:"transaction_id"`
		Version       string `json:"version"`
	} `json:"outcome_details"`
}

// authentication leaves out any details that come with a failure.
func (r authenticationResult) authentication() commerce.Authentication {
	if !slices.Contains([]string{"authenticated", "attempt_acknowledged", "informational"}, r.Outcome) {
		return commerce.Authentication{Outcome: r.Outcome}
	}
	d := r.Details
	return commerce.Authentication{Outcome: r.Outcome, Cryptogram: commerce.Secret(d.Cryptogram), ECI: d.ECI, TransactionID: d.TransactionID, Version: d.Version}
}

type authenticationMetadata struct {
	Acquirer struct {
		BIN         string `json:"acquirer_bin"`
		Country     string `json:"acquirer_country"`
		MerchantID  string `json:"acquirer_merchant_id"`
		Name        string `json:"merchant_name"`
		RequestorID string `json:"requestor_id,omitempty"`
	} `json:"acquirer_details"`
	Network string `json:"directory_server"`
}

func (s Seller) takesAuthentication() bool {
	return len(s.Acquirers) > 0 && slices.ContainsFunc(s.Cards(), func(h protocol.Handler) bool { return h.Card.TakesAuthentication })
}

// authenticationOf is nil unless a card is challenged and the platform can answer for it.
// Otherwise the buyer meets the PSP's own challenge, on the checkout's page.
func (s Seller) authenticationOf(c commerce.Checkout) *authenticationMetadata {
	challenged := hasProblem(c, commerce.CodeChallenged)
	passedOn := slices.ContainsFunc(s.Cards(), func(h protocol.Handler) bool { return h.ID == c.Terms.Card.HandlerID && h.Card.TakesAuthentication })
	// A token does not tell its network, so with several the platform has to.
	i := slices.IndexFunc(s.Acquirers, func(a Acquirer) bool {
		return a.Network == commerce.CardNetwork(c.Terms.CardBrand) || (c.Terms.CardBrand == "" && len(s.Acquirers) == 1)
	})
	if !challenged || !passedOn || !c.Terms.Authenticates || i < 0 {
		return nil
	}
	a, metadata := s.Acquirers[i], &authenticationMetadata{Network: s.Acquirers[i].Network}
	details := &metadata.Acquirer
	details.BIN, details.Country, details.MerchantID, details.RequestorID, details.Name = a.BIN, "BR", a.MerchantID, a.RequestorID, fmt.Sprintf("%.40s", s.Name)
	return metadata
}

// CheckAuthentication refuses a completion that ignores the authentication which is asked for.
func (s Seller) CheckAuthentication(c commerce.Checkout, change commerce.Change) error {
	if s.authenticationOf(c) == nil || change.Card == nil || change.Card.Authentication.Outcome != "" {
		return nil
	}
	return &protocol.Error{
		Code: protocol.AuthenticationRequired, Path: "$.authentication_result",
		Content: "Run 3-D Secure with the session's authentication_metadata, and send its result whatever the outcome, under a new Idempotency-Key.",
	}
}
