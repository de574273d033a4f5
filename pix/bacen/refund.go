package bacen

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// The final statuses of a refund. Any other counts as pending.
const (
	refundDone   = "DEVOLVIDO"
	refundFailed = "NAO_REALIZADO"
)

const (
	efiNoPayment = "pix_nao_encontrado"
	efiNoRefund  = "devolucao_nao_encontrada"
)

// idPattern fits a refund's id and an end-to-end id.
var idPattern = regexp.MustCompile(`^[a-zA-Z0-9]{1,35}$`)

// refundRecord is a devolução as the PSP writes it.
type refundRecord struct {
	ID     scalar `json:"id"`
	Amount scalar `json:"valor"`
	Status string `json:"status"`
	Reason scalar `json:"motivo"`
	Nature scalar `json:"natureza"`
}

// isImposed reports a return made under the special return mechanism (MED), whose
// natures, such as MED_FRAUDE, share a prefix.
func (r refundRecord) isImposed() bool { return strings.HasPrefix(string(r.Nature), "MED_") }

// Refund starts a refund or reports on it. The API rejects a reused id in the
// same words as too large or too late a refund, so it counts as refused only
// once a read has shown that no refund has this ID.
func (c *Client) Refund(ctx context.Context, request psp.RefundRequest) (psp.Refund, error) {
	if !idPattern.MatchString(request.ID) || !idPattern.MatchString(request.PaymentID) {
		return psp.Refund{}, rest.Invalid("the ids of a refund and of its payment must be 1 to 35 letters and digits")
	}
	if request.Amount <= 0 || request.Amount > maxAmount {
		return psp.Refund{}, rest.Invalid("a refund cannot be of %s", request.Amount)
	}
	path := "/pix/" + request.PaymentID + "/devolucao/" + request.ID
	body := map[string]string{"valor": request.Amount.Decimal()}
	put, err := c.send(ctx, call{purpose: "requesting the refund", method: http.MethodPut, path: path, body: body})
	switch {
	case err != nil:
		return psp.Refund{}, err
	case put.ok() && len(put.Body) > 0:
		return refundIn(put, request)
	case !put.ok() && !put.isRejection() && !put.saysMissing(efiNoPayment):
		return psp.Refund{}, put.failure()
	}

	read, err := c.send(ctx, call{purpose: "reading the refund", method: http.MethodGet, path: path})
	switch {
	case err != nil:
		return psp.Refund{}, put.undecided(err)
	case read.ok():
		return refundIn(read, request)
	case put.ok(), put.Status == http.StatusConflict, !read.saysMissing(efiNoRefund, efiNoPayment):
		return psp.Refund{}, put.undecided(read.failure())
	default:
		return psp.Refund{}, put.fail(commerce.Refused, "a refund needs balance in the account, and must come within 90 days and not exceed what is left of the payment")
	}
}

func refundIn(answer answer, request psp.RefundRequest) (psp.Refund, error) {
	refund, err := parseRefund(answer.Body, request)
	if err != nil {
		// Even if this is a read, it shows that some money may be on its way.
		return psp.Refund{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("%s: %w", answer.purpose, err))
	}
	return refund, nil
}

func parseRefund(body []byte, request psp.RefundRequest) (psp.Refund, error) {
	var record refundRecord
	if err := decode(body, &record); err != nil {
		return psp.Refund{}, fmt.Errorf("the reply is not a refund: %w", err)
	}
	if record.ID != "" && string(record.ID) != request.ID {
		return psp.Refund{}, errors.New("the reply is about another refund")
	}
	amount, err := record.Amount.money()
	if err != nil {
		return psp.Refund{}, fmt.Errorf("valor: %w", err)
	}
	if amount != request.Amount {
		return psp.Refund{}, fmt.Errorf("the PSP has it at %s, not %s", amount, request.Amount)
	}
	switch record.Status {
	case refundDone:
		return psp.Refund{Status: psp.RefundDone}, nil
	case refundFailed:
		return psp.Refund{Status: psp.RefundFailed, Reason: cut(string(record.Reason), maxMessage)}, nil
	default:
		return psp.Refund{Status: psp.RefundPending}, nil
	}
}
