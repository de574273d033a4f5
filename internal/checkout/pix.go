package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
	"github.com/caddybcp/caddy-bcp/psp"
)

// issuePix gets the attempt its one charge.
func (r *run) issuePix(a *store.Attempt) (err error) {
	if _, configured := r.wayOf(a); !configured {
		r.end(a, chargeFailed) // nobody has seen a code, so a new attempt can take the new account
		return nil
	}
	a.ChargeState = store.Requested
	if err := r.save(); err != nil {
		return err
	}
	var charge psp.Charge
	switch {
	case inShop(a):
		charge, err = r.issueShopPix(a)
	case atPSP(a):
		charge, err = r.issuePSPPix(a)
	default:
		charge, err = issueSandboxPix(a)
	}
	if failedAs(err, commerce.Refused) {
		// A refusal with no word for the buyer will meet every buyer.
		if reasonOf(err) == "" {
			r.Logger.ErrorContext(r.ctx, "no usable Pix charge was issued", "checkout", r.c.ID, "error", err.Error())
		}
		r.end(a, chargeFailed)
		return nil
	}
	if err != nil {
		return err
	}
	a.ChargeState, a.ChargeID, a.Code = store.Exists, charge.ID, charge.Code
	a.Deadline = calendar.Earliest(a.Deadline, charge.ExpiresAt)
	r.enter(a, store.Open)
	r.takeIn(a, charge)
	return nil
}

func (r *run) issuePSPPix(a *store.Attempt) (charge psp.Charge, err error) {
	request := pix.ChargeRequest{
		Reference:   a.Reference,
		Amount:      a.Amount,
		Lifetime:    a.Deadline.Sub(r.Now()).Truncate(time.Second) + time.Second,
		Description: r.description(),
		Payer:       r.c.Terms.Buyer,
	}
	err = r.call(ThePSP, "create charge", func(ctx context.Context) (err error) {
		if charge, err = r.Pix.CreateCharge(ctx, request); err != nil || charge.Closed {
			return err
		}
		return checkPix(a, charge)
	})
	return charge, err
}

// checkPix refuses a charge that must not be shown.
func checkPix(a *store.Attempt, charge psp.Charge) error {
	if charge.Amount != a.Amount {
		return commerce.Fail(commerce.Refused, fmt.Errorf("the charge is for %s instead of %s", charge.Amount, a.Amount))
	}
	if err := brcode.Check(charge.Code); err != nil {
		return commerce.Fail(commerce.Refused, err)
	}
	return nil
}
