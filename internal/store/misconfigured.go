package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Misconfiguration is the call that keeps one of a shop's own cases open.
type Misconfiguration struct {
	// Operation is empty if the case is not open.
	Operation string
	FailedAt  time.Time
}

// Misconfiguration reads the shop's case of a kind.
func (s *Shop) Misconfiguration(ctx context.Context, kind string) (m Misconfiguration, _ error) {
	var failedAt millis
	err := s.db.readers.QueryRowContext(ctx, `SELECT operation, failed_at FROM attention WHERE `+theCase+` AND resolved_at IS NULL`,
		s.id, "", "", kind).Scan(&m.Operation, &failedAt)
	if m.FailedAt = failedAt.time(); errors.Is(err, sql.ErrNoRows) {
		return m, nil
	}
	return m, err
}

// RaiseMisconfiguration records a failure. A case that is open stays about the operation that opened it.
func (s *Shop) RaiseMisconfiguration(ctx context.Context, a Attention, operation string) (opened bool, err error) {
	err = s.db.write(ctx, func(tx *sql.Tx) (err error) {
		if opened, err = s.openCase(ctx, tx, a); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE attention SET operation = $5, detail = $6, failed_at = $7 WHERE `+theCase+` AND (operation = $5 OR 1 = $8)`,
			s.id, a.CheckoutID, a.Subject, a.Kind, operation, a.Detail, toMillis(s.db.now()), flag(opened))
		return err
	})
	return opened && err == nil, err
}
