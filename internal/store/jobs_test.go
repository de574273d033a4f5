package store

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

// listener is a Worker that hands over each job it is given.
type listener chan any

func (l listener) Reconcile(_ context.Context, job ReconcileJob) error { l <- job; return nil }
func (l listener) Wake(_ context.Context, job WakeJob) error           { l <- job; return nil }
func (l listener) Deliver(_ context.Context, job DeliverJob) error     { l <- job; return nil }

// wantRun starts the queue and expects these jobs, in any order.
func (r *rig) wantRun(want ...any) {
	r.t.Helper()
	ran := make(listener, 16)
	check(r.t, r.db.StartJobs(ran))
	defer func() { check(r.t, r.db.StopJobs(r.t.Context())) }()
	ran.want(r.t, want...)
}

func (l listener) want(t *testing.T, want ...any) {
	t.Helper()
	missing := map[any]bool{}
	for _, job := range want {
		missing[job] = true
	}
	for len(missing) > 0 {
		select {
		case job := <-l:
			if !missing[job] {
				t.Fatalf("%+v ran, and %v have not", job, missing)
			}
			delete(missing, job)
		case <-time.After(time.Minute): // only so that a failure is not a hang
			t.Fatalf("%v never ran", missing)
		}
	}
}

func TestJobsThatADeadProcessHeldRunAfterARestart(t *testing.T) {
	testdb.OnlySQLite(t)
	r, ctx := newRig(t), t.Context()
	// River keeps real time.
	due := time.Now().Add(-time.Hour)
	check(t, r.Commit(ctx, &Checkout{ID: "later"}, Commit{DueAt: time.Now().Add(24 * time.Hour)}))
	c := &Checkout{ID: "chk", Attempts: []*Attempt{{Reference: "ref"}}}
	check(t, r.Commit(ctx, c, Commit{DueAt: due, Deliveries: []Delivery{{ID: "hook", CheckoutID: "chk"}}}))
	check(t, r.Wake(ctx, SubjectCharge, "ref"))
	r.exec(`UPDATE river_job SET state = 'running', attempt = 1`)
	r.restart()
	r.wantRun(ReconcileJob{"loja", "chk", due.UnixMilli()}, WakeJob{"loja", "chk", "ref", SubjectCharge}, DeliverJob{"loja", "chk", "hook", 0})
}

func TestADueJobWaitsForNoPoll(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.now = time.Now()
	// River now announces only a queue's first job, and never polls.
	config := r.db.jobConfig(slog.New(slog.DiscardHandler))
	for name := range config.Queues {
		config.Queues[name] = river.QueueConfig{MaxWorkers: 1, FetchCooldown: config.FetchCooldown}
	}
	config.FetchCooldown, config.FetchPollInterval = time.Hour, time.Hour
	var err error
	r.db.jobs, err = river.NewClient(r.db.queue, config)
	check(t, err)
	ran := make(listener, 16)
	check(t, r.db.StartJobs(ran))
	defer func() { check(t, r.db.StopJobs(ctx)) }()

	// Several, since the look that a start takes may find the first.
	for i := range 3 {
		id := fmt.Sprint("chk", i)
		check(t, r.Commit(ctx, &Checkout{ID: id, Attempts: []*Attempt{{Reference: id}}}, Commit{DueAt: r.now.Add(time.Hour)}))
		check(t, r.Wake(ctx, SubjectCharge, id))
		ran.want(t, WakeJob{"loja", id, id, SubjectCharge})
		check(t, r.Commit(ctx, r.lease(id), Commit{DueAt: r.now, Deliveries: []Delivery{{ID: id, CheckoutID: id}}}))
		ran.want(t, ReconcileJob{"loja", id, r.now.UnixMilli()}, DeliverJob{"loja", id, id, 0})
	}
}
