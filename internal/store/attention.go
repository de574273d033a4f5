package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
)

// Attention is a case that the gateway cannot close, or has not so far.
type Attention struct {
	// CheckoutID is empty for a case of the whole shop.
	CheckoutID string
	// Subject is the id of the attempt, refund or delivery concerned, if any.
	Subject string
	Kind    string
	// Detail says what happened and what to do. It holds no buyer data.
	Detail string
	// Resolved closes the case of this checkout, subject and kind.
	Resolved bool
	// Known marks a case that the operator has been told of: only its Detail is new.
	Known bool
}

// Log tells the operator of a case that has been raised.
func (a Attention) Log(logger *slog.Logger) { a.LogContext(context.Background(), logger) }

// LogContext is Log for what may be a request's doing.
func (a Attention) LogContext(ctx context.Context, logger *slog.Logger) {
	logger.ErrorContext(ctx, "needs attention", "kind", a.Kind, "checkout", a.CheckoutID, "subject", a.Subject, "detail", a.Detail)
}

// Raise opens a case by itself.
func (s *Shop) Raise(ctx context.Context, a Attention) error {
	return s.db.write(ctx, func(tx *sql.Tx) error { return s.writeAttention(ctx, tx, a) })
}

// ResolveAll closes the shop's cases of one kind.
func (s *Shop) ResolveAll(ctx context.Context, kind string) error {
	_, err := s.db.writer.ExecContext(ctx, `
		UPDATE attention SET resolved_at = $3 WHERE shop_id = $1 AND kind = $2 AND resolved_at IS NULL`,
		s.id, kind, toMillis(s.db.now()))
	return err
}

// OpenAttention lists the shop's open cases, oldest first.
func (s *Shop) OpenAttention(ctx context.Context) (cases []Attention, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var a Attention
			err := rows.Scan(&a.CheckoutID, &a.Subject, &a.Kind, &a.Detail)
			cases = append(cases, a)
			return err
		}, `SELECT checkout_id, subject, kind, detail FROM attention
			WHERE shop_id = $1 AND resolved_at IS NULL ORDER BY raised_at, checkout_id, subject, kind`, s.id)
	})
	return cases, err
}

func (s *Shop) writeAttention(ctx context.Context, tx *sql.Tx, cases ...Attention) (err error) {
	for _, a := range cases {
		if a.Resolved {
			_, err = tx.ExecContext(ctx, `UPDATE attention SET resolved_at = $5 WHERE `+theCase+` AND resolved_at IS NULL`,
				s.id, a.CheckoutID, a.Subject, a.Kind, toMillis(s.db.now()))
		} else {
			_, err = s.keepOpen(ctx, tx, a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const theCase = `shop_id = $1 AND checkout_id = $2 AND subject = $3 AND kind = $4`

// Open is Raise that tells whether the case was closed or unknown until now.
func (s *Shop) Open(ctx context.Context, a Attention) (opened bool, err error) {
	err = s.db.write(ctx, func(tx *sql.Tx) (err error) {
		opened, err = s.keepOpen(ctx, tx, a)
		return err
	})
	return opened && err == nil, err
}

func (s *Shop) keepOpen(ctx context.Context, tx *sql.Tx, a Attention) (opened bool, err error) {
	if opened, err = s.openCase(ctx, tx, a); err == nil && !opened {
		_, err = tx.ExecContext(ctx, `UPDATE attention SET detail = $5 WHERE `+theCase, s.id, a.CheckoutID, a.Subject, a.Kind, a.Detail)
	}
	return opened, err
}

// openCase leaves an open case as it is. Of writers that race, one opens it and queues its alert.
func (s *Shop) openCase(ctx context.Context, tx *sql.Tx, a Attention) (opened bool, _ error) {
	var (
		lastAlert millis
		done      Channel
	)
	err := tx.QueryRowContext(ctx, `
		INSERT INTO attention (shop_id, checkout_id, subject, kind, detail, raised_at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (shop_id, checkout_id, subject, kind) DO UPDATE SET detail = excluded.detail, raised_at = excluded.raised_at, resolved_at = NULL
		WHERE attention.resolved_at IS NOT NULL RETURNING alert_at, alert_done`,
		s.id, a.CheckoutID, a.Subject, a.Kind, a.Detail, toMillis(s.db.now())).Scan(&lastAlert, &done)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, s.queueAlert(ctx, tx, a, lastAlert.time(), done)
}
