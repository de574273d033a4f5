package store

import (
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func TestWakeUpsCoalesceUntilTheJobBegins(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.create("chk", &Attempt{Reference: "ref", ChargeID: "charge", ShopOrderID: "77"})
	var callers sync.WaitGroup
	for _, id := range []string{"ref", "charge", "ref", "charge", "ref", "charge"} {
		callers.Go(func() {
			if err := r.Wake(ctx, SubjectCharge, id); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	check(t, r.Wake(ctx, SubjectOrder, "77"))
	charge, order := WakeJob{"loja", "chk", "ref", SubjectCharge}, WakeJob{"loja", "chk", "ref", SubjectOrder}
	equal(t, queued[WakeJob](r), []WakeJob{charge, order})

	// Writing the attempt does not make it forget what is queued.
	check(t, r.Commit(ctx, r.lease("chk"), Commit{}))
	check(t, r.Awake(ctx, charge))
	check(t, r.Wake(ctx, SubjectOrder, "77"))
	check(t, r.Wake(ctx, SubjectCharge, "charge"))
	equal(t, queued[WakeJob](r), []WakeJob{charge, order, charge})
}

func TestAWakeUpReachesEveryAttemptWithTheID(t *testing.T) {
	r := newRig(t)
	r.create("chk", &Attempt{Reference: "a", Number: 1, ShopOrderID: "77"}, &Attempt{Reference: "b", Number: 2, ShopOrderID: "77"})
	check(t, r.Wake(t.Context(), SubjectOrder, "77"))
	equal(t, len(queued[WakeJob](r)), 2)
}

func TestAWakeUpForWhatIsNotOursNeedsNoWriter(t *testing.T) {
	testdb.OnlySQLite(t)
	r := newRig(t)
	r.create("chk", &Attempt{Reference: "ref", ShopOrderID: "77"}, &Attempt{Reference: "unplaced", Number: 1})
	check(t, r.db.writer.Close())
	for subject, ids := range map[Subject][]string{SubjectCharge: {"", "unknown", "77"}, SubjectOrder: {"", "unknown", "ref"}} {
		for _, id := range ids {
			check(t, r.Wake(t.Context(), subject, id))
		}
	}
	equal(t, queued[WakeJob](r), nil)
}
