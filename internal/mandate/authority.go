package mandate

import (
	"context"
	"encoding/json/v2"
	"log/slog"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/negotiation"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

// Authority is one shop's side of AP2.
type Authority struct {
	Merchant ap2.Merchant
	Key      *signing.Key
	// OtherKeys are still published, and may have signed terms that a mandate covers.
	OtherKeys []signing.PublicKey
	Issuers   Issuers
	Platforms *negotiation.Platforms
	Now       func() time.Time
	Logger    *slog.Logger
}

// Presented is a mandate as it came, and what became of it.
type Presented struct {
	Token string
	// Reference names it in a receipt. It is empty if the mandate cannot be read.
	Reference string
	// Consent counts only if Fault is nil.
	Consent
	Fault *ap2.Fault
}

func (a *Authority) verifier(issuer []signing.PublicKey) Verifier {
	return Verifier{Merchant: a.Merchant, Own: append([]signing.PublicKey{a.Key.Public}, a.OtherKeys...), Issuer: issuer, Now: a.Now()}
}

// ReadCheckoutMandate verifies one that a trusted issuer, or else the platform, vouches for.
// Its error is a *protocol.Error, for keys that cannot be had now.
func (a *Authority) ReadCheckoutMandate(ctx context.Context, text string, platform negotiation.Platform) (*Presented, error) {
	token, fault := Parse(text)
	if fault != nil {
		return &Presented{Fault: fault}, nil
	}
	keys, trusted, err := a.issuerKeys(ctx, token)
	if err != nil {
		return nil, err
	}
	if !trusted {
		keys = a.platformKeys(ctx, token, platform)
	}
	presented := &Presented{Token: text, Reference: token.Reference()}
	presented.Consent, presented.Fault = a.verifier(keys).Checkout(token)
	return presented, nil
}

// Receipt is the verdict on a checkout mandate: a Fault, or else an order.
type Receipt struct {
	Reference, OrderID string
	Fault              *ap2.Fault
}

// SignCheckout adds the ap2 member to a checkout's JSON. The receipt may be zero.
func (a *Authority) SignCheckout(checkout []byte, receipt Receipt) ([]byte, error) {
	var extension struct {
		Authorization string `json:"merchant_authorization"`
		Receipt       string `json:"checkout_receipt,omitempty"`
	}
	payload, err := ap2.Canonical(checkout)
	if err != nil {
		return nil, err
	}
	compact, err := a.Key.SignJWS(payload, "")
	if err != nil {
		return nil, err
	}
	if extension.Authorization = signing.Detach(compact); receipt.Reference != "" {
		if extension.Receipt, err = a.signReceipt(receipt); err != nil {
			return nil, err
		}
	}
	member, err := json.Marshal(extension)
	return slices.Concat(checkout[:len(checkout)-len("}")], []byte(`,"ap2":`), member, []byte("}")), err
}

func (a *Authority) signReceipt(receipt Receipt) (string, error) {
	claims := map[string]any{"iss": a.Merchant.Origin, "iat": a.Now().Unix(), "reference": receipt.Reference}
	if fault := receipt.Fault; fault != nil {
		claims["status"], claims["error"], claims["error_description"] = "Error", fault.ReceiptError(), fault.Detail
	} else {
		claims["status"], claims["order_id"] = "Success", receipt.OrderID
	}
	return a.signJWT(claims)
}

func (a *Authority) signJWT(claims map[string]any) (string, error) {
	payload, err := json.Marshal(claims, json.Deterministic(true))
	if err != nil {
		return "", err
	}
	return a.Key.SignJWS(payload, "JWT")
}
