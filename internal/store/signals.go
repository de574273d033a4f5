package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// PurgeSignals erases the signals of the carts and checkouts that have expired and
// have no work left. One that is being written waits for the next time.
func (db *DB) PurgeSignals(ctx context.Context) error {
	const batch = 500
	for {
		var expired [][2]string
		err := db.read(ctx, func(tx *sql.Tx) (err error) {
			expired, err = checkoutKeys(ctx, tx, `SELECT shop_id, id FROM checkouts
				WHERE has_signals = 1 AND expires_at <= $1 AND lease_until <= $1 AND `+isIdle+` LIMIT $2`, toMillis(db.now()), batch)
			return err
		})
		if err != nil {
			return err
		}
		var unreadable error
		for _, key := range expired {
			switch err := db.Shop(key[0]).purgeSignals(ctx, key[1]); {
			case errors.Is(err, errUnreadable):
				unreadable = err
			// Another node has it in hand, or has deleted it.
			case err != nil && !errors.Is(err, ErrLeased) && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrFenced):
				return err
			}
		}
		if len(expired) < batch || unreadable != nil {
			return unreadable
		}
	}
}

func (s *Shop) purgeSignals(ctx context.Context, id string) error {
	c, err := s.Lease(ctx, id, s.db.now().Add(time.Minute))
	if err != nil {
		return err
	}
	c.Terms.Extras.Signals = nil
	return s.Commit(context.WithoutCancel(ctx), c, Commit{})
}
