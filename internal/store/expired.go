package store

import (
	"context"
	"database/sql"
	"encoding/json/v2"
	"time"
)

// Expired is a checkout that ran out unpaid and uncancelled.
type Expired struct {
	Protocol string
	// FromIntent is true if it began as a task of AP2.
	FromIntent bool
}

// SweepExpired returns some of the checkouts that have expired in the last day, each to one
// caller among all nodes. More is false once there is nothing left to look at.
func (db *DB) SweepExpired(ctx context.Context) (expired []Expired, more bool, err error) {
	var (
		now         = db.now()
		sweptTo, to millis
	)
	err = db.read(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(swept_to), 0) FROM sweeps WHERE name = 'expired'`).Scan(&sweptTo); err != nil {
			return err
		}
		from := max(sweptTo, toMillis(now.Add(-24*time.Hour)))
		// The batch ends at a time, so that it cannot part two checkouts that expire together.
		err := tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(expires_at), 0) FROM (
			SELECT expires_at FROM checkouts WHERE order_id IS NULL AND expires_at > $1 AND expires_at <= $2 ORDER BY expires_at LIMIT 500) batch`,
			from, toMillis(now)).Scan(&to)
		if err == nil && to != 0 {
			expired, err = expiredBetween(ctx, tx, from, to)
		}
		return err
	})
	if err != nil || to == 0 {
		return nil, false, err
	}
	first, err := changed(db.writer.ExecContext(ctx, `
		INSERT INTO sweeps (name, swept_to) VALUES ('expired', $2)
		ON CONFLICT (name) DO UPDATE SET swept_to = excluded.swept_to WHERE sweeps.swept_to = $1`, sweptTo, to))
	if !first {
		return nil, false, err
	}
	return expired, true, nil
}

func expiredBetween(ctx context.Context, tx *sql.Tx, from, to millis) (expired []Expired, err error) {
	err = eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			encoded []byte
			// Only this much of checkoutDoc is worth decoding.
			doc struct {
				Platform platformDoc `json:"platform"`
				Canceled bool        `json:"canceled"`
				Mandate  mandateDoc  `json:"mandate"`
			}
		)
		if err := rows.Scan(&encoded); err != nil {
			return err
		}
		// One that cannot be read must not stop the count of all after it.
		if json.Unmarshal(encoded, &doc) == nil && !doc.Canceled {
			expired = append(expired, Expired{doc.Platform.Protocol, doc.Mandate.Digest != ""})
		}
		return nil
	}, `SELECT document FROM checkouts c WHERE order_id IS NULL AND expires_at > $1 AND expires_at <= $2 AND NOT `+whereCart+`
		AND NOT EXISTS (SELECT 1 FROM attempts a WHERE a.shop_id = c.shop_id AND a.checkout_id = c.id AND a.phase = 'paid')`, from, to)
	return expired, err
}
