package ap2

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// The keys of v0.1's data parts.
const (
	IntentKey  = "ap2.mandates.IntentMandate"
	CartKey    = "ap2.mandates.CartMandate"
	PaymentKey = "ap2.mandates.PaymentMandate"
	ReceiptKey = "ap2.PaymentReceipt"
	methodKey  = "payment_request.PaymentMethodData"
	AddressKey = "contact_picker.ContactAddress"
	riskKey    = "risk_data"
	// OptionKey is the gateway's own: v0.1 has no way to choose shipping before the cart.
	OptionKey = "payment_request.PaymentShippingOption"
)

// readObject takes an object in snake case or camel case. They are written in snake case.
func readObject(encoded []byte, object any) error {
	return json.Unmarshal(encoded, object, json.MatchCaseInsensitiveNames(true))
}

// IntentMandate is what a buyer wants. Nothing in it is signed.
type IntentMandate struct {
	Confirmation *bool `json:"user_cart_confirmation_required"`
	// OtherConfirmation is the same member, as published examples name it.
	OtherConfirmation *bool    `json:"user_signature_required"`
	Description       string   `json:"natural_language_description"`
	Merchants         []string `json:"merchants"`
	SKUs              []string `json:"skus"`
	Refundable        bool     `json:"requires_refundability"`
	Expiry            Instant  `json:"intent_expiry"`
}

// CartMandate is the merchant's signed price.
type CartMandate struct {
	Contents           CartContents `json:"contents"`
	Authorization      string       `json:"merchant_authorization"`
	OtherAuthorization string       `json:"merchant_signature,omitempty"`
}

// CartContents is what the merchant signs.
type CartContents struct {
	ID                string         `json:"id"`
	Confirmation      bool           `json:"user_cart_confirmation_required"`
	OtherConfirmation bool           `json:"user_signature_required,omitzero"`
	Request           PaymentRequest `json:"payment_request"`
	Expiry            Instant        `json:"cart_expiry"`
	MerchantName      string         `json:"merchant_name"`
}

// ReadCart reads a CartMandate under any of its members' names.
func ReadCart(encoded []byte) (cart CartMandate, err error) {
	err = readObject(encoded, &cart)
	if cart.Authorization == "" {
		cart.Authorization = cart.OtherAuthorization
	}
	cart.Contents.Confirmation = cart.Contents.Confirmation || cart.Contents.OtherConfirmation
	cart.OtherAuthorization, cart.Contents.OtherConfirmation = "", false
	return cart, err
}

// These follow the W3C's Payment Request and Contact Picker.
type (
	// PaymentRequest is what is to be paid, and how it may be.
	PaymentRequest struct {
		Methods []PaymentMethodData `json:"method_data"`
		Details PaymentDetails      `json:"details"`
		Options PaymentOptions      `json:"options"`
		Address *ContactAddress     `json:"shipping_address,omitempty"`
	}
	// PaymentMethodData is one way to pay.
	PaymentMethodData struct {
		Method string         `json:"supported_methods"`
		Data   map[string]any `json:"data"`
	}
	// PaymentDetails has items that add up to its total.
	PaymentDetails struct {
		ID        string                   `json:"id"`
		Items     []PaymentItem            `json:"display_items"`
		Shipping  []PaymentShippingOption  `json:"shipping_options,omitempty"`
		Modifiers []PaymentDetailsModifier `json:"modifiers,omitempty"`
		Total     PaymentItem              `json:"total"`
	}
	// PaymentItem is one line.
	PaymentItem struct {
		Label   string `json:"label"`
		Amount  Amount `json:"amount"`
		Pending bool   `json:"pending,omitzero"`
		// RefundDays is always written, since its default is 30.
		RefundDays int `json:"refund_period"`
	}
	// Amount is a PaymentCurrencyAmount.
	Amount struct {
		Currency string `json:"currency"`
		Value    Reais  `json:"value"`
	}
	// PaymentShippingOption is one way to deliver.
	PaymentShippingOption struct {
		ID       string `json:"id"`
		Label    string `json:"label"`
		Amount   Amount `json:"amount"`
		Selected bool   `json:"selected"`
	}
	// PaymentDetailsModifier is another price for one way to pay. The gateway issues a
	// new cart instead, since only the shop can price it.
	PaymentDetailsModifier struct {
		Method string         `json:"supported_methods"`
		Total  *PaymentItem   `json:"total,omitempty"`
		Items  []PaymentItem  `json:"additional_display_items,omitempty"`
		Data   map[string]any `json:"data,omitempty"`
	}
	// PaymentOptions says what a PaymentResponse must have.
	PaymentOptions struct {
		Name         bool   `json:"request_payer_name"`
		Email        bool   `json:"request_payer_email"`
		Phone        bool   `json:"request_payer_phone"`
		Shipping     bool   `json:"request_shipping"`
		ShippingType string `json:"shipping_type,omitempty"`
	}
	// ContactAddress is a place to deliver to.
	ContactAddress struct {
		Recipient    string   `json:"recipient,omitempty"`
		Organization string   `json:"organization,omitempty"`
		Lines        []string `json:"address_line,omitempty"`
		District     string   `json:"dependent_locality,omitempty"`
		City         string   `json:"city,omitempty"`
		Region       string   `json:"region,omitempty"`
		PostalCode   string   `json:"postal_code,omitempty"`
		SortingCode  string   `json:"sorting_code,omitempty"`
		Country      string   `json:"country,omitempty"`
		Phone        string   `json:"phone_number,omitempty"`
	}
	// PaymentResponse is the buyer's answer to a PaymentRequest.
	PaymentResponse struct {
		RequestID string `json:"request_id"`
		Method    string `json:"method_name"`
		// Details hold a credential.
		Details jsontext.Value         `json:"details"`
		Address *ContactAddress        `json:"shipping_address"`
		Option  *PaymentShippingOption `json:"shipping_option"`
		Name    string                 `json:"payer_name"`
		Email   string                 `json:"payer_email"`
		Phone   string                 `json:"payer_phone"`
	}
)

