package store

import (
	"context"
	"database/sql"
	"regexp"
	"strings"
	"time"
)

// AttemptKey names an attempt, and is its place in a listing.
type AttemptKey struct {
	CheckoutID string
	Reference  string
	StartedAt  time.Time
}

const selectKeys = `SELECT checkout_id, reference, started_at FROM attempts WHERE shop_id = $1 AND `

// AttemptsAfter lists, oldest first, up to most attempts that come after a key and
// started before a time. A key with only StartedAt lists those from that time on.
func (s *Shop) AttemptsAfter(ctx context.Context, after AttemptKey, before time.Time, most int) ([]AttemptKey, error) {
	return s.attemptKeys(ctx, selectKeys+`started_at >= $2 AND started_at < $4 AND (started_at > $2 OR reference > $3)
		ORDER BY started_at, reference LIMIT $5`, toMillis(after.StartedAt), after.Reference, toMillis(before), most)
}

// AttemptOf finds the attempt that has a reference.
func (s *Shop) AttemptOf(ctx context.Context, reference string) (AttemptKey, error) {
	keys, err := s.attemptKeys(ctx, selectKeys+`reference = $2`, reference)
	if err == nil && len(keys) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return AttemptKey{}, err
	}
	return keys[0], nil
}

func (s *Shop) attemptKeys(ctx context.Context, query string, args ...any) (keys []AttemptKey, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var (
				key       AttemptKey
				startedAt millis
			)
			err := rows.Scan(&key.CheckoutID, &key.Reference, &startedAt)
			key.StartedAt = startedAt.time()
			keys = append(keys, key)
			return err
		}, query, append([]any{s.id}, args...)...)
	})
	return keys, err
}

// Attempt returns the checkout's attempt with a reference, or nil.
func (c *Checkout) Attempt(reference string) *Attempt {
	for _, a := range c.Attempts {
		if a.Reference == reference {
			return a
		}
	}
	return nil
}

// Named is an attempt that an operator may mean, and its checkout.
type Named struct {
	Checkout *Checkout
	Attempt  *Attempt
}

var notPlain = regexp.MustCompile(`[^0-9A-Za-z]+`)

// AttemptsNamed finds, oldest first, the attempts that have a name as their reference
// or as the shop's id or number of their order. The id of a checkout or of its order
// names its last attempt. A number may have the # that back offices show before it.
func (s *Shop) AttemptsNamed(ctx context.Context, name string) ([]Named, error) {
	found, err := s.attemptsNamedExactly(ctx, name)
	if number, marked := strings.CutPrefix(name, "#"); marked && err == nil && len(found) == 0 {
		return s.attemptsNamedExactly(ctx, number)
	}
	return found, err
}

func (s *Shop) attemptsNamedExactly(ctx context.Context, name string) (found []Named, err error) {
	if name == "" {
		return nil, nil
	}
	// The number is only in the document. The pattern need only narrow the search, so
	// it leaves out whatever JSON or LIKE might escape.
	pattern := `%"order_label":"` + notPlain.ReplaceAllString(name, "%") + `"%`
	keys, err := s.attemptKeys(ctx, selectKeys+`(reference = $2 OR shop_order_id = $2 OR checkout_id = $2 OR document LIKE $3
		OR checkout_id IN (SELECT id FROM checkouts WHERE shop_id = $1 AND order_id = $2)) ORDER BY started_at, reference`, name, pattern)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		c, err := s.Checkout(ctx, key.CheckoutID)
		if err != nil {
			return nil, err
		}
		a := c.Attempt(key.Reference)
		if a == nil {
			continue
		}
		ofCheckout := c.ID == name || (c.Order != nil && c.Order.ID == name)
		if a.Reference == name || a.ShopOrderID == name || a.ShopOrderLabel == name || (ofCheckout && a == c.Attempts[len(c.Attempts)-1]) {
			found = append(found, Named{c, a})
		}
	}
	return found, nil
}
