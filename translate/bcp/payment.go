package bcp

import (
	"cmp"
	"fmt"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type payment struct {
	Instruments []any `json:"instruments"`
}

type instrument struct {
	ID        string `json:"id"`
	HandlerID string `json:"handler_id"`
	Type      string `json:"type"`
	Selected  bool   `json:"selected"`
}

type pixInstrument struct {
	instrument
	Display struct {
		PayeeName   string `json:"payee_name"`
		Description string `json:"description"`
	} `json:"display"`
	Credential struct {
		Type      string `json:"type"`
		ID        string `json:"provider_payment_id"`
		Code      string `json:"copia_e_cola"`
		QRCode    []byte `json:"qr_code_base64,omitempty"`
		ExpiresAt string `json:"expires_at"`
		Binding   struct {
			CheckoutID string `json:"checkout_id"`
		} `json:"binding"`
	} `json:"credential"`
}

// paymentOf shows a card without its credential, and no Pix without its own.
func paymentOf(checkout commerce.Checkout, agreement protocol.Agreement, business Business) *payment {
	if card := checkout.Terms.Card; card.HandlerID != "" {
		return &payment{[]any{instrument{cmp.Or(card.ID, "card_1"), card.HandlerID, "card", true}}}
	}
	charge := checkout.Charge
	handler, offered := agreement.Handler(protocol.PixHandler)
	if charge == nil || !offered {
		return nil
	}
	pix := pixInstrument{instrument: instrument{cmp.Or(charge.InstrumentID, "pix_1"), handler.ID, "pix", true}}
	pix.Display.PayeeName = business.LegalName
	pix.Display.Description = fmt.Sprintf("Pix de %s", charge.Amount)
	credential := &pix.Credential
	credential.Type, credential.ID, credential.Code, credential.QRCode = "pix_charge", charge.ID, charge.Code, charge.QRCode
	credential.ExpiresAt, credential.Binding.CheckoutID = wire.Timestamp(charge.ExpiresAt), checkout.ID
	return &payment{Instruments: []any{pix}}
}
