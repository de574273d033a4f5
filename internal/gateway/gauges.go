package gateway

import (
	"context"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Gauges reads how the database stands. It fails while the node is not Ready.
func (s *Shops) Gauges(ctx context.Context) (store.Gauges, error) {
	db, err := s.node.store()
	if err == nil {
		err = s.Ready()
	}
	if err != nil {
		return store.Gauges{}, err
	}
	gauges, err := db.Gauges(ctx)
	for _, holder := range s.sites {
		gauges.CertificateEnd = calendar.Earliest(gauges.CertificateEnd, holder.site.certificateEnd())
	}
	return gauges, err
}

const countExpiredEvery = 5 * time.Second

func (n *Node) countExpired(ctx context.Context) {
	for db, more := n.db.Load(), true; db != nil && more; {
		var (
			expired []store.Expired
			err     error
		)
		if expired, more, err = db.SweepExpired(ctx); err != nil && ctx.Err() == nil && !isOutage(err) {
			n.logger.Warn("could not count the checkouts that have expired", "error", err)
		}
		for _, checkout := range expired {
			metrics.Expired(checkout)
		}
	}
}
