package store

import (
	"fmt"
	"testing"
	"time"
)

func TestACommitThatFailsWritesNothing(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.create("other", &Attempt{Reference: "first", Account: "bank", Payments: []Payment{{ID: "E1"}}})
	r.create("chk")
	before, c := r.get("chk"), r.lease("chk")
	c.Canceled = true
	c.Attempts = []*Attempt{{Reference: "second", Account: "bank", Payments: []Payment{{ID: "E2"}, {ID: "E1"}}}}
	commit := Commit{
		DueAt: epoch, Claim: claim("body", "done", "key"),
		Deliveries: []Delivery{{ID: "hook", CheckoutID: "chk"}}, Attention: []Attention{{CheckoutID: "chk", Kind: "odd"}},
	}
	if r.Commit(ctx, c, commit) == nil {
		t.Fatal("one payment paid for two attempts")
	}
	sameCheckout(t, r.get("chk"), before)
	r.wantReplay(commit.Claim, "")
	equal(t, r.openCases(), nil)
	equal(t, len(queued[ReconcileJob](r))+len(queued[DeliverJob](r)), 0)

	// Nor has the failure changed the copy in memory.
	c.Attempts[0].Payments = c.Attempts[0].Payments[:1]
	check(t, r.Commit(ctx, c, commit))
	sameCheckout(t, r.get("chk"), c)
	equal(t, len(queued[ReconcileJob](r)), 1)
}

func TestAJobIsQueuedOnlyIfNoneWillRunInTime(t *testing.T) {
	r := newRig(t)
	c := &Checkout{ID: "chk"}
	late, early := epoch.Add(time.Hour), epoch.Add(time.Minute)
	for _, due := range []time.Time{{}, late, late, late.Add(time.Hour), {}, early, late} {
		check(t, r.Commit(t.Context(), c, Commit{DueAt: due}))
	}
	equal(t, queued[ReconcileJob](r), []ReconcileJob{{"loja", "chk", late.UnixMilli()}, {"loja", "chk", early.UnixMilli()}})
	equal(t, r.get("chk").JobAt, early)
}

func TestAForgottenAttemptFreesItsNumber(t *testing.T) {
	r := newRig(t)
	r.create("chk", &Attempt{Reference: "idle", Number: 1})
	c := r.lease("chk")
	c.Attempts = []*Attempt{{Reference: "next", Number: 1}}
	check(t, r.Commit(t.Context(), c, Commit{Forget: []string{"idle"}}))
	equal(t, r.get("chk").Attempts, c.Attempts)
}

func TestWhatTheBudgetsCount(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	for i, earlier := range []struct {
		phase    Phase
		age      time.Duration
		buyer    string
		approved bool
	}{
		{Starting, time.Minute, "bia", false},
		{Open, time.Minute, "ana", false},
		{Voiding, time.Hour, "bia", false},
		{Releasing, 48 * time.Hour, "bia", false},
		{Paid, time.Minute, "ana", false},
		{Settled, 2 * time.Hour, "ana", false},
		{Void, 23 * time.Hour, "ana", false},
		{Void, 24 * time.Hour, "ana", false},
		{Open, time.Minute, "ana", true},
	} {
		r.create(fmt.Sprint(i), &Attempt{
			Reference: fmt.Sprint(i), Units: 1 << i, Phase: earlier.phase,
			StartedAt: epoch.Add(-earlier.age), BuyerKey: earlier.buyer, Approved: earlier.approved,
		})
	}
	for _, test := range []struct {
		shop     string
		approved bool
		want     Usage
	}{
		{"loja", false, Usage{Unpaid: 4, UnitsHeld: 0b1111, LastHour: 3, BuyerUnpaid: 2}},
		{"loja", true, Usage{Unpaid: 1, UnitsHeld: 1 << 8, LastHour: 1, BuyerUnpaid: 1}},
		{"outra", false, Usage{}},
	} {
		var got Usage
		shop := r.db.Shop(test.shop)
		c := &Checkout{ID: "new", Attempts: []*Attempt{{Reference: "new", Phase: Starting, StartedAt: epoch, BuyerKey: "ana", Approved: test.approved}}}
		wantError(t, shop.Commit(ctx, c, Commit{Admit: func(usage Usage) bool { got = usage; return false }}), ErrOverBudget)
		equal(t, got, test.want)
		_, err := shop.Checkout(ctx, "new")
		wantError(t, err, ErrNotFound)
	}
}

func TestAShopSeesNothingOfAnother(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	commit := Commit{
		Claim: claim("body", "done", "key"), Deliveries: []Delivery{{ID: "hook", CheckoutID: "chk"}},
		Attention: []Attention{{CheckoutID: "chk", Kind: "odd"}},
	}
	sale := func(owner string) *Checkout {
		return &Checkout{ID: "chk", Owner: owner, Order: &Order{ID: "ord"}, Attempts: []*Attempt{
			{Reference: "ref", Payments: []Payment{{ID: "E1"}}, Refunds: []*Refund{{ID: "D1", Reason: owner}}},
		}}
	}
	theirs := sale("theirs")
	check(t, r.db.Shop("outra").Commit(ctx, theirs, commit))

	_, byID := r.Checkout(ctx, "chk")
	_, byOrder := r.CheckoutOfOrder(ctx, "ord")
	_, owner := r.Owner(ctx, "chk")
	_, lease := r.Lease(ctx, "chk", epoch.Add(time.Minute))
	_, delivery := r.Delivery(ctx, "hook")
	for _, err := range []error{byID, byOrder, owner, lease, delivery} {
		wantError(t, err, ErrNotFound)
	}
	r.wantReplay(commit.Claim, "")
	equal(t, r.openCases(), nil)
	check(t, r.Wake(ctx, SubjectCharge, "ref"))
	equal(t, queued[WakeJob](r), nil)

	ours := sale("ours")
	check(t, r.Commit(ctx, ours, commit))
	sameCheckout(t, r.get("chk"), ours)
	loaded, err := r.db.Shop("outra").Checkout(ctx, "chk")
	check(t, err)
	sameCheckout(t, loaded, theirs)
}
