package gateway

import (
	"cmp"
	"context"

	"github.com/caddybcp/caddy-bcp/internal/books"
)

// ReconcileWish asks for the books of a period.
type ReconcileWish struct {
	books.Period
	// All also lists the entries that agree.
	All bool `json:"all,omitzero"`
}

// ReconcileLine has one member. The summary comes last.
type ReconcileLine struct {
	Entry   *books.Entry   `json:"entry,omitempty"`
	Summary *books.Summary `json:"summary,omitempty"`
}

// Reconcile compares the books of shop, PSP and gateway.
func (o Operator) Reconcile(ctx context.Context, wish ReconcileWish, emit func(ReconcileLine) error) error {
	if err := wish.Check(); err != nil {
		return &OperatorError{Mistaken, err}
	}
	reconciler := books.Reconciler{Engine: o.engine}
	// Sites may share a PSP account, and are one operator's. A tenant is told of no other shop.
	for id := range o.shops.sites {
		if own := o.engine.Config.ID; id == own || o.shops.sites[own] == nil {
			continue
		}
		g, err := o.shops.Gateway(ctx, id)
		if err != nil {
			return Denied.errorf("shop %s: %w", id, err)
		}
		reconciler.Neighbours = append(reconciler.Neighbours, g.engine)
	}
	summary, err := reconciler.Run(ctx, wish.Period, func(entry books.Entry) error {
		if entry.Result == books.Agrees && !wish.All {
			return nil
		}
		return emit(ReconcileLine{Entry: &entry})
	})
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return emit(ReconcileLine{Summary: &summary})
}
