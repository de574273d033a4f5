package mercadopago

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// refundTag marks a refund as the gateway's. A refund can stay in process for longer
// than its idempotency key is kept, and asking again would then make a second one.
type refundTag struct {
	ID string `json:"gateway_refund_id"`
}

type refundRequest struct {
	Amount   rest.Reais `json:"amount"`
	Metadata refundTag  `json:"metadata,omitzero"`
}

// Refund starts a refund or reports on it.
func (c *Client) Refund(ctx context.Context, request psp.RefundRequest) (psp.Refund, error) {
	switch {
	case !rest.IsGatewayID(request.ID):
		return psp.Refund{}, rest.Invalid("a refund's id must be 32 hexadecimal digits")
	case !idPattern.MatchString(request.PaymentID):
		return psp.Refund{}, rest.Invalid("the payment's id is not one of Mercado Pago's")
	case request.Amount <= 0:
		return psp.Refund{}, rest.Invalid("a refund cannot be of %s", request.Amount)
	}
	earlier, err := c.findRefund(ctx, request, "")
	if err != nil {
		return psp.Refund{}, err
	}
	if earlier != nil {
		return earlier.outcome(request)
	}
	return c.startRefund(ctx, request)
}

func (c *Client) startRefund(ctx context.Context, request psp.RefundRequest) (psp.Refund, error) {
	body := refundRequest{rest.Reais(request.Amount), refundTag{request.ID}}
	call := rest.Call{
		Purpose: "requesting the refund", Method: http.MethodPost, Path: "/v1/payments/" + request.PaymentID + "/refunds",
		Header: idempotent(request.ID), Body: &body,
	}
	answer, err := c.api.Send(ctx, call)
	// Metadata is documented only in the reply, and 8 is the code of an unknown parameter.
	if err == nil && answer.IsRejection() && answer.Has("8") {
		body.Metadata = refundTag{}
		answer, err = c.api.Send(ctx, call)
	}
	if err != nil {
		return psp.Refund{}, err
	}
	var made refund
	// The API also says no with 404, as for a payment too old, and with 428, for want of balance.
	rejected := answer.IsRejection() || (answer.Status == http.StatusNotFound && !answer.IsPage()) || answer.Status == http.StatusPreconditionRequired
	if !rejected {
		if err := answer.Decode(&made); err != nil {
			return psp.Refund{}, err
		}
		if made.Status == "approved" || made.failed() {
			return made.outcome(request)
		}
	}
	// A replayed answer tells how the refund began, not how it stands.
	listed, err := c.findRefund(ctx, request, made.ID)
	switch {
	case err != nil:
		return psp.Refund{}, rest.Undecided(err)
	case listed != nil:
		return listed.outcome(request)
	case !rejected:
		return made.outcome(request)
	case answer.Has("2001", "2032"): // it has seen this request before
		return psp.Refund{}, answer.Fail(commerce.UnknownOutcome, "")
	}
	return psp.Refund{}, answer.Fail(commerce.Refused, "a refund needs balance in the account, must come in time, and cannot exceed what is left of the payment")
}

// findRefund knows a refund by its tag, or by Mercado Pago's id if there is one.
func (c *Client) findRefund(ctx context.Context, request psp.RefundRequest, id rest.ID) (*refund, error) {
	refunds, err := c.refunds(ctx, request.PaymentID)
	for _, candidate := range refunds {
		var tag refundTag
		if (id != "" && candidate.ID == id) || (rest.Unmarshal(candidate.Metadata, &tag) == nil && tag.ID == request.ID) {
			return &candidate, nil
		}
	}
	return nil, err
}

func (c *Client) refunds(ctx context.Context, paymentID string) (refunds []refund, _ error) {
	answer, err := c.api.Send(ctx, rest.Call{Purpose: "reading the refunds", Method: http.MethodGet, Path: "/v1/payments/" + paymentID + "/refunds"})
	if err != nil || saysNoPayment(answer) {
		return nil, err
	}
	err = answer.Decode(&refunds)
	return refunds, err
}

func (r refund) outcome(request psp.RefundRequest) (psp.Refund, error) {
	switch amount := commerce.Money(r.Amount); {
	case r.ID == "":
		return psp.Refund{}, commerce.Fail(commerce.UnknownOutcome, errors.New("requesting the refund: the reply is not a refund"))
	case amount != request.Amount:
		return psp.Refund{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("the refund is of %s at Mercado Pago, not %s", amount, request.Amount))
	case r.Status == "approved":
		return psp.Refund{Status: psp.RefundDone}, nil
	case r.failed():
		return psp.Refund{Status: psp.RefundFailed, Reason: "Mercado Pago has it as " + r.Status}, nil
	}
	return psp.Refund{Status: psp.RefundPending}, nil
}
