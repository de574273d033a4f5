package store

import (
	"context"
	"database/sql"
)

// Change says that a shop's keys or its tenant are not as they were before a revision.
type Change struct {
	ShopID   string
	Revision int64
	// Tenant has nothing Sealed, and is nil for a shop of the configuration.
	Tenant *Tenant
}

// changesTurn has revisions commit in their order, or a reader could pass one over.
const changesTurn = "changes"

// ChangesSince lists the last change of each shop that has had one after a revision.
func (db *DB) ChangesSince(ctx context.Context, revision int64) (changes []Change, err error) {
	err = db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var (
				change  Change
				tenant  Tenant
				encoded []byte
			)
			err := rows.Scan(&change.ShopID, &change.Revision, &tenant.Revision, &tenant.State, &encoded)
			if err == nil && tenant.Revision != 0 {
				tenant.ID, change.Tenant = change.ShopID, &tenant
				err = tenant.fill(encoded)
			}
			changes = append(changes, change)
			return err
		}, `SELECT c.shop_id, c.revision, COALESCE(t.revision, 0), COALESCE(t.state, ''), t.document
			FROM changes c LEFT JOIN tenants t ON t.shop_id = c.shop_id WHERE c.revision > $1 ORDER BY c.revision`, revision)
	})
	return changes, err
}

// nextRevision follows the clock, so that it goes on rising after a backup is restored.
// The caller has taken changesTurn.
func (db *DB) nextRevision(ctx context.Context, tx *sql.Tx) (last int64, err error) {
	err = tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(revision), 0) FROM changes`).Scan(&last)
	return max(last+1, db.now().UnixMilli()), err
}

func (s *Shop) announce(ctx context.Context, tx *sql.Tx, revision int64) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO changes (shop_id, revision) VALUES ($1, $2) ON CONFLICT (shop_id) DO UPDATE SET revision = excluded.revision`, s.id, revision)
	return err
}
