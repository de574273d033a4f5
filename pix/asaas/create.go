package asaas

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/psp"
)

type paymentRequest struct {
	Customer    string     `json:"customer"`
	BillingType string     `json:"billingType"`
	Value       rest.Reais `json:"value"`
	DueDate     string     `json:"dueDate"`
	Description string     `json:"description,omitempty"`
	Reference   string     `json:"externalReference"`
}

// CreateCharge issues the charge. It returns a code only once every twin is deleted.
func (c *Client) CreateCharge(ctx context.Context, request pix.ChargeRequest) (psp.Charge, error) {
	switch {
	case request.Amount < minimum:
		return psp.Charge{}, rest.Invalid("a charge at Asaas is of at least %s, not %s", minimum, request.Amount)
	case request.Payer.TaxID == "" || request.Payer.Name() == "":
		return psp.Charge{}, rest.Invalid("the payer lacks a name or a tax id, which Asaas requires")
	}
	found, err := c.find(ctx, psp.ChargeKey{Reference: request.Reference})
	if errors.Is(err, psp.ErrNoCharge) {
		found, err = c.createPayment(ctx, request)
	}
	if err != nil {
		return psp.Charge{}, err
	}
	if err := c.deleteAll(ctx, found[1:]); err != nil {
		return psp.Charge{}, rest.Undecided(err)
	}
	charge, err := c.describe(ctx, found)
	if err != nil {
		return psp.Charge{}, rest.Undecided(err)
	}
	if charge.Amount != request.Amount {
		return psp.Charge{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("creating the charge: Asaas has it at %s, not %s", charge.Amount, request.Amount))
	}
	return charge, nil
}

func (c *Client) createPayment(ctx context.Context, request pix.ChargeRequest) (family, error) {
	customer, err := c.customer(ctx, request.Payer)
	if err != nil {
		return nil, err
	}
	answer, err := c.api.Send(ctx, rest.Call{Purpose: "creating the charge", Method: http.MethodPost, Path: "/payments", Body: paymentRequest{
		Customer: customer, BillingType: "PIX", Value: rest.Reais(request.Amount), Reference: request.Reference,
		Description: rest.Cut(request.Description, 500),
		// Asaas refuses a day that has passed, and adds the account's fines after this one.
		DueDate: day(c.host.Now().Add(request.Lifetime)),
	}})
	if err != nil {
		return nil, err
	}
	if answer.IsRejection() {
		return nil, answer.Fail(commerce.Refused, "check that the account is approved and takes Pix")
	}
	var made payment
	if err := answer.Decode(&made); err != nil {
		return nil, err
	}
	if err := made.check(); err != nil {
		return nil, answer.Untrusted(err)
	}
	// An earlier request, still on its way at the first look, may have landed since.
	found, err := c.find(ctx, psp.ChargeKey{Reference: request.Reference})
	switch {
	case errors.Is(err, psp.ErrNoCharge):
		return family{made}, nil
	case err != nil:
		return nil, rest.Undecided(err)
	}
	return found, nil
}
