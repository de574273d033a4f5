package gateway

import (
	"context"
	"errors"
	"time"
)

// keepTidy deletes what has outlived its time, at the start and then every hour.
func (n *Node) keepTidy(ctx context.Context) {
	for {
		if db := n.db.Load(); db != nil {
			if err := errors.Join(db.PurgeClaims(ctx), db.PurgeSignals(ctx), db.PurgeEvidence(ctx)); err != nil && ctx.Err() == nil {
				n.logger.Warn("could not delete old idempotency records, signals and evidence", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Hour):
		}
	}
}
