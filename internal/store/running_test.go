package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
)

// stalling is a Worker whose jobs of the shop "slow" last until the test ends.
type stalling struct {
	listener
	release chan struct{}

	mu      sync.Mutex
	started map[string]int
}

func (w *stalling) Reconcile(_ context.Context, job ReconcileJob) error {
	w.mu.Lock()
	w.started[job.ShopID]++
	w.mu.Unlock()
	if job.ShopID == "slow" {
		<-w.release
	}
	return nil
}

func (w *stalling) startsOf(shop string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.started[shop]
}

func (r *rig) startStalling() *stalling {
	r.t.Helper()
	w := &stalling{release: make(chan struct{}), started: map[string]int{}}
	check(r.t, r.db.StartJobs(w))
	r.t.Cleanup(func() {
		close(w.release)
		check(r.t, r.db.StopJobs(context.Background()))
	})
	return w
}

func (r *rig) queueFor(shop string, jobs int) {
	r.t.Helper()
	check(r.t, r.db.write(r.t.Context(), func(tx *sql.Tx) (err error) {
		for i := 0; i < jobs && err == nil; i++ {
			err = r.db.enqueue(r.t.Context(), tx, ReconcileJob{ShopID: shop, CheckoutID: fmt.Sprint(i)}, time.Time{})
		}
		return err
	}))
}

func TestOneShopsHangingJobsDoNotHoldUpAnothers(t *testing.T) {
	r := newRig(t)
	r.queueFor("slow", queueWorkers+1)
	r.queueFor("quick", 1)
	w := r.startStalling()
	waitUntil(t, "the other shop's job", func() bool { return w.startsOf("quick") == 1 && w.startsOf("slow") >= shopWorkers })
	equal(t, w.startsOf("slow"), shopWorkers)
	// To wait for a turn is neither to be done nor to fail.
	equal(t, r.number(`SELECT COUNT(*) FROM river_job WHERE args->>'shop' = 'slow' AND finalized_at IS NULL AND attempt <= 1`), queueWorkers+1)
}

func TestADeadNodesJobRunsAgainAndALivingNodesDoesNot(t *testing.T) {
	living, other := twoNodes(t)
	living.queueFor("slow", 1)
	first := living.startStalling()
	waitUntil(t, "the long job", func() bool { return first.startsOf("slow") == 1 })

	// An hour passes between two heartbeats.
	living.db.running.stopWatch()
	living.db.running.watcher.Wait()
	living.exec(`UPDATE river_job SET attempted_at = now() - interval '1 hour'`)
	check(t, living.db.running.beat(t.Context(), living.db.writer))
	living.db.running.watch(living.db.writer)

	// This one is too recent for River's own rescuer.
	other.exec(`INSERT INTO river_job (kind, args, max_attempts, state, attempt, attempted_at)
		VALUES ('reconcile', '{"shop":"orphan"}', 25, 'running', 1, now() - interval '11 seconds')`)
	second := other.startStalling()
	waitUntil(t, "the dead node's job", func() bool { return first.startsOf("orphan")+second.startsOf("orphan") == 1 })
	equal(t, other.number(`SELECT COUNT(*) FROM river_job WHERE args->>'shop' = 'slow' AND state = 'running' AND attempt = 1`), 1)
}

func TestANodeThatRunsJobsLooksForOrphans(t *testing.T) {
	r, _ := twoNodes(t)
	r.exec(`INSERT INTO river_job (kind, args, max_attempts, state, attempt, attempted_at)
		VALUES ('reconcile', '{"shop":"loja","checkout":"chk"}', 25, 'running', 1, now() - interval '11 seconds')`)
	r.wantRun(ReconcileJob{ShopID: "loja", CheckoutID: "chk"})
}

func TestHundredsOfShopsThatHangLeaveWorkersForTheOthers(t *testing.T) {
	r, busy := newRunning(nil), 0
	admits := func(queue, shop string) bool {
		admitted := r.admit(share{queue, shop}, &rivertype.JobRow{ID: int64(busy)}) == 0
		if admitted {
			busy++
		}
		return admitted
	}
	for shop := range 500 {
		for admits("payments", fmt.Sprint(shop)) {
			if busy == queueWorkers {
				t.Fatalf("%d shops hold every worker", shop+1)
			}
		}
	}
	equal(t, []bool{admits("payments", "quick"), admits("payments", "quick")}, []bool{true, false})
	equal(t, []bool{admits("webhooks", "quick"), admits("webhooks", "quick")}, []bool{true, true})

	for of, jobs := range r.started {
		for id := range jobs {
			r.dismiss(of, id)
		}
	}
	equal(t, []bool{admits("payments", "quick"), admits("payments", "quick")}, []bool{true, true})
}
