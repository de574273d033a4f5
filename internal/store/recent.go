package store

import (
	"context"
	"database/sql"
	"time"
)

// Place is where a checkout stands in a listing that goes back in time.
type Place struct {
	CheckoutID string
	At         time.Time
}

// CheckoutsBefore lists, newest first, up to most checkouts that were made since a time and
// come after a place. A place with only At lists those before that time. Carts are left out.
func (s *Shop) CheckoutsBefore(ctx context.Context, place Place, since time.Time, most int) ([]Place, error) {
	return s.places(ctx, `SELECT id, created_at FROM checkouts
		WHERE shop_id = $1 AND created_at <= $2 AND (created_at < $2 OR id < $3) AND created_at >= $4 AND NOT `+whereCart+`
		ORDER BY created_at DESC, id DESC LIMIT $5`, place, since, most)
}

// SalesBefore is CheckoutsBefore for those that have an order, by when its attempt began.
func (s *Shop) SalesBefore(ctx context.Context, place Place, since time.Time, most int) ([]Place, error) {
	return s.places(ctx, `SELECT checkout_id, started_at FROM attempts
		WHERE shop_id = $1 AND started_at <= $2 AND (started_at < $2 OR checkout_id < $3) AND started_at >= $4 AND phase = 'settled'
		ORDER BY started_at DESC, checkout_id DESC LIMIT $5`, place, since, most)
}

func (s *Shop) places(ctx context.Context, query string, place Place, since time.Time, most int) (places []Place, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var (
				id string
				at millis
			)
			err := rows.Scan(&id, &at)
			places = append(places, Place{id, at.time()})
			return err
		}, query, s.id, toMillis(place.At), place.CheckoutID, toMillis(since), most)
	})
	return places, err
}
