package store

import (
	"context"
	"database/sql"
	"time"
)

// Overview is how a shop has been doing, as of one moment.
type Overview struct {
	// Funnels are by the protocol that last wrote each checkout, and Days oldest first.
	Funnels map[string]Funnel
	Days    []Takings
	// Tests are the period's test orders, which no other figure counts.
	Tests Takings
	// FunnelsFrom and DaysFrom are zero unless the period has more than may be read. They
	// are then the time from which the figures count.
	FunnelsFrom, DaysFrom time.Time
	// Orders are the latest, of any age, newest first.
	Orders []Named
	// Troubles are the open cases, of any age.
	Troubles []Trouble
}

// OverviewScope is a period, and the bounds that keep its cost apart from the shop's size.
type OverviewScope struct {
	// The period has Days of 24 hours.
	From time.Time
	Days int
	// MostCheckouts, among which carts count, and MostSales bound what is added up.
	MostCheckouts, MostSales int
	// MostCases are counted of each kind.
	MostCases int
	// ListedOrders, and ListedCases of each kind, are read whole.
	ListedOrders, ListedCases int
}

func (scope OverviewScope) until() time.Time {
	return scope.From.Add(time.Duration(scope.Days) * 24 * time.Hour)
}

// Overview reads it from one snapshot, so that its parts agree.
func (s *Shop) Overview(ctx context.Context, scope OverviewScope) (o Overview, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		for _, read := range []func(context.Context, *sql.Tx, OverviewScope, *Overview) error{
			s.countFunnels, s.addUpSales, s.listLatestSales, s.listTroubles,
		} {
			if err := read(ctx, tx, scope, &o); err != nil {
				return err
			}
		}
		return nil
	})
	return o, err
}

// peek reads a checkout that cannot be committed.
func (s *Shop) peek(ctx context.Context, tx *sql.Tx, id string) (*Checkout, error) {
	c, err := s.load(ctx, tx, "id", id)
	if err == nil {
		c.revision = unleased
	}
	return c, err
}
