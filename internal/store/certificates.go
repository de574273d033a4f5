package store

import (
	"context"
	"database/sql"
	"time"
)

// Certificate is when the soonest of a tenant's PSP certificates ends.
type Certificate struct {
	ShopID string
	// Revision is the tenant's, and Inherited a digest of what the provider gave it, when it was read.
	Revision  int64
	Inherited string
	// ExpiresAt is zero if it has none.
	ExpiresAt time.Time
}

// ChangeMark is a point in the order of changes. The tenants of one batch share a revision.
type ChangeMark struct {
	revision int64
	shopID   string
}

// UnreadCertificates lists a few of the tenants that have changed after a place, and
// whose Certificate is not on record as they now are. The next few come after next.
func (db *DB) UnreadCertificates(ctx context.Context, after ChangeMark, inherited string) (shopIDs []string, next ChangeMark, err error) {
	const most = 20
	err = db.read(ctx, func(tx *sql.Tx) error {
		err := eachRow(ctx, tx, func(rows *sql.Rows) error {
			err := rows.Scan(&next.shopID, &next.revision)
			shopIDs = append(shopIDs, next.shopID)
			return err
		}, `SELECT ch.shop_id, ch.revision FROM changes ch JOIN tenants t ON t.shop_id = ch.shop_id LEFT JOIN certificates c ON c.shop_id = ch.shop_id
			WHERE (ch.revision, ch.shop_id) > ($1, $5) AND (c.shop_id IS NULL OR c.revision <> t.revision OR (c.inherited <> $2 AND t.state <> $3))
			ORDER BY ch.revision, ch.shop_id LIMIT $4`, after.revision, inherited, TenantRemoved, most, after.shopID)
		if err != nil || len(shopIDs) == most {
			return err
		}
		next.shopID = "" // which comes before every id
		return tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(revision), 0) + 1 FROM changes`).Scan(&next.revision)
	})
	return shopIDs, next, err
}

// RecordCertificate keeps a reading, unless one of a later revision is on record.
func (db *DB) RecordCertificate(ctx context.Context, c Certificate) error {
	_, err := db.writer.ExecContext(ctx, `
		INSERT INTO certificates (shop_id, revision, inherited, expires_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (shop_id) DO UPDATE SET revision = excluded.revision, inherited = excluded.inherited, expires_at = excluded.expires_at
		WHERE certificates.revision <= excluded.revision`, c.ShopID, c.Revision, c.Inherited, toMillis(c.ExpiresAt))
	return err
}

// CertificatesEnding lists some of those that end before a time and have no open case. It passes
// over a reading that is out of date.
func (db *DB) CertificatesEnding(ctx context.Context, before time.Time, inherited string) (ending []Certificate, err error) {
	err = db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var (
				c         Certificate
				expiresAt millis
			)
			err := rows.Scan(&c.ShopID, &c.Revision, &c.Inherited, &expiresAt)
			c.ExpiresAt = expiresAt.time()
			ending = append(ending, c)
			return err
		}, `SELECT c.shop_id, c.revision, c.inherited, c.expires_at FROM certificates c JOIN tenants t ON t.shop_id = c.shop_id AND t.revision = c.revision
			WHERE c.expires_at > 0 AND c.expires_at < $1 AND c.inherited = $3
			AND NOT EXISTS (SELECT 1 FROM attention a WHERE a.shop_id = c.shop_id AND a.kind = $2 AND a.resolved_at IS NULL)
			ORDER BY c.expires_at LIMIT 500`, toMillis(before), KindCertificateEnding, inherited)
	})
	return ending, err
}

// ResolveOwn closes the cases that are the whole shop's.
func (s *Shop) ResolveOwn(ctx context.Context) error {
	_, err := s.db.writer.ExecContext(ctx, `UPDATE attention SET resolved_at = $2 WHERE shop_id = $1 AND checkout_id = '' AND resolved_at IS NULL`,
		s.id, toMillis(s.db.now()))
	return err
}
