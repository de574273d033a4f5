package bacen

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

const efiNoCharge = "cobranca_nao_encontrada"

// CreateCharge issues the charge, with the Reference as its txid. It reads
// before it writes, because a repeated PUT replaces a charge instead of
// replaying the first answer. A charge of another amount is an error.
func (c *Client) CreateCharge(ctx context.Context, request pix.ChargeRequest) (psp.Charge, error) {
	body, err := newCobRequest(request, c.config.Key)
	if err != nil {
		return psp.Charge{}, err
	}
	key := psp.ChargeKey{Reference: request.Reference}
	charge, err := c.Charge(ctx, key)
	if errors.Is(err, psp.ErrNoCharge) {
		askedAt := c.host.Now()
		if charge, err = c.putCharge(ctx, key, body); err == nil && charge.ExpiresAt.Sub(askedAt.Add(request.Lifetime-brasiliaLag)).Abs() < clockSkew {
			c.host.Logger.ErrorContext(ctx, "the PSP dates new charges three hours back, so the gateway ends them early or at once; set creation_zone brasilia")
		}
	}
	switch {
	case err != nil:
		return psp.Charge{}, err
	case charge.Amount != request.Amount:
		err = fmt.Errorf("the PSP has it at %s, not %s", charge.Amount, request.Amount)
	case !charge.Closed && len(charge.Payments) == 0 && (charge.Code == "" || charge.ExpiresAt.IsZero()):
		err = errors.New("the PSP gave it no BR Code or no deadline")
	default:
		return charge, nil
	}
	return psp.Charge{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("creating the charge: %w", err))
}

func (c *Client) putCharge(ctx context.Context, key psp.ChargeKey, body cobRequest) (psp.Charge, error) {
	answer, err := c.send(ctx, call{purpose: "creating the charge", method: http.MethodPut, path: "/cob/" + key.Reference, body: body})
	if err != nil {
		return psp.Charge{}, err
	}
	if !answer.ok() && !answer.isRejection() {
		return psp.Charge{}, answer.failure()
	}
	if answer.ok() && len(answer.Body) > 0 {
		charge, err := c.parseCharge(answer.Body, key.Reference)
		if err == nil {
			return charge, nil
		}
		// The answer to a PUT never lists payments.
		if !errors.Is(err, errPaymentNotListed) {
			return psp.Charge{}, answer.untrusted(err)
		}
	}
	// An earlier call, still in flight at the first read, may have landed since.
	charge, err := c.Charge(ctx, key)
	switch {
	case err == nil:
		return charge, nil
	case answer.ok(), answer.Status == http.StatusConflict, !errors.Is(err, psp.ErrNoCharge):
		return psp.Charge{}, answer.undecided(err)
	case answer.problem().blamesKey():
		return psp.Charge{}, answer.fail(commerce.Misconfigured, "check that key is a Pix key of this account")
	default:
		return psp.Charge{}, answer.fail(commerce.Refused, "")
	}
}

// Charge reads a charge and its payments. One that is for another Pix key, or
// that is paid but lists no payment, is an error.
func (c *Client) Charge(ctx context.Context, key psp.ChargeKey) (psp.Charge, error) {
	if err := checkReference(key); err != nil {
		return psp.Charge{}, err
	}
	answer, err := c.send(ctx, call{purpose: "reading the charge", method: http.MethodGet, path: "/cob/" + key.Reference})
	switch {
	case err != nil:
		return psp.Charge{}, err
	case answer.saysMissing(efiNoCharge):
		return psp.Charge{}, commerce.Fail(commerce.Refused, psp.ErrNoCharge)
	case !answer.ok():
		return psp.Charge{}, answer.failure()
	}
	charge, err := c.parseCharge(answer.Body, key.Reference)
	switch {
	case errors.Is(err, errPaymentNotListed):
		return psp.Charge{}, commerce.Fail(commerce.NothingHappened, err)
	case err != nil:
		return psp.Charge{}, answer.untrusted(err)
	}
	return charge, nil
}

// RemoveCharge makes a charge unpayable. If the PSP declines, that is an error
// unless a read shows the charge to be paid, removed, expired or unknown.
func (c *Client) RemoveCharge(ctx context.Context, key psp.ChargeKey) error {
	if err := checkReference(key); err != nil {
		return err
	}
	body := map[string]string{"status": statusRemovedByUs}
	answer, err := c.send(ctx, call{purpose: "removing the charge", method: http.MethodPatch, path: "/cob/" + key.Reference, body: body})
	switch {
	case err != nil:
		return err
	case answer.ok():
		return answer.acknowledged()
	case answer.saysMissing(efiNoCharge):
		return nil
	case !answer.isRejection():
		return answer.failure()
	}
	charge, err := c.Charge(ctx, key)
	switch {
	case errors.Is(err, psp.ErrNoCharge), errors.Is(err, errPaymentNotListed):
		return nil
	case err != nil:
		return err
	}
	expired := !charge.ExpiresAt.IsZero() && c.host.Now().After(charge.ExpiresAt)
	if charge.Closed || expired || len(charge.Payments) > 0 {
		return nil
	}
	// A payment in flight may be the cause, so this is worth another try.
	return answer.fail(commerce.NothingHappened, "the charge can still be paid")
}

func checkReference(key psp.ChargeKey) error {
	if !txidPattern.MatchString(key.Reference) {
		return rest.Invalid("a charge's reference must be 26 to 35 letters and digits")
	}
	return nil
}
