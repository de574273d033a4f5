package gateway

import (
	"context"
	"errors"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/records"
)

// Clerk does for one shop what needs only the database.
type Clerk struct {
	records records.Shop
	shops   *Shops
}

// Clerk finds a shop as Records does.
func (s *Shops) Clerk(ctx context.Context, name string) (Clerk, error) {
	shop, err := s.Records(ctx, name)
	return Clerk{records.Shop{Store: shop, Now: time.Now}, s}, err
}

// faulted marks the errors of records that had no effect.
func faulted[Report any](report Report, err error) (Report, error) {
	if _, mistaken := errors.AsType[records.Mistake](err); mistaken {
		return report, &OperatorError{Mistaken, err}
	}
	if _, refused := errors.AsType[records.Refusal](err); refused {
		return report, &OperatorError{Denied, err}
	}
	return report, err
}

// Checkouts lists recent ones.
func (c Clerk) Checkouts(ctx context.Context, filter records.Filter) (records.Listing, error) {
	return faulted(c.records.Checkouts(ctx, filter))
}

// Orders lists recent ones.
func (c Clerk) Orders(ctx context.Context, filter records.Filter) (records.Listing, error) {
	return faulted(c.records.Orders(ctx, filter))
}

// Timeline tells all that has happened to a purchase.
func (c Clerk) Timeline(ctx context.Context, wish records.TimelineWish) (records.Timeline, error) {
	return faulted(c.records.Timeline(ctx, wish))
}

// Webhooks lists those that platforms have not taken.
func (c Clerk) Webhooks(ctx context.Context, filter records.WebhookFilter) (records.WebhookList, error) {
	return faulted(c.records.Webhooks(ctx, filter))
}

// Replay sends webhooks again.
func (c Clerk) Replay(ctx context.Context, wish records.ReplayWish) (records.Replay, error) {
	// A removed tenant's jobs are dropped, so its webhooks would be pending for ever.
	id := c.records.Store.ID()
	if _, err := c.shops.Gateway(ctx, id); err != nil {
		return records.Replay{}, Denied.errorf("shop %s can send nothing: %w", id, err)
	}
	return faulted(c.records.Replay(ctx, wish))
}

// Export gathers a buyer's data.
func (c Clerk) Export(ctx context.Context, person records.Person) (records.Export, error) {
	return faulted(c.records.Export(ctx, person))
}

// Forget erases a buyer's data, or tells what that would do.
func (c Clerk) Forget(ctx context.Context, wish records.ForgetWish) (records.Forgetting, error) {
	report, err := faulted(c.records.Forget(ctx, wish))
	if err == nil && wish.Erase {
		c.shops.node.logger.Info("erased a buyer's data", "shop", c.records.Store.ID(), "erased", len(report.Erased), "held", len(report.Held))
	}
	return report, err
}