// PaymentMandate is the buyer's order to pay for a cart.
type PaymentMandate struct {
	Contents PaymentContents `json:"-"`
	// Sent is the contents as they were spelled, which is what the buyer has signed.
	Sent          jsontext.Value `json:"payment_mandate_contents"`
	Authorization string         `json:"user_authorization"`
}

// PaymentContents is a PaymentMandateContents.
type PaymentContents struct {
	ID        string          `json:"payment_mandate_id"`
	DetailsID string          `json:"payment_details_id"`
	Total     PaymentItem     `json:"payment_details_total"`
	Response  PaymentResponse `json:"payment_response"`
	Agent     string          `json:"merchant_agent"`
	Timestamp Instant         `json:"timestamp"`
}

// paymentReceipt tells how a payment ended.
type paymentReceipt struct {
	MandateID string        `json:"payment_mandate_id"`
	Timestamp Instant       `json:"timestamp"`
	PaymentID string        `json:"payment_id"`
	Amount    Amount        `json:"amount"`
	Status    paymentStatus `json:"payment_status"`
	Method    struct {
		Name string `json:"method_name"`
	} `json:"payment_method_details,omitzero"`
}

// paymentStatus has either confirmations, an error or a failure.
type paymentStatus struct {
	MerchantID string `json:"merchant_confirmation_id,omitempty"`
	PSPID      string `json:"psp_confirmation_id,omitempty"`
	NetworkID  string `json:"network_confirmation_id,omitempty"`
	Error      string `json:"error_message,omitempty"`
	Failure    string `json:"failure_message,omitempty"`
}

// Reais is centavos, written as a number of reais. It never passes through a float.
type Reais commerce.Money

func brl(amount commerce.Money) Amount { return Amount{commerce.Currency, Reais(amount)} }

// MarshalJSON implements json.Marshaler.
func (r Reais) MarshalJSON() ([]byte, error) { return []byte(decimal.New(int64(r), -2).String()), nil }

// UnmarshalJSON also takes a string, which is how the W3C has amounts.
func (r *Reais) UnmarshalJSON(encoded []byte) error {
	amount, err := commerce.ParseDecimal(strings.Trim(string(encoded), `"`))
	*r = Reais(amount)
	return err
}

// Instant is a time in ISO 8601.
type Instant struct{ At time.Time }

// MarshalText implements encoding.TextMarshaler.
func (i Instant) MarshalText() ([]byte, error) { return i.At.UTC().MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Instant) UnmarshalText(text []byte) error {
	if i.At.UnmarshalText(text) == nil {
		i.At = i.At.UTC()
		return nil
	}
	if _, err := time.Parse("2006-01-02T15:04:05", string(text)); err == nil {
		return errors.New("the time has no zone; end it with Z or -03:00")
	}
	return fmt.Errorf("%.40q is not a time such as 2026-03-01T15:04:05Z", text)
}
