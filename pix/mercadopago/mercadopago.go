// Package mercadopago takes Pix through Mercado Pago's Payments API.
//
// The JSON of its Config is kept from release to release, but the package is no part of the
// promised API.
package mercadopago

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	api "github.com/caddybcp/caddy-bcp/internal/psp/mercadopago"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
	"github.com/caddybcp/caddy-bcp/psp"
)

// Mercado Pago takes from 30 minutes to 30 days, by its own clock.
const (
	clockMargin      = 5 * time.Minute
	shortestLifetime = 30*time.Minute + clockMargin
	longestLifetime  = 30*24*time.Hour - clockMargin
)

// Config describes the account.
type Config = api.Config

// Provider is a [pix.Provider] and a [psp.Lister].
type Provider struct {
	*api.Client
	now func() time.Time
}

var _ pix.Provider = (*Provider)(nil)

// New resolves and checks the settings. It makes no call. Each error names its setting.
func New(cfg Config, h host.Host) (*Provider, error) {
	client, err := api.New(cfg, api.Pix, h)
	if err != nil {
		return nil, err
	}
	return &Provider{Client: client, now: h.Now}, nil
}

// CreateCharge searches before it creates. The search finds an old payment, whose
// idempotency key may be forgotten; the key finds a new one, which the search may lack.
func (p *Provider) CreateCharge(ctx context.Context, request pix.ChargeRequest) (psp.Charge, error) {
	body, err := p.NewRequest(request.Reference, request.Amount, request.Description, request.Payer)
	if err != nil {
		return psp.Charge{}, err
	}
	body.MethodID = "pix"
	lifetime := min(max(request.Lifetime, shortestLifetime), longestLifetime)
	body.Expiration = p.now().Add(lifetime).In(calendar.Brasilia).Format(api.TimeLayout)

	charge, err := p.Charge(ctx, psp.ChargeKey{Reference: request.Reference})
	if errors.Is(err, psp.ErrNoCharge) {
		charge, err = p.Create(ctx, body)
	}
	if err != nil {
		return psp.Charge{}, err
	}
	if err := brcode.Check(charge.Code); err != nil && !charge.Closed {
		return psp.Charge{}, commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("creating the charge: %w", err))
	}
	return body.Confirm(charge)
}
