package records

import (
	"errors"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestEveryKindOfCaseHasAdvice(t *testing.T) {
	for _, kind := range append(store.AlertKinds(), "order_unreadable", "shop_not_configured", "webhook_abandoned") {
		if advice[kind] == "" {
			t.Errorf("%s has none", kind)
		}
	}
}

func TestCasesOfAllShopsAreListedAndResolvedEachByItsID(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	stalled := store.Attention{CheckoutID: "chk", Subject: "ref_chk", Kind: "attempt_stalled"}
	for _, shop := range []string{"a", "b"} {
		c := attempted("chk", rui, store.Paid)
		c.Attempts[0].Work = store.Schedule{DueAt: epoch, Failures: 12, Flagged: true}
		if shop == "b" {
			c.Attempts[0].Stuck, c.Attempts[0].OrderState = true, store.Requested
		}
		r.of(shop).add(c, store.Commit{Attention: []store.Attention{stalled}})
	}
	check(t, r.of("c").Store.Raise(ctx, store.Attention{Kind: store.KindShopMisconfigured}))
	all, onlyB := Cases{DB: r.db, Now: atEpoch}, Cases{r.db, "b", atEpoch}
	list, err := all.List(ctx, CaseFilter{})
	check(t, err)
	a, b, c := list.Cases[0], list.Cases[1], list.Cases[2]
	if !strings.Contains(a.Advice, "retry "+a.ID) || !strings.Contains(b.Advice, "decide "+b.ID) || !a.NextTryAt.Equal(epoch) {
		t.Errorf("the cases are %+v", list)
	}

	_, err = onlyB.Resolve(ctx, ResolveWish{a.ID, "another shop's"})
	equal(t, err, notOpen(a.ID))
	_, err = all.Resolve(ctx, ResolveWish{a.ID, " \n"})
	if _, mistaken := errors.AsType[Mistake](err); !mistaken {
		t.Errorf("an empty note gets %v", err)
	}
	_, err = all.Resolve(ctx, ResolveWish{b.ID, "undecided"})
	if _, refused := errors.AsType[Refusal](err); !refused {
		t.Errorf("an undecided order gets %v", err)
	}
	for _, id := range []string{strings.ToUpper(a.ID) + "\r", c.ID} {
		resolution, err := all.Resolve(ctx, ResolveWish{id, "seen"})
		check(t, err)
		equal(t, resolution.Caveat, stillTrying)
	}
	equal(t, r.of("a").get("chk").Attempts[0].Work, store.Schedule{DueAt: epoch, Failures: 12})

	check(t, r.of("a").Store.Raise(ctx, stalled))
	list, err = all.List(ctx, CaseFilter{Limit: 1})
	check(t, err)
	equal(t, []any{list.Open, len(list.Cases), list.Cases[0].ID, list.Cases[0].Notes}, []any{2, 1, a.ID, []store.CaseNote{{At: epoch, Text: "seen"}}})
}
