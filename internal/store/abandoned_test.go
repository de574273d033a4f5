package store

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func (r *rig) purgeAbandoned(want int) {
	r.t.Helper()
	deleted, err := r.db.PurgeAbandoned(r.t.Context())
	check(r.t, err)
	equal(r.t, deleted, want)
}

func TestAbandonedCheckoutsGoWhenTheirTimeIsUp(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	talk := Conversation{"agent", "talk"}
	check(t, r.Commit(ctx, &Checkout{ID: "chk", ExpiresAt: epoch, Attempts: []*Attempt{{Reference: "ref", Phase: Void, OrderState: Exists}}}, Commit{Conversation: talk}))
	check(t, r.Commit(ctx, &Checkout{ID: "cart_edited", ExpiresAt: epoch}, Commit{}))
	edited := r.lease("cart_edited")
	edited.ExpiresAt = epoch.Add(time.Hour)
	check(t, r.Commit(ctx, edited, Commit{}))
	check(t, r.db.Shop("outra").Commit(ctx, &Checkout{ID: "chk", ExpiresAt: epoch, KeptFor: 2 * keptByDefault}, Commit{}))

	r.now = epoch.Add(keptByDefault - time.Millisecond)
	r.purgeAbandoned(0)
	r.now = epoch.Add(keptByDefault)
	r.purgeAbandoned(1)
	_, err := r.AttemptOf(ctx, "ref")
	wantError(t, err, ErrNotFound)
	_, err = r.CheckoutOfConversation(ctx, talk)
	wantError(t, err, ErrNotFound)
	r.now = r.now.Add(time.Hour)
	r.purgeAbandoned(1)
	r.now = epoch.Add(2 * keptByDefault)
	r.purgeAbandoned(1)
}

func TestRetentionSparesWhatStillMatters(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	later := epoch.Add(keptByDefault)
	add := func(c Checkout, commit Commit) {
		c.ExpiresAt = epoch
		check(t, r.Commit(ctx, &c, commit))
	}
	add(Checkout{ID: "sold", Order: &Order{ID: "ord"}}, Commit{})
	add(Checkout{ID: "paid late", Attempts: []*Attempt{{Reference: "a", Phase: Void, Payments: []Payment{{ID: "E1", Amount: 1}}}}}, Commit{})
	add(Checkout{ID: "unfinished", Attempts: []*Attempt{{Reference: "b", Phase: Releasing}}}, Commit{})
	add(Checkout{ID: "undecided", Attempts: []*Attempt{{Reference: "c", Phase: Void, OrderState: Requested}}}, Commit{})
	add(Checkout{ID: "boleto", HandOver: HandOver{Reference: "d", OrderLabel: "77"}}, Commit{})
	add(Checkout{ID: "work"}, Commit{DueAt: later})
	add(Checkout{ID: "leased"}, Commit{LeaseUntil: later.Add(time.Minute)})
	add(Checkout{ID: "case"}, Commit{Attention: []Attention{{CheckoutID: "case", Kind: "order_not_canceled"}}})
	add(Checkout{ID: "woken", Attempts: []*Attempt{{Reference: "e", Phase: Void}}}, Commit{})
	check(t, r.Wake(ctx, SubjectCharge, "e"))
	r.exec(`UPDATE checkouts SET purge_at = 1`) // the column alone decides nothing
	r.now = later
	r.purgeAbandoned(0)

	check(t, r.ResolveAll(ctx, "order_not_canceled"))
	check(t, r.Awake(ctx, WakeJob{Reference: "e", Subject: SubjectCharge}))
	r.now = later.Add(lookAgainAfter)
	r.purgeAbandoned(3)
	// No job of a removed tenant runs.
	r.exec(`INSERT INTO tenants (shop_id, revision, state, document, sealed, key_id) VALUES ('loja', 1, 'removed', '', '', '')`)
	r.now = r.now.Add(lookAgainAfter)
	r.purgeAbandoned(1)
	for _, id := range []string{"sold", "paid late", "unfinished", "undecided", "boleto"} {
		r.get(id)
	}
}

func TestNodesPurgeTogetherPastARowThatCannotBeRead(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	const count = 2*purgeBatch + 7
	for i := range count {
		c := &Checkout{ID: fmt.Sprint("chk_", i), ExpiresAt: epoch.Add(time.Duration(i) * time.Millisecond)}
		c.Terms.Extras.Signals = map[string]string{commerce.SignalBuyerIP: "192.0.2.1"}
		check(t, r.Commit(ctx, c, Commit{}))
	}
	r.exec(`UPDATE checkouts SET document = '{"v": 99}' WHERE id = 'chk_0'`)
	r.now = epoch.Add(keptByDefault + time.Hour)
	var (
		nodes   sync.WaitGroup
		deleted [2]int
		errs    [3]error
	)
	for i := range deleted {
		nodes.Go(func() { deleted[i], errs[i] = r.db.PurgeAbandoned(ctx) })
	}
	nodes.Go(func() { errs[2] = r.db.PurgeSignals(ctx) })
	nodes.Wait()
	wantError(t, errors.Join(errs[0], errs[1]), errUnreadable)
	wantError(t, errs[2], errUnreadable)
	// Those that the signals' sweep had in hand wait for the next look.
	r.now = r.now.Add(lookAgainAfter)
	rest, err := r.db.PurgeAbandoned(ctx)
	wantError(t, err, errUnreadable)
	equal(t, deleted[0]+deleted[1]+rest, count-1)
}

func TestACaseKeepsItsNotesUntilAYearAfterItIsResolved(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	raised := Attention{CheckoutID: "chk", Subject: "ref", Kind: "order_missing", Detail: "Gone."}
	record := CaseRecord{CheckoutID: "chk", Subject: "ref", Kind: "order_missing"}
	check(t, r.Raise(ctx, Attention{CheckoutID: "other", Kind: "order_missing"}))
	for i := range mostCaseNotes + 1 {
		check(t, r.Raise(ctx, raised))
		_, err := r.ResolveWithNote(ctx, record, fmt.Sprint("note ", i))
		check(t, err)
	}
	_, err := r.ResolveWithNote(ctx, record, "again")
	wantError(t, err, ErrNotFound)
	resolvedAfter := func(age time.Duration) []CaseRecord {
		r.now = epoch.Add(age)
		check(t, r.db.PurgeResolvedCases(ctx))
		resolved, err := r.db.ResolvedCaseRecords(ctx, "", 10)
		check(t, err)
		return resolved
	}
	notes := resolvedAfter(ResolvedCaseLifetime)[0].Notes
	equal(t, []any{len(notes), notes[0], notes[len(notes)-1].Text}, []any{mostCaseNotes, CaseNote{epoch, "note 1"}, "note 20"})
	equal(t, resolvedAfter(ResolvedCaseLifetime+time.Second), nil)
	equal(t, len(r.openCases()), 1)
}
