package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"
)

// Gauges are how the whole database stands.
type Gauges struct {
	// Overdue has, for each queue, how long the first job that is due has waited.
	Overdue map[string]time.Duration
	// OpenCases counts by kind, up to mostCasesCounted in all.
	OpenCases map[string]int
	// CertificateEnd is the soonest among the tenants, or zero.
	CertificateEnd time.Time
}

const mostCasesCounted = 100_000

// Gauges reads a bounded part of one index for each figure.
func (db *DB) Gauges(ctx context.Context) (Gauges, error) {
	g := Gauges{Overdue: map[string]time.Duration{}, OpenCases: map[string]int{}}
	err := db.read(ctx, func(tx *sql.Tx) error {
		for _, queue := range []string{river.QueueDefault, webhookQueue, alertQueue} {
			now := time.Now() // River keeps real time
			due := now
			// River's index has the priority before the time.
			err := tx.QueryRowContext(ctx, `SELECT scheduled_at FROM river_job WHERE state = 'available' AND queue = $1 ORDER BY priority, scheduled_at LIMIT 1`, queue).Scan(&due)
			if err != nil && !errors.Is(err, sql.ErrNoRows) {
				return err
			}
			g.Overdue[queue] = max(now.Sub(due), 0)
		}
		var end millis
		if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MIN(expires_at), 0) FROM certificates WHERE expires_at > 0`).Scan(&end); err != nil {
			return err
		}
		g.CertificateEnd = end.time()
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var (
				kind  string
				count int
			)
			err := rows.Scan(&kind, &count)
			g.OpenCases[kind] = count
			return err
		}, `SELECT kind, COUNT(*) FROM (SELECT kind FROM attention WHERE resolved_at IS NULL LIMIT $1) counted GROUP BY kind`, mostCasesCounted)
	})
	return g, err
}
