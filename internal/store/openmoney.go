package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// OpenMoney counts what the gateway has yet to see through.
type OpenMoney struct {
	// Attempts are neither settled nor void, and Refunds are on their way.
	Attempts, Refunds int
	// Watched are charges that have ended, and for which a late or a second payment may come.
	Watched int
	// Cases and Webhooks are counted only for a shop that is leaving. A case of the whole
	// shop, such as a certificate's, is about no money.
	Cases, Webhooks int
	// Orders, of any age, are counted only for a tenant that takes another shop.
	Orders int
}

// openMoney counts what is not on the PSP accounts that are kept.
func (s *Shop) openMoney(ctx context.Context, tx *sql.Tx, kept []string, leaving bool) (open OpenMoney, _ error) {
	dayAgo := toMillis(s.db.now().Add(-24 * time.Hour))
	err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			phase     Phase
			account   string
			startedAt millis
			encoded   []byte
			refunds   int
		)
		if err := rows.Scan(&phase, &account, &startedAt, &encoded, &refunds); err != nil {
			return err
		}
		if slices.Contains(kept, account) || (account == "" && !leaving) {
			return nil
		}
		doc, err := decode[attemptDoc](encoded)
		switch open.Refunds += refunds; {
		case phase != Settled && phase != Void:
			open.Attempts++
		case doc.ChargePoll.DueAt != 0 && (phase == Void || startedAt > dayAgo):
			open.Watched++
		}
		return err
	}, `SELECT a.phase, a.psp_account, a.started_at, a.document,
			(SELECT COUNT(*) FROM refunds r WHERE r.shop_id = $1 AND r.reference = a.reference AND r.status = 'pending')
		FROM attempts a JOIN checkouts c ON c.shop_id = a.shop_id AND c.id = a.checkout_id
		WHERE a.shop_id = $1 AND (c.job_at > 0 OR a.phase NOT IN ('settled', 'void'))`, s.id)
	if err != nil || !leaving {
		return open, err
	}
	err = tx.QueryRowContext(ctx, `SELECT (SELECT COUNT(*) FROM attention WHERE shop_id = $1 AND checkout_id <> '' AND resolved_at IS NULL),
		(SELECT COUNT(*) FROM deliveries WHERE shop_id = $1 AND status = 'pending')`, s.id).Scan(&open.Cases, &open.Webhooks)
	return open, err
}

func (s *Shop) countOrders(ctx context.Context, tx *sql.Tx) (orders int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM attempts WHERE shop_id = $1 AND phase <> 'void'`, s.id).Scan(&orders)
	return orders, err
}

// TenantsAccountsInUse lists, by tenant, the PSP accounts with an attempt or a refund under way.
func (db *DB) TenantsAccountsInUse(ctx context.Context) (map[string][]string, error) {
	accounts, ctx := map[string][]string{}, unhurried(ctx)
	return accounts, db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var id, account string
			err := rows.Scan(&id, &account)
			accounts[id] = append(accounts[id], account)
			return err
		}, `SELECT u.shop_id, u.psp_account FROM (
				SELECT shop_id, psp_account FROM attempts WHERE phase NOT IN ('settled', 'void')
				UNION
				SELECT a.shop_id, a.psp_account FROM refunds r JOIN attempts a ON a.shop_id = r.shop_id AND a.reference = r.reference WHERE r.status = 'pending'
			) AS u JOIN tenants t ON t.shop_id = u.shop_id WHERE t.state <> 'removed'`)
	})
}
