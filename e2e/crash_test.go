package e2e

import (
	"database/sql"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"
)

var crashSeed = flag.Uint64("crash-seed", 1, "chooses the purchases of the crash and cluster tests, and the moments of the former's kills")

const purchasesPerKill = 10

func TestTheBooksAgreeAfterManyKills(t *testing.T) {
	kills := 50
	if testing.Short() {
		kills = 5
	}
	s := startSite(t)
	r, random := newRush(s, s), rand.New(rand.NewPCG(*crashSeed, 0))
	defer r.buyers.Wait()
	for range kills {
		eventually(t, "earlier purchases to move on", func() bool { return r.underWay.Load() <= 3*purchasesPerKill })
		// Counting replies makes the moment fall among the same work on a machine of any speed.
		moment := r.replies.Load() + random.Int64N(3*purchasesPerKill)
		for range purchasesPerKill {
			r.begin(randomPurchase(random), func() {})
		}
		eventually(t, "replies", func() bool { return r.replies.Load() >= moment || r.underWay.Load() == 0 })
		time.Sleep(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
		if s.kill(); t.Failed() {
			return
		}
		s.start()
	}
	r.audit(s)

	s.kill()
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "bcp.db"))
	check(t, err)
	defer db.Close()
	sound := r.soundDatabase()
	sound[`PRAGMA integrity_check`] = "ok"
	for _, difference := range compareRows(t, db, sound) {
		t.Error(difference)
	}
	if r.cutOff.Load() == 0 {
		t.Error("no kill fell inside a request")
	}
	t.Logf("%d kills cut off %d requests of %d purchases, which left %d orders, %d charges and %d webhooks",
		kills, r.cutOff.Load(), len(r.purchases), len(s.Shop.Orders()), len(s.Bank.Charges()), len(r.received()))
}
