package gateway

import (
	"context"
	"errors"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/keys"
)

// RotateWish asks for a new signing key.
type RotateWish struct {
	// Lead is how long it is published before it signs. Default: 10 minutes, twice as long
	// as a profile may be cached.
	Lead *config.Duration `json:"lead,omitzero"`
	// Overlap is how long the old one stays published after that. Default: 7 days, as BCP asks.
	Overlap *config.Duration `json:"overlap,omitzero"`
}

// RevokeWish asks for a key to be withdrawn at once.
type RevokeWish struct {
	ID string `json:"id"`
}

// Keys lists the published keys.
func (o Operator) Keys(ctx context.Context, _ struct{}) ([]keys.Key, error) {
	return o.gateway.ring.List(ctx)
}

// RotateKey starts a rotation, and lists the keys.
func (o Operator) RotateKey(ctx context.Context, wish RotateWish) ([]keys.Key, error) {
	lead, overlap := 10*time.Minute, 7*24*time.Hour
	if wish.Lead != nil {
		lead = wish.Lead.Std()
	}
	if wish.Overlap != nil {
		overlap = wish.Overlap.Std()
	}
	if min(lead, overlap) < 0 || max(lead, overlap) > 365*24*time.Hour {
		return nil, Mistaken.errorf("the lead and the overlap must each be between zero and a year")
	}
	return o.afterKeyChange(ctx, o.gateway.ring.Rotate(ctx, lead, overlap))
}

// RevokeKey deletes a key, and lists those that are left.
func (o Operator) RevokeKey(ctx context.Context, wish RevokeWish) ([]keys.Key, error) {
	return o.afterKeyChange(ctx, o.gateway.ring.Revoke(ctx, wish.ID))
}

func (o Operator) afterKeyChange(ctx context.Context, err error) ([]keys.Key, error) {
	if errors.Is(err, keys.ErrNoSuchKey) {
		return nil, &OperatorError{Mistaken, err}
	}
	if err == nil {
		err = o.shops.node.directory.refresh(ctx, o.shops.node.db.Load())
	}
	if err != nil {
		return nil, deniedIf(err, keys.ErrRotating)
	}
	return o.gateway.ring.List(ctx)
}
