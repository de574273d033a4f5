package stripe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/psp"
)

// referenceKey holds the gateway's Reference in an intent's metadata, which Stripe
// copies to the intent's charges.
const referenceKey = "bcp_reference"

var tokenPattern = regexp.MustCompile(`^(pm|spt)_\w{1,250}$`)

// CreateCharge makes a PaymentIntent without the card, saves its id, and only then
// confirms it with the card. So a charge whose id was never saved took no money, and
// reading never needs Stripe's search, which lags.
func (c *Client) CreateCharge(ctx context.Context, request card.ChargeRequest) (psp.Charge, error) {
	if err := c.checkCard(request.Card); err != nil {
		return psp.Charge{}, commerce.Fail(commerce.Refused, err)
	}
	created, err := send[intent](ctx, c, creation(request))
	if rejection(err).is("amount_too_small", "amount_too_large") {
		return psp.Charge{}, recast(err, commerce.Refused)
	}
	if err != nil {
		return psp.Charge{}, err
	}
	if err := request.SaveID(created.ID); err != nil {
		return psp.Charge{}, commerce.Fail(commerce.NothingHappened, fmt.Errorf("saving the payment's id: %w", err))
	}

	confirmed, err := send[intent](ctx, c, confirmation(created.ID, request))
	switch rejected := rejection(err); {
	case err == nil:
	case rejected.Type == "card_error":
		return psp.Charge{ID: created.ID, Closed: true, Amount: created.Amount, Decline: declineFor(rejected.DeclineCode, rejected.Code)}, nil
	case rejected.is(unexpectedState), rejected.Type == "idempotency_error" && rejected.status == http.StatusBadRequest:
		// An earlier call has confirmed or removed it.
		if confirmed, err = c.readIntent(ctx, created.ID); err != nil {
			return psp.Charge{}, recast(err, commerce.UnknownOutcome)
		}
	case rejected.blamesAuthentication():
		return psp.Charge{}, refusedAuthentication(err)
	case rejected.blamesToken():
		return psp.Charge{}, recast(err, commerce.Refused)
	default:
		return psp.Charge{}, err
	}
	charge, err := c.chargeOf(ctx, confirmed)
	if err != nil {
		return psp.Charge{}, recast(err, commerce.UnknownOutcome)
	}
	return charge, nil
}

func (c *Client) checkCard(card commerce.Card) error {
	switch {
	case !tokenPattern.MatchString(string(card.Token)):
		return errors.New("the token is not the id of a Stripe payment method")
	case isShared(card) && !c.config.SharedPaymentTokens:
		return errors.New("the token is a Shared Payment Token, and shared_payment_tokens is off")
	case card.Installments > 1:
		return errors.New("instalments are not taken through Stripe")
	}
	return nil
}

func isShared(card commerce.Card) bool { return strings.HasPrefix(string(card.Token), "spt_") }

func creation(request card.ChargeRequest) call {
	form := url.Values{
		"amount":                         {strconv.FormatInt(int64(request.Amount), 10)},
		"currency":                       {currency},
		"capture_method":                 {"automatic"},
		"payment_method_types[]":         {"card"},
		"metadata[" + referenceKey + "]": {request.Reference},
	}
	// Stripe takes an empty value for an attempt to unset, and rejects it.
	if request.Description != "" {
		form.Set("description", fmt.Sprintf("%.1000s", request.Description))
	}
	return call{
		purpose: "creating the payment", method: http.MethodPost, path: "/v1/payment_intents",
		form: form, idempotencyKey: "bcp-create-" + request.Reference,
	}
}

func confirmation(id string, request card.ChargeRequest) call {
	confirm := call{
		purpose: "confirming the payment", method: http.MethodPost, path: intentPath(id) + "/confirm",
		form: withLatestCharge(), idempotencyKey: "bcp-confirm-" + request.Reference, hasEffect: true,
	}
	if isShared(request.Card) {
		confirm.version = previewVersion
		confirm.form.Set("payment_method_data[shared_payment_granted_token]", string(request.Card.Token))
	} else {
		confirm.form.Set("payment_method", string(request.Card.Token))
	}
	switch result := request.Card.Authentication; {
	case result.Cryptogram != "":
		importAuthentication(confirm.form, result)
		// Or Stripe would answer a soft decline by running 3-D Secure a second time.
		confirm.form.Set("error_on_requires_action", "true")
	case request.ReturnURL != "":
		// Only with a return_url is 3-D Secure a redirect, and not a task for Stripe.js.
		confirm.form.Set("return_url", request.ReturnURL)
	default:
		confirm.form.Set("error_on_requires_action", "true")
	}
	return confirm
}

// blamesToken tells a bad token from a fault of the account or the request. A spent
// payment method is rejected with neither a code nor a param.
func (e *apiError) blamesToken() bool {
	if !e.isInvalid() || e.is("parameter_unknown", "parameter_missing", "testmode_charges_only", "account_invalid", "rate_limit") {
		return false
	}
	return e.Param == "" || strings.HasPrefix(e.Param, "payment_method") || strings.Contains(e.Param, "shared_payment")
}
