package mercadopago

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// PaymentRequest is the body that creates a payment. [Client.NewRequest] starts one.
type PaymentRequest struct {
	Reference       string     `json:"external_reference"`
	Amount          rest.Reais `json:"transaction_amount"`
	Description     string     `json:"description,omitempty"`
	Payer           payer      `json:"payer"`
	NotificationURL string     `json:"notification_url,omitempty"`
	MethodID        string     `json:"payment_method_id,omitempty"`

	// Expiration is a Pix's, in [TimeLayout].
	Expiration string `json:"date_of_expiration,omitempty"`

	Token        string `json:"token,omitempty"`
	Installments int    `json:"installments,omitzero"`
	ThreeDSecure string `json:"three_d_secure_mode,omitempty"`
	Descriptor   string `json:"statement_descriptor,omitempty"`
	Risk         struct {
		BuyerIP string `json:"ip_address,omitempty"`
	} `json:"additional_info,omitzero"`
}

type payer struct {
	Email          string         `json:"email"`
	FirstName      string         `json:"first_name,omitempty"`
	LastName       string         `json:"last_name,omitempty"`
	Identification identification `json:"identification,omitzero"`
}

type identification struct {
	Type   string `json:"type"`
	Number string `json:"number"`
}

// NewRequest checks and fills in what every payment has.
func (c *Client) NewRequest(reference string, amount commerce.Money, description string, buyer commerce.Buyer) (PaymentRequest, error) {
	switch {
	case !rest.IsGatewayID(reference):
		return PaymentRequest{}, errReference
	case amount <= 0:
		return PaymentRequest{}, rest.Invalid("a charge cannot be of %s", amount)
	case buyer.Email == "":
		return PaymentRequest{}, rest.Invalid("the payer has no e-mail address, which Mercado Pago requires")
	}
	request := PaymentRequest{
		Reference: reference, Amount: rest.Reais(amount), Description: rest.Cut(description, 140),
		Payer: payer{Email: buyer.Email, FirstName: buyer.FirstName, LastName: buyer.LastName},
	}
	// The document is optional, and the API describes a CNPJ as digits alone.
	if buyer.TaxIDKind != "" && idPattern.MatchString(buyer.TaxID) {
		request.Payer.Identification = identification{strings.ToUpper(string(buyer.TaxIDKind)), buyer.TaxID}
	}
	if c.config.NotifyPerPayment && c.host.WebhookURL != "" {
		// The parameter leaves out the older kind of notification, which cannot be verified.
		request.NotificationURL = c.host.WebhookURL + "?source_news=webhooks"
	}
	return request, nil
}

// Create makes the payment, with its reference as the idempotency key.
func (c *Client) Create(ctx context.Context, request PaymentRequest) (psp.Charge, error) {
	answer, err := c.api.Send(ctx, rest.Call{
		Purpose: "creating the charge", Method: http.MethodPost, Path: "/v1/payments",
		Header: idempotent(request.Reference), Body: request,
	})
	if err != nil {
		return psp.Charge{}, err
	}
	if answer.IsRejection() || answer.Status == http.StatusConflict || answer.Has(codesOfBadToken...) {
		return c.afterRejection(ctx, request, answer)
	}
	var made payment
	if err := answer.Decode(&made); err != nil {
		return psp.Charge{}, err
	}
	if err := made.check(request.Reference); err != nil {
		return psp.Charge{}, answer.Untrusted(err)
	}
	return request.Confirm(made.charge())
}

// Confirm returns the charge if it is for the amount that was asked.
func (r PaymentRequest) Confirm(charge psp.Charge) (psp.Charge, error) {
	if asked := commerce.Money(r.Amount); charge.Amount != asked {
		return psp.Charge{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("creating the charge: Mercado Pago has it at %s, not %s", charge.Amount, asked))
	}
	return charge, nil
}

var codesOfBadToken = []string{"2006", "2062", "3003", "3006", "3008"}

// afterRejection looks first for a payment that an earlier call made: that too
// is a reason to reject this one.
func (c *Client) afterRejection(ctx context.Context, request PaymentRequest, answer rest.Answer) (psp.Charge, error) {
	charge, err := c.Charge(ctx, psp.ChargeKey{Reference: request.Reference})
	switch {
	case err == nil:
		return request.Confirm(charge)
	case !errors.Is(err, psp.ErrNoCharge):
		return psp.Charge{}, rest.Undecided(err)
	case answer.Status == http.StatusConflict, answer.Has("2001", "2004"): // a repetition; a failure on the way to the acquirer
		return psp.Charge{}, answer.Fail(commerce.UnknownOutcome, "")
	case answer.Has("2007"): // its token service is down
		return psp.Charge{}, answer.Fail(commerce.NothingHappened, "")
	case answer.Has("13253"):
		return psp.Charge{}, answer.Fail(commerce.Misconfigured, "register a Pix key in the Mercado Pago account")
	case answer.Has("4020"):
		return psp.Charge{}, answer.Fail(commerce.Misconfigured, "notify_per_payment needs a public HTTPS url")
	}
	refusal := answer.Fail(commerce.Refused, "")
	if answer.Has(codesOfBadToken...) {
		refusal.Problems = []commerce.Problem{BadToken}
	}
	return psp.Charge{}, refusal
}

// BadToken tells the buyer that a card's token is spent, expired or malformed.
var BadToken = commerce.Problem{
	Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment,
	Message: "Os dados do cartão expiraram ou já foram usados. Informe o cartão de novo.",
}
