package acp

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

type handler struct {
	ID           string         `json:"id"`
	Name         string         `json:"name"`
	DisplayName  string         `json:"display_name"`
	Version      string         `json:"version"`
	Spec         string         `json:"spec"`
	Delegated    bool           `json:"requires_delegate_payment"`
	PCI          bool           `json:"requires_pci_compliance"`
	PSP          string         `json:"psp"`
	ConfigSchema string         `json:"config_schema"`
	Instruments  []string       `json:"instrument_schemas"`
	Config       map[string]any `json:"config"`
}

// Cards are the handlers that ACP can carry. It has no flow for paying later, as by Pix.
func (s Seller) Cards() []protocol.Handler {
	return slices.DeleteFunc(slices.Clone(s.Offer.Handlers), func(h protocol.Handler) bool { return h.Card == nil })
}

func (s Seller) handlerOf(h protocol.Handler) handler {
	card := h.Card
	written := handler{
		ID: h.ID, Name: h.Name, DisplayName: "Cartão", Version: h.Versions[0], Spec: card.Spec, PSP: cmp.Or(card.PSP, "seller_managed"),
		ConfigSchema: card.Schema, Instruments: []string{card.Schema},
		Config: map[string]any{"environment": "production", "supports_3ds": card.TakesAuthentication && len(s.Acquirers) > 0},
	}
	if h.Sandbox {
		written.Config["environment"] = "sandbox"
	}
	if card.Brands != nil {
		written.Config["accepted_brands"] = card.Brands
	}
	if card.Installments > 1 {
		written.Config["max_installments"] = card.Installments
	}
	if card.DelegatedTo == "" {
		maps.Copy(written.Config, card.Config)
		return written
	}
	const schemas = "https://acp.dev/schemas/handlers/tokenized.card/"
	written.Name, written.Version, written.Spec, written.Delegated = "dev.acp.tokenized.card", "2026-01-22", "https://acp.dev/handlers/tokenized.card", true
	written.ConfigSchema, written.Instruments = schemas+"config.json", []string{schemas + "instrument.json"}
	written.Config["merchant_id"], written.Config["psp"] = card.DelegatedTo, card.PSP
	return written
}

type paymentRequest struct {
	HandlerID  string `json:"handler_id"`
	Instrument struct {
		Type         string  `json:"type"`
		Brand        string  `json:"brand"`
		Installments float64 `json:"installments"`
		Credential   struct {
			Type  string `json:"type"`
			Token string `json:"token"`
		} `json:"credential"`
	} `json:"instrument"`
	PurchaseOrder string `json:"purchase_order_number"`
	Terms         string `json:"payment_terms"`
	NeedsApproval bool   `json:"approval_required"`
}

var riskSignals = map[string]string{
	"ip_address": commerce.SignalBuyerIP, "user_agent": commerce.SignalUserAgent,
	"accept_language": "dev.acp.accept_language", "session_id": "dev.acp.session_id", "device_fingerprint": "dev.acp.device_fingerprint",
}

func (s Seller) readComplete(change *commerce.Change, body []byte) error {
	var request struct {
		Payment        paymentRequest       `json:"payment_data"`
		Authentication authenticationResult `json:"authentication_result"`
		Signals        map[string]string    `json:"risk_signals"`
		Consents       []struct {
			Channel string `json:"channel"`
			Granted bool   `json:"opted_in"`
		} `json:"marketing_consents"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	for name, ours := range riskSignals {
		if value := request.Signals[name]; value != "" {
			wire.Put(&change.Extras.Signals, ours, value)
		}
	}
	for _, consent := range request.Consents {
		if consent.Channel == consentChannel && s.consentOptions() != nil {
			wire.Put(&change.Extras.Consent.Granted, commerce.Marketing, consent.Granted)
		}
	}
	payment := request.Payment
	if change.NeedsApproval = payment.NeedsApproval; payment.PurchaseOrder != "" {
		setField(change, purchaseOrderField, payment.PurchaseOrder)
	}
	if problem := s.choose(change, payment); problem.Code != "" {
		problem.Field = commerce.FieldPayment
		change.Problems = append(change.Problems, problem)
	} else {
		change.Card.Authentication = request.Authentication.authentication()
	}
	return nil
}

// choose sets the change's card, or else says why not.
func (s Seller) choose(change *commerce.Change, sent paymentRequest) commerce.Problem {
	cards, instrument, immediate := s.Cards(), sent.Instrument, cmp.Or(sent.Terms, "immediate") == "immediate"
	i := slices.IndexFunc(cards, func(h protocol.Handler) bool { return h.ID == sent.HandlerID })
	switch {
	// A purchase order that comes alone is paid on the page too.
	case immediate && s.takesPix() && cmp.Or(sent.HandlerID, commerce.PixHandlerID) == commerce.PixHandlerID:
		return commerce.Problem{Code: "intervention_required", Severity: commerce.NeedsBuyerInput, Message: payByPix}
	case !immediate || sent.HandlerID == "":
		return commerce.Problem{Code: "unsupported", Message: "Esta loja não vende a prazo por aqui. O pedido de compra precisa de um pagamento à vista."}
	case i < 0 || instrument.Type != "card":
		return commerce.Problem{Code: commerce.CodePaymentFailed, Message: "Este meio de pagamento não é aceito. Use um cartão de um dos que estão em capabilities.payment.handlers."}
	}
	card := commerce.Card{
		Token: commerce.Secret(instrument.Credential.Token), TokenType: instrument.Credential.Type,
		Brand: strings.ToLower(instrument.Brand), Installments: max(int(instrument.Installments), 1),
	}
	if refusal := wire.RefuseCard(card, cards[i].Card); refusal != "" {
		return commerce.Problem{Code: commerce.CodePaymentFailed, Message: refusal}
	}
	change.Card = &commerce.CardChoice{Instrument: commerce.Instrument{HandlerID: sent.HandlerID}, Card: card}
	return commerce.Problem{}
}

const payByPix = "Para pagar com Pix, o comprador abre o link da compra."

func (s Seller) takesPix() bool {
	_, offered := s.Offer.Whole().Handler(protocol.PixHandler)
	return offered
}

const consentChannel = "email"

type consentOption struct {
	Channel string `json:"channel"`
	Text    string `json:"display_text"`
	Policy  string `json:"privacy_policy_url"`
}

// consentOptions is nil unless the shop records consent, and has the policy that ACP asks for.
func (s Seller) consentOptions() []consentOption {
	i := slices.IndexFunc(s.Links, func(link Link) bool { return link.Type == "privacy_policy" })
	if i < 0 || !s.Offer.Has(protocol.BuyerConsent) {
		return nil
	}
	return []consentOption{{consentChannel, fmt.Sprintf("Receber ofertas e novidades de %s.", s.Name), s.Links[i].URL}}
}
