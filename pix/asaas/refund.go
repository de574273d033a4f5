package asaas

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// The final statuses of a refund. Any other counts as pending.
const (
	refundDone      = "DONE"
	refundCancelled = "CANCELLED"
)

const (
	// settlingTime is how long a request that got no answer may still take effect.
	settlingTime = 10 * time.Minute
	// forGood is the wait after a request that Asaas accepted.
	forGood = 366 * 24 * time.Hour
)

// refund has no id, so the gateway's goes into its description.
type refund struct {
	Value       rest.Reais `json:"value"`
	Description string     `json:"description"`
	Status      string     `json:"status,omitempty"`
}

// Refund starts a refund or reports on it.
func (c *Client) Refund(ctx context.Context, request psp.RefundRequest) (psp.Refund, error) {
	switch {
	case !rest.IsGatewayID(request.ID):
		return psp.Refund{}, rest.Invalid("a refund's id must be 32 hexadecimal digits")
	case !idPattern.MatchString(request.PaymentID):
		return psp.Refund{}, rest.Invalid("the payment's id is not one of Asaas's")
	case request.Amount <= 0:
		return psp.Refund{}, rest.Invalid("a refund cannot be of %s", request.Amount)
	}
	// The claim comes before the read, or a caller could act on what it read too early.
	wait := c.requests.claim(request.ID, c.host.Now())
	hold := time.Duration(0)
	if wait == 0 {
		defer func() { c.requests.release(request.ID, c.host.Now().Add(hold)) }()
	}
	outcome, err := c.findRefund(ctx, request)
	if !errors.Is(err, errNotListed) {
		return outcome, err
	}
	if wait > 0 {
		return psp.Refund{}, &commerce.Failure{Kind: commerce.UnknownOutcome, RetryAfter: min(wait, settlingTime), Err: errNotListed}
	}
	outcome, hold, err = c.startRefund(ctx, request)
	return outcome, err
}

var errNotListed = errors.New("the refund was requested, and Asaas does not list it yet")

func (c *Client) findRefund(ctx context.Context, request psp.RefundRequest) (psp.Refund, error) {
	paid, err := c.readPayment(ctx, request.PaymentID)
	if errors.Is(err, psp.ErrNoCharge) {
		// Its 404 is bare, so a wrong address looks the same.
		return psp.Refund{}, rest.Nonsense("reading the refunds", errors.New("the payment is unknown; check api_key and base_url"))
	}
	if err != nil {
		return psp.Refund{}, err
	}
	i := slices.IndexFunc(paid.Refunds, func(r refund) bool { return strings.Contains(r.Description, request.ID) })
	if i < 0 {
		return psp.Refund{}, errNotListed
	}
	switch listed := paid.Refunds[i]; {
	case commerce.Money(listed.Value) != request.Amount:
		return psp.Refund{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("the refund is of %s at Asaas, not %s", commerce.Money(listed.Value), request.Amount))
	case listed.Status == refundDone:
		return psp.Refund{Status: psp.RefundDone}, nil
	case listed.Status == refundCancelled:
		return psp.Refund{Status: psp.RefundFailed, Reason: "Asaas has it as cancelled"}, nil
	}
	return psp.Refund{Status: psp.RefundPending}, nil
}

// startRefund also tells for how long the request must not be sent again.
func (c *Client) startRefund(ctx context.Context, request psp.RefundRequest) (_ psp.Refund, hold time.Duration, _ error) {
	answer, sendErr := c.api.Send(ctx, rest.Call{
		Purpose: "requesting the refund", Method: http.MethodPost, Path: "/payments/" + request.PaymentID + "/refund",
		Body: refund{Value: rest.Reais(request.Amount), Description: "Reembolso " + request.ID},
	})
	switch {
	case sendErr != nil:
	case answer.IsRejection():
		sendErr = answer.Fail(commerce.Refused, "a refund cannot exceed what is left of the payment, and needs balance in the account, since fees are not returned")
	case answer.OK() && answer.IsPage():
		sendErr = answer.Untrusted(errors.New("the reply is not the API's JSON"))
	case answer.OK():
		sendErr, hold = commerce.Fail(commerce.UnknownOutcome, errNotListed), forGood
	default:
		sendErr = answer.Failure()
	}
	failure := commerce.FailureOf(sendErr)
	switch failure.Kind {
	case commerce.NothingHappened, commerce.Misconfigured:
		return psp.Refund{}, 0, failure
	case commerce.UnknownOutcome:
		if hold == 0 {
			hold, failure.RetryAfter = settlingTime, max(failure.RetryAfter, settlingTime)
		}
	}
	outcome, err := c.findRefund(ctx, request)
	switch {
	case err == nil:
		return outcome, 0, nil
	case failure.Kind == commerce.Refused && !errors.Is(err, errNotListed):
		return psp.Refund{}, 0, rest.Undecided(err)
	}
	return psp.Refund{}, hold, failure
}
