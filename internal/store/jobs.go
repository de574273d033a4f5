package store

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

// A job carries only ids: what to do is read from the rows when it runs. Each
// runs at least once. Kinds and JSON names are part of the stored format.
type (
	// ReconcileJob does whatever is due on a checkout. It counts only while its
	// Ticket is the checkout's JobAt.
	ReconcileJob struct {
		ShopID     string `json:"shop"`
		CheckoutID string `json:"checkout"`
		Ticket     int64  `json:"ticket"`
	}
	// WakeJob reads an attempt's charge or order ahead of its poll.
	WakeJob struct {
		ShopID     string  `json:"shop"`
		CheckoutID string  `json:"checkout"`
		Reference  string  `json:"reference"`
		Subject    Subject `json:"subject"`
	}
	// DeliverJob sends a webhook. It counts only while the delivery has had
	// exactly Tries.
	DeliverJob struct {
		ShopID     string `json:"shop"`
		CheckoutID string `json:"checkout"`
		DeliveryID string `json:"delivery"`
		Tries      int    `json:"tries"`
	}
)

// Kind implements river.JobArgs.
func (ReconcileJob) Kind() string { return "reconcile" }

// Kind implements river.JobArgs.
func (WakeJob) Kind() string { return "wake" }

// Kind implements river.JobArgs.
func (DeliverJob) Kind() string { return "deliver" }

type shopJob interface {
	river.JobArgs
	shop() string
}

func (j ReconcileJob) shop() string { return j.ShopID }
func (j WakeJob) shop() string      { return j.ShopID }
func (j DeliverJob) shop() string   { return j.ShopID }

// Worker runs jobs. After an error the job runs again, for ever.
type Worker interface {
	Reconcile(ctx context.Context, job ReconcileJob) error
	Wake(ctx context.Context, job WakeJob) error
	Deliver(ctx context.Context, job DeliverJob) error
	Alert(ctx context.Context, job AlertJob) error
}

// Postpone is the error by which a Worker has its job run again later without
// counting a failure.
func Postpone(pause time.Duration) error { return river.JobSnooze(pause) }

// These are apart so that platforms that hang cannot delay payments, nor either an alert.
const (
	webhookQueue = "webhooks"
	alertQueue   = "alerts"
)

// jobTimeout cuts a job short. What it had begun goes on in the next one.
const jobTimeout = 3 * time.Minute

// StartJobs begins to run jobs, those left by an earlier process included.
func (db *DB) StartJobs(worker Worker) error {
	db.worker = worker
	err := db.jobs.Start(context.Background())
	if err == nil && db.shared {
		db.running.watch(db.writer)
	}
	return err
}

// StopJobs waits for running jobs, and interrupts them after a few seconds.
func (db *DB) StopJobs(ctx context.Context) error {
	defer db.running.watcher.Wait()
	defer db.running.stopWatch()
	return db.jobs.Stop(ctx)
}

func (db *DB) jobConfig(logger *slog.Logger) *river.Config {
	workers := river.NewWorkers()
	addWorker(workers, db.running, func(ctx context.Context, job ReconcileJob) error { return db.worker.Reconcile(ctx, job) })
	addWorker(workers, db.running, func(ctx context.Context, job WakeJob) error { return db.worker.Wake(ctx, job) })
	addWorker(workers, db.running, func(ctx context.Context, job DeliverJob) error { return db.worker.Deliver(ctx, job) })
	addWorker(workers, db.running, func(ctx context.Context, job AlertJob) error { return db.worker.Alert(ctx, job) })
	return &river.Config{
		Logger:  logger,
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: queueWorkers},
			webhookQueue:       {MaxWorkers: queueWorkers},
			alertQueue:         {MaxWorkers: queueWorkers, FetchPollInterval: time.Second},
		},
		Hooks:                       []rivertype.Hook{river.HookInsertBeginFunc(skipScheduler)},
		FetchCooldown:               5 * time.Millisecond,
		FetchPollInterval:           250 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        jobTimeout + 30*time.Second,
		SoftStopTimeout:             5 * time.Second,
		MaxAttempts:                 math.MaxInt16,
		RetryPolicy:                 steadyRetries{},
		CompletedJobRetentionPeriod: time.Minute,
	}
}

// skipScheduler makes a job for later available at once. Workers still take it
// only when its time comes, but it does not wait up to five seconds more for
// River's scheduler to promote it.
func skipScheduler(_ context.Context, params *rivertype.JobInsertParams) error {
	params.State = rivertype.JobStateAvailable
	return nil
}

// steadyRetries replaces River's pauses, which grow to weeks. A job fails only
// when the database does, and money may be waiting on it.
type steadyRetries struct{}

func (steadyRetries) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(time.Duration(job.Attempt)*time.Second, time.Minute))
}

// enqueue adds a job to a transaction. A zero time means now.
func (db *DB) enqueue(ctx context.Context, tx *sql.Tx, job river.JobArgs, at time.Time) error {
	options := &river.InsertOpts{ScheduledAt: at}
	switch job.(type) {
	case DeliverJob:
		options.Queue = webhookQueue
	case AlertJob:
		options.Queue = alertQueue
	}
	inserted, err := db.jobs.InsertTx(ctx, tx, job, options)
	if err != nil || at.After(db.now()) {
		return err
	}
	return db.announce(ctx, tx, inserted.Job.Queue)
}

// announce has a queue's workers look for jobs once the transaction commits. River does so
// too, but not within FetchCooldown of the last time, even if that was for a job of
// tomorrow. A payment would then wait for the next poll.
func (db *DB) announce(ctx context.Context, tx *sql.Tx, queue string) error {
	return db.queue.UnwrapExecutor(tx).NotifyMany(ctx, &riverdriver.NotifyManyParams{
		Topic: "river_insert", Payload: []string{fmt.Sprintf(`{"queue": %q}`, queue)},
	})
}
