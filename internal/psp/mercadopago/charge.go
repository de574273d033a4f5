package mercadopago

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

var (
	errReference = rest.Invalid("a charge's reference must be 32 hexadecimal digits")
	errNoCharge  = commerce.Fail(commerce.Refused, psp.ErrNoCharge)
)

// Charge reads a payment. Without its ID it takes a search, which may not yet show
// a payment that is seconds old.
func (c *Client) Charge(ctx context.Context, key psp.ChargeKey) (psp.Charge, error) {
	ids, err := c.paymentIDs(ctx, key)
	if err != nil {
		return psp.Charge{}, err
	}
	if len(ids) == 0 {
		return psp.Charge{}, errNoCharge
	}
	found, err := c.read(ctx, ids[0], key.Reference)
	if err != nil {
		return psp.Charge{}, err
	}
	// Only the list of refunds is sure to show a Pix refund that is under way.
	if found.paid() && found.method() == Pix {
		if found.Refunds, err = c.refunds(ctx, ids[0]); err != nil {
			return psp.Charge{}, err
		}
	}
	return found.charge(), nil
}

// paymentIDs puts a paid payment first. There are several only if the search lagged
// and the idempotency key was forgotten too.
func (c *Client) paymentIDs(ctx context.Context, key psp.ChargeKey) (ids []string, _ error) {
	switch {
	case !rest.IsGatewayID(key.Reference):
		return nil, errReference
	case idPattern.MatchString(key.ID):
		return []string{key.ID}, nil
	}
	found, err := c.search(ctx, url.Values{"external_reference": {key.Reference}, "sort": {"date_created"}})
	for _, p := range found {
		switch {
		case p.Reference != key.Reference:
		case p.paid():
			ids = slices.Insert(ids, 0, string(p.ID))
		default:
			ids = append(ids, string(p.ID))
		}
	}
	return ids, err
}

func (c *Client) read(ctx context.Context, id, reference string) (found payment, _ error) {
	answer, err := c.api.Send(ctx, rest.Call{Purpose: "reading the charge", Method: http.MethodGet, Path: "/v1/payments/" + id})
	if err != nil {
		return found, err
	}
	if saysNoPayment(answer) {
		return found, errNoCharge
	}
	if err := answer.Decode(&found); err != nil {
		return found, err
	}
	if err := found.check(reference); err != nil {
		return found, answer.Untrusted(err)
	}
	return found, nil
}

// saysNoPayment tells the API's own 404 from that of a wrong base_url.
func saysNoPayment(answer rest.Answer) bool {
	return answer.Status == http.StatusNotFound && answer.Has("2000", "not_found")
}

// RemoveCharge cancels a payment that is still pending.
func (c *Client) RemoveCharge(ctx context.Context, key psp.ChargeKey) error {
	ids, err := c.paymentIDs(ctx, key)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := c.cancel(ctx, id, key.Reference); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) cancel(ctx context.Context, id, reference string) error {
	answer, err := c.api.Send(ctx, rest.Call{
		Purpose: "removing the charge", Method: http.MethodPut, Path: "/v1/payments/" + id,
		Body: map[string]string{"status": "cancelled"},
	})
	switch {
	case err != nil:
		return err
	case saysNoPayment(answer):
		return nil
	case !answer.IsRejection():
		var cancelled payment
		if err := answer.Decode(&cancelled); err != nil || cancelled.closed() {
			return err
		}
	}
	found, err := c.read(ctx, id, reference)
	switch {
	case errors.Is(err, psp.ErrNoCharge), err == nil && found.closed():
		return nil
	case err != nil:
		return err
	}
	return answer.Fail(commerce.NothingHappened, "the charge can still be paid")
}
