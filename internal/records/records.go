// Package records shows an operator what the database holds of a shop's purchases, and erases
// a buyer from it. It calls no shop and no PSP, so it serves a tenant that has been removed
// or cannot be loaded.
package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Shop is one shop's records.
type Shop struct {
	Store *store.Shop
	Now   func() time.Time
}

// Mistake is the error of a wish that is malformed, or names no one thing.
type Mistake string

func (m Mistake) Error() string { return string(m) }

func mistakef(format string, args ...any) error { return Mistake(fmt.Sprintf(format, args...)) }

// Refusal is the error of a wish that the state of things stands in the way of.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const (
	usualLimit = 20
	mostLimit  = 1000
)

func limitOf(wished int) (int, error) {
	if wished < 0 || wished > mostLimit {
		return 0, mistakef("the limit must be from 1 to %d", mostLimit)
	}
	return cmp.Or(wished, usualLimit), nil
}

// Find returns the one checkout or cart that a name can mean: its id, its order's, a
// reference, or the shop's id or number of an order.
func (s Shop) Find(ctx context.Context, name string) (*store.Checkout, error) {
	name = strings.TrimSpace(name)
	// These two have an index, which the shop's numbers lack.
	for _, read := range []func(context.Context, string) (*store.Checkout, error){s.Store.Checkout, s.Store.CheckoutOfOrder} {
		if c, err := read(ctx, name); !errors.Is(err, store.ErrNotFound) {
			return c, err
		}
	}
	found, err := s.Store.AttemptsNamed(ctx, name)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, named := range found {
		if !slices.Contains(ids, named.Checkout.ID) {
			ids = append(ids, named.Checkout.ID)
		}
	}
	switch len(ids) {
	case 0:
		return nil, mistakef("shop %s has no order or checkout %q; one that bought nothing is deleted some time after it expires", s.Store.ID(), name)
	case 1:
		return found[0].Checkout, nil
	}
	return nil, mistakef("%q names orders of %d checkouts; give the id of one: %s", name, len(ids), strings.Join(ids, ", "))
}

var errBusy = Refusal("a request or a job is at work on the checkout; try again in a moment")

// change writes a checkout under its lease, unless edit says that there is nothing to write.
func (s Shop) change(ctx context.Context, id string, edit func(*store.Checkout) (write bool, err error)) error {
	ctx = context.WithoutCancel(ctx)
	const tries, pause = 100, 50 * time.Millisecond
	for range tries {
		c, err := s.Store.Lease(ctx, id, s.Now().Add(time.Minute))
		if errors.Is(err, store.ErrLeased) {
			time.Sleep(pause)
			continue
		}
		if err != nil {
			return err
		}
		write, err := edit(c)
		if write && err == nil {
			if err = s.Store.Commit(ctx, c, store.Commit{}); err == nil {
				return nil
			}
		}
		return cmp.Or(err, s.Store.Release(ctx, c))
	}
	return errBusy
}
