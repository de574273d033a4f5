package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

const (
	// keptByDefault is for a checkout from before it had a KeptFor.
	keptByDefault = 30 * 24 * time.Hour
	// purgeBatch is how many checkouts one transaction looks at, so that requests get their turn.
	purgeBatch = 50
	// lookAgainAfter is how long a checkout that must stay is then left alone.
	lookAgainAfter = 24 * time.Hour
)

// purgeAt is when a checkout may be deleted, or zero for never. It is stored in the row, so
// that retention needs no shop's settings.
func (c *Checkout) purgeAt() millis {
	if c.Order != nil || c.ExpiresAt.IsZero() || c.hadMoney() {
		return 0
	}
	return toMillis(c.ExpiresAt.Add(cmp.Or(c.KeptFor, keptByDefault)))
}

func (c *Checkout) hadMoney() bool {
	for _, a := range c.Attempts {
		if len(a.Payments) > 0 || len(a.Refunds) > 0 {
			return true
		}
	}
	return false
}

// mayHaveOrder is true unless the shop is known to hold no order of the checkout. One that
// could not be cancelled has a case instead.
func (c *Checkout) mayHaveOrder() bool {
	for _, a := range c.Attempts {
		if a.Phase != Void || a.OrderState == Requested {
			return true
		}
	}
	return c.HandOver.OrderLabel != ""
}

// PurgeAbandoned deletes the carts and checkouts that bought nothing and whose time is up,
// with their attempts and conversations. Nodes may run it together.
func (db *DB) PurgeAbandoned(ctx context.Context) (deleted int, _ error) {
	var unreadable error
	for {
		var due [][2]string
		gone := 0
		err := db.write(ctx, func(tx *sql.Tx) (err error) {
			if err := db.takeTurn(ctx, tx, "retention"); err != nil {
				return err
			}
			due, err = checkoutKeys(ctx, tx, `SELECT shop_id, id FROM checkouts WHERE purge_at > 0 AND purge_at <= $1 ORDER BY purge_at LIMIT $2`,
				toMillis(db.now()), purgeBatch)
			if err != nil {
				return err
			}
			for _, key := range due {
				switch purged, err := db.Shop(key[0]).purgeCheckout(ctx, tx, key[1]); {
				case errors.Is(err, errUnreadable):
					// One bad row must not keep all those after it.
					unreadable = fmt.Errorf("checkout %s of shop %s: %w", key[1], key[0], err)
				case err != nil:
					return err
				case purged:
					gone++
				}
			}
			return nil
		})
		if err != nil {
			return deleted, err
		}
		if deleted += gone; len(due) < purgeBatch {
			return deleted, unreadable
		}
	}
}

// checkoutKeys runs a query for shops' and checkouts' ids.
func checkoutKeys(ctx context.Context, tx *sql.Tx, query string, args ...any) (keys [][2]string, err error) {
	err = eachRow(ctx, tx, func(rows *sql.Rows) error {
		var key [2]string
		err := rows.Scan(&key[0], &key[1])
		keys = append(keys, key)
		return err
	}, query, args...)
	return keys, err
}

// isIdle is the SQL for a row of checkouts with no work to come. A removed tenant's jobs are dropped.
const isIdle = `(job_at = 0 OR EXISTS (SELECT 1 FROM tenants WHERE tenants.shop_id = checkouts.shop_id AND tenants.state = 'removed'))`

func (s *Shop) purgeCheckout(ctx context.Context, tx *sql.Tx, id string) (purged bool, _ error) {
	now := s.db.now()
	// This locks the row, so that no lease can come between the look and the deletion.
	if _, err := tx.ExecContext(ctx, `UPDATE checkouts SET purge_at = $3 WHERE shop_id = $1 AND id = $2 AND purge_at > 0`,
		s.id, id, toMillis(now.Add(lookAgainAfter))); err != nil {
		return false, err
	}
	var atRest bool
	if err := tx.QueryRowContext(ctx, `
		SELECT lease_until <= $3 AND `+isIdle+`
			AND NOT EXISTS (SELECT 1 FROM attention WHERE shop_id = $1 AND checkout_id = $2 AND resolved_at IS NULL)
		FROM checkouts WHERE shop_id = $1 AND id = $2`, s.id, id, toMillis(now)).Scan(&atRest); err != nil || !atRest {
		return false, err
	}
	c, err := s.load(ctx, tx, "id", id)
	if err != nil {
		return false, err
	}
	if at := c.purgeAt(); at == 0 || at > toMillis(now) {
		_, err := tx.ExecContext(ctx, `UPDATE checkouts SET purge_at = $3 WHERE shop_id = $1 AND id = $2`, s.id, id, at)
		return false, err
	}
	if c.mayHaveOrder() {
		return false, nil
	}
	// A wake-up may be of a late payment. The update keeps another from being queued meanwhile.
	for _, a := range c.Attempts {
		if asleep, err := changed(tx.ExecContext(ctx, `
			UPDATE attempts SET charge_woken = 0 WHERE shop_id = $1 AND reference = $2 AND charge_woken = 0 AND order_woken = 0`,
			s.id, a.Reference)); err != nil || !asleep {
			return false, err
		}
	}
	for _, statement := range []string{
		`DELETE FROM attempts WHERE shop_id = $1 AND checkout_id = $2`,
		`DELETE FROM conversations WHERE shop_id = $1 AND checkout_id = $2`,
		`DELETE FROM checkouts WHERE shop_id = $1 AND id = $2`,
	} {
		if _, err := tx.ExecContext(ctx, statement, s.id, id); err != nil {
			return false, err
		}
	}
	return true, nil
}
