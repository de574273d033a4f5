package store

import (
	"context"
	"database/sql"
	"encoding/base64"
	"errors"
)

// SigningKey returns the shop's newest private key. On a shop's first start it
// stores the one that generate makes.
func (s *Shop) SigningKey(ctx context.Context, generate func() ([]byte, error)) (key []byte, err error) {
	err = s.db.write(ctx, func(tx *sql.Tx) error {
		var encoded string
		err := tx.QueryRowContext(ctx,
			`SELECT private_key FROM signing_keys WHERE shop_id = $1 ORDER BY number DESC LIMIT 1`, s.id).Scan(&encoded)
		if err == nil {
			key, err = base64.StdEncoding.DecodeString(encoded)
		}
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if key, err = generate(); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO signing_keys (shop_id, number, private_key, created_at) VALUES ($1, 1, $2, $3)`,
			s.id, base64.StdEncoding.EncodeToString(key), toMillis(s.db.now()))
		return err
	})
	return key, err
}
