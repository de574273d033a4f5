package gateway

import (
	"context"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/records"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Casework is an operator's work on the cases that need attention.
type Casework struct {
	cases records.Cases
	shops *Shops
}

// Casework is that of a shop or, with no name, of all that the database has: also those
// that have left the configuration, whose cases say so.
func (s *Shops) Casework(ctx context.Context, name string) (Casework, error) {
	db, err := s.caughtUp(ctx)
	work := Casework{records.Cases{DB: db, Now: time.Now}, s}
	if err != nil || name == "" {
		return work, err
	}
	shop, err := s.Records(ctx, name)
	if err == nil {
		work.cases.ShopID = shop.ID()
	}
	return work, err
}

// List lists cases, each with what to do.
func (w Casework) List(ctx context.Context, filter records.CaseFilter) (records.CaseList, error) {
	return faulted(w.cases.List(ctx, filter))
}

// Resolve closes a case with a note.
func (w Casework) Resolve(ctx context.Context, wish records.ResolveWish) (records.Resolution, error) {
	return faulted(w.cases.Resolve(ctx, wish))
}

// RetryWish asks for what fails in a case's purchase to be tried now.
type RetryWish struct {
	Case string `json:"case"`
}

// Retry returns the purchase as it then stands.
func (w Casework) Retry(ctx context.Context, wish RetryWish) (records.Timeline, error) {
	return w.act(ctx, wish.Case, func(engine *checkout.Engine, open store.CaseRecord) error {
		return deniedIf(engine.Retry(ctx, open.CheckoutID))
	})
}

// DecideWish is an operator's word on whether the order of a case was placed.
type DecideWish struct {
	Case string `json:"case"`
	// Order is the shop's id of it, and None says that there is none.
	Order string `json:"order,omitempty"`
	None  bool   `json:"none,omitzero"`
}

// Decide returns the purchase as it then stands.
func (w Casework) Decide(ctx context.Context, wish DecideWish) (records.Timeline, error) {
	order := strings.TrimPrefix(strings.TrimSpace(wish.Order), "#")
	// A script's unset variable must not have the order placed a second time.
	if wish.None == (order != "") {
		return records.Timeline{}, Mistaken.errorf("give either --order, with the shop's id of the order, or --none")
	}
	return w.act(ctx, wish.Case, func(engine *checkout.Engine, open store.CaseRecord) error {
		err := engine.Decide(ctx, checkout.Verdict{CheckoutID: open.CheckoutID, Reference: open.Subject, ShopOrderID: order})
		return deniedIf(err, checkout.ErrNotUndecided, checkout.ErrCanFind, checkout.ErrTooSoon, checkout.ErrOtherOrder)
	})
}

func (w Casework) act(ctx context.Context, caseID string, do func(*checkout.Engine, store.CaseRecord) error) (records.Timeline, error) {
	open, err := faulted(w.cases.Open(ctx, caseID))
	if err != nil {
		return records.Timeline{}, err
	}
	if open.CheckoutID == "" {
		return records.Timeline{}, Denied.errorf("this case is about the whole shop, and has no purchase to act on")
	}
	g, err := w.shops.Gateway(ctx, open.ShopID)
	if err != nil {
		return records.Timeline{}, Denied.errorf("shop %s: %w", open.ShopID, err)
	}
	if err := do(g.engine, open); err != nil {
		return records.Timeline{}, err
	}
	return records.Shop{Store: g.engine.Store, Now: time.Now}.Timeline(ctx, records.TimelineWish{Name: open.CheckoutID})
}
