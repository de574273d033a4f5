package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// ErrOverBudget is returned when Commit.Admit says no.
var ErrOverBudget = errors.New("over budget")

// Usage counts a shop's attempts of one class of platforms, approved or not,
// before a new one starts.
type Usage struct {
	// Unpaid attempts may be holding stock: UnitsHeld of it.
	Unpaid    int
	UnitsHeld int
	// LastHour counts all that started in the last hour.
	LastHour int
	// BuyerUnpaid counts those of the last 24 hours that have the same buyer and
	// were not paid.
	BuyerUnpaid int
	// MandateSpent is true if one that is paid, or may yet be, has the same open mandate.
	MandateSpent bool
}

const mandateSpent = `SELECT COUNT(*) > 0 FROM attempts WHERE shop_id = $1 AND mandate = $2 AND mandate <> '' AND phase <> 'void' AND reference <> $3`

// MandateSpent reports whether an open mandate is held by an attempt other than the one named.
func (s *Shop) MandateSpent(ctx context.Context, digest, reference string) (spent bool, err error) {
	err = s.db.readers.QueryRowContext(ctx, mandateSpent, s.id, digest, reference).Scan(&spent)
	return spent, err
}

func (s *Shop) admit(ctx context.Context, tx *sql.Tx, a *Attempt, admit func(Usage) bool) error {
	if err := s.db.takeTurn(ctx, tx, "budgets", s.id); err != nil {
		return err
	}
	var usage Usage
	err := tx.QueryRowContext(ctx, `
		SELECT COUNT(*), COALESCE(SUM(units), 0),
			(SELECT COUNT(*) FROM attempts WHERE shop_id = $1 AND approved = $2 AND started_at > $3),
			(SELECT COUNT(*) FROM attempts WHERE shop_id = $1 AND approved = $2 AND started_at > $4
				AND buyer_key = $5 AND phase NOT IN ('paid', 'settled'))
		FROM attempts WHERE shop_id = $1 AND approved = $2 AND phase IN ('starting', 'open', 'voiding', 'releasing')`,
		s.id, flag(a.Approved), toMillis(a.StartedAt.Add(-time.Hour)), toMillis(a.StartedAt.Add(-24*time.Hour)), a.BuyerKey,
	).Scan(&usage.Unpaid, &usage.UnitsHeld, &usage.LastHour, &usage.BuyerUnpaid)
	if err == nil && a.OpenMandate != "" {
		err = tx.QueryRowContext(ctx, mandateSpent, s.id, a.OpenMandate, a.Reference).Scan(&usage.MandateSpent)
	}
	if err == nil && !admit(usage) {
		return ErrOverBudget
	}
	return err
}
