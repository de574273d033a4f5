package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// SigningKey is one of a shop's private keys.
type SigningKey struct {
	// Private is PKCS #8 in base64, which for a tenant is sealed.
	Private   string
	CreatedAt time.Time
	// SignsFrom is when it takes over from the key before it.
	SignsFrom time.Time
	// PublishedUntil is zero unless a later key is to replace it.
	PublishedUntil time.Time
}

// SigningKeys lists the shop's keys, oldest first.
func (s *Shop) SigningKeys(ctx context.Context) (keys []SigningKey, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		keys, err = s.loadKeys(ctx, tx)
		return err
	})
	return keys, err
}

func (s *Shop) loadKeys(ctx context.Context, tx *sql.Tx) (keys []SigningKey, err error) {
	err = eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			private                              string
			createdAt, signsFrom, publishedUntil millis
		)
		err := rows.Scan(&private, &createdAt, &signsFrom, &publishedUntil)
		keys = append(keys, SigningKey{private, createdAt.time(), signsFrom.time(), publishedUntil.time()})
		return err
	}, `SELECT private_key, created_at, signs_from, published_until FROM signing_keys WHERE shop_id = $1 ORDER BY number`, s.id)
	return keys, err
}

// EditKeys replaces the shop's keys with what edit makes of them, and has every node
// take them up. No other edit comes in between.
func (s *Shop) EditKeys(ctx context.Context, edit func([]SigningKey) ([]SigningKey, error)) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		if err := s.db.takeTurn(ctx, tx, changesTurn); err != nil {
			return err
		}
		before, err := s.loadKeys(ctx, tx)
		if err != nil {
			return err
		}
		after, err := edit(slices.Clone(before))
		if err != nil || slices.Equal(before, after) {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM signing_keys WHERE shop_id = $1`, s.id); err != nil {
			return err
		}
		for i, key := range after {
			if _, err := tx.ExecContext(ctx, `
				INSERT INTO signing_keys (shop_id, number, private_key, created_at, signs_from, published_until) VALUES ($1, $2, $3, $4, $5, $6)`,
				s.id, i+1, key.Private, toMillis(key.CreatedAt), toMillis(key.SignsFrom), toMillis(key.PublishedUntil)); err != nil {
				return err
			}
		}
		if len(before) == 0 {
			return nil // nobody serves a shop that has no key
		}
		revision, err := s.db.nextRevision(ctx, tx)
		if err != nil {
			return err
		}
		return s.announce(ctx, tx, revision)
	})
}
