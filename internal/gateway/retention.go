package gateway

import (
	"context"
	"errors"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// keepTidy deletes what has outlived its time, once the database is reached and then every
// hour. Each node does, so that none has to be alive.
func (n *Node) keepTidy(ctx context.Context) {
	for {
		pause := followEvery
		if db := n.db.Load(); db != nil && n.outage.Load() == nil {
			pause = n.tidy(ctx, db)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// tidy returns how long to wait for the next time.
func (n *Node) tidy(ctx context.Context, db *store.DB) time.Duration {
	deleted, err := db.PurgeAbandoned(ctx)
	if deleted > 0 {
		n.logger.Info("deleted abandoned carts and checkouts", "count", deleted)
	}
	err = errors.Join(err, db.PurgeClaims(ctx), db.PurgeSignals(ctx), db.PurgeEvidence(ctx), db.PurgeResolvedCases(ctx))
	if store.IsOutage(err) {
		return time.Minute
	}
	if err != nil && ctx.Err() == nil {
		n.logger.Warn("could not delete all that has outlived its time", "error", err)
	}
	return time.Hour
}
