package asaas

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

// family is the payments of one reference. The first is the charge. Any other is a
// twin, made by a request that arrived after it had been given up for lost.
type family []payment

// find puts the key's own payment first, and otherwise the oldest, so that every
// caller agrees on which one is the charge.
func (c *Client) find(ctx context.Context, key psp.ChargeKey) (family, error) {
	if !rest.IsGatewayID(key.Reference) {
		return nil, rest.Invalid("a charge's reference must be 32 hexadecimal digits")
	}
	found, err := c.listPayments(ctx, url.Values{"externalReference": {key.Reference}, "includeDeleted": {"true"}})
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(p payment) bool { return p.Reference != key.Reference })
	slices.SortFunc(found, func(a, b payment) int {
		return cmp.Or(cmp.Compare(len(a.Number), len(b.Number)), cmp.Compare(a.Number, b.Number), cmp.Compare(a.ID, b.ID))
	})
	if i := slices.IndexFunc(found, func(p payment) bool { return p.ID == key.ID }); i >= 0 {
		found[0], found[i] = found[i], found[0]
	} else if idPattern.MatchString(key.ID) {
		// includeDeleted is documented only for other lists.
		own, err := c.readPayment(ctx, key.ID)
		if err != nil {
			return nil, err
		}
		found = slices.Insert(found, 0, own)
	}
	if len(found) == 0 {
		return nil, errNoCharge
	}
	return found, nil
}

// Charge reads a charge. One whose money is under review is neither paid nor closed.
func (c *Client) Charge(ctx context.Context, key psp.ChargeKey) (psp.Charge, error) {
	found, err := c.find(ctx, key)
	if err != nil {
		return psp.Charge{}, err
	}
	// Nobody has seen a twin's code, so it can wait for the next read.
	if err := c.deleteAll(ctx, found[1:]); err != nil {
		c.host.Logger.WarnContext(ctx, "a duplicate of a charge could not be deleted", "reference", key.Reference, "error", err)
	}
	return c.describe(ctx, found)
}

func (c *Client) describe(ctx context.Context, found family) (psp.Charge, error) {
	own := found[0]
	charge := psp.Charge{ID: own.ID, Closed: own.closed(), Amount: own.amount()}
	for _, p := range found {
		if p.paid() {
			charge.Payments = append(charge.Payments, p.money())
		}
	}
	if !own.payable() {
		return charge, nil
	}
	code, err := c.code(ctx, own.ID)
	if err != nil {
		return psp.Charge{}, err
	}
	charge.Code, charge.ExpiresAt = code.text, code.expiresAt
	return charge, nil
}

// RemoveCharge deletes the charge and its twins. For money under review it fails, so
// that the operator learns why the order is kept.
func (c *Client) RemoveCharge(ctx context.Context, key psp.ChargeKey) error {
	found, err := c.find(ctx, key)
	switch {
	case errors.Is(err, psp.ErrNoCharge):
		return nil
	case err != nil:
		return err
	case found[0].held():
		return commerce.Fail(commerce.NothingHappened, errors.New("the charge was paid, and Asaas holds the money for a review of up to 72 hours"))
	}
	return c.deleteAll(ctx, found)
}

func (c *Client) deleteAll(ctx context.Context, payments []payment) error {
	for _, p := range payments {
		if p.payable() {
			if err := c.delete(ctx, p.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Client) delete(ctx context.Context, id string) error {
	answer, err := c.api.Send(ctx, rest.Call{Purpose: "removing the charge", Method: http.MethodDelete, Path: "/payments/" + id})
	if err != nil {
		return err
	}
	if !answer.IsRejection() && answer.Status != http.StatusNotFound {
		var outcome struct {
			Deleted bool `json:"deleted"`
		}
		if err := answer.Decode(&outcome); err != nil || outcome.Deleted {
			return err
		}
	}
	found, err := c.readPayment(ctx, id)
	if err != nil || !found.payable() {
		return err
	}
	return answer.Fail(commerce.NothingHappened, "the charge can still be paid")
}
