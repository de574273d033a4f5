package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// Trouble is the open cases of one kind.
type Trouble struct {
	Kind string
	// Count is one over MostCases if there are more than that.
	Count int
	// Listed are the oldest of those that were counted.
	Listed []TroubledPurchase
}

// TroubledPurchase is what a case is about.
type TroubledPurchase struct {
	RaisedAt time.Time
	// Attempt is nil if the case is the whole shop's, or its checkout has none.
	Attempt *Attempt
}

const (
	selectNextTrouble = `SELECT kind FROM attention WHERE shop_id = $1 AND resolved_at IS NULL AND kind > $2 ORDER BY kind LIMIT 1`
	// It has no order, for which all of a kind would be read, even around a subquery with the limit.
	selectTroubled = `SELECT checkout_id, subject, raised_at FROM attention WHERE shop_id = $1 AND resolved_at IS NULL AND kind = $2 LIMIT $3`
)

// listTroubles goes kind by kind, so that a flood of one hides no other.
func (s *Shop) listTroubles(ctx context.Context, tx *sql.Tx, scope OverviewScope, o *Overview) error {
	for kind := ""; ; {
		if err := tx.QueryRowContext(ctx, selectNextTrouble, s.id, kind).Scan(&kind); errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		trouble, err := s.troubleOf(ctx, tx, scope, kind)
		if err != nil {
			return err
		}
		o.Troubles = append(o.Troubles, trouble)
	}
}

func (s *Shop) troubleOf(ctx context.Context, tx *sql.Tx, scope OverviewScope, kind string) (Trouble, error) {
	type row struct {
		checkoutID, subject string
		raisedAt            millis
	}
	var counted []row
	if err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var r row
		err := rows.Scan(&r.checkoutID, &r.subject, &r.raisedAt)
		counted = append(counted, r)
		return err
	}, selectTroubled, s.id, kind, scope.MostCases+1); err != nil {
		return Trouble{}, err
	}
	slices.SortFunc(counted, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.raisedAt, b.raisedAt), cmp.Compare(a.checkoutID, b.checkoutID), cmp.Compare(a.subject, b.subject))
	})
	trouble := Trouble{Kind: kind, Count: len(counted)}
	for _, r := range counted[:min(len(counted), scope.ListedCases)] {
		purchase := TroubledPurchase{RaisedAt: r.raisedAt.time()}
		if c, err := s.peek(ctx, tx, r.checkoutID); err == nil {
			purchase.Attempt = c.attemptConcerned(r.subject)
		} else if !errors.Is(err, ErrNotFound) {
			return Trouble{}, err
		}
		trouble.Listed = append(trouble.Listed, purchase)
	}
	return trouble, nil
}

// attemptConcerned is the attempt that a case's subject names or is a refund of, or else the last.
func (c *Checkout) attemptConcerned(subject string) (last *Attempt) {
	for _, last = range c.Attempts {
		if last.Reference == subject || slices.ContainsFunc(last.Refunds, func(r *Refund) bool { return r.ID == subject }) {
			break
		}
	}
	return last
}
