package store

import (
	"context"
	"database/sql"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Each queue has far more workers than one shop may hold, so that a shop or a platform
// that hangs holds up only that shop's jobs. Once a queue is crowded, the rest of its workers
// are for shops that hold none: it then takes hundreds that hang to fill it.
const (
	queueWorkers = 1024
	crowdedFrom  = 512
	shopWorkers  = 16
)

// A node vouches for its running jobs every heartbeat. A job for which nobody has in
// orphanedAfter is run again: its node has died, or could not record its end.
const (
	heartbeat     = 2 * time.Second
	orphanedAfter = 10 * time.Second
)

// running is the jobs that this process has in hand.
type running struct {
	logger    *slog.Logger
	stopWatch context.CancelFunc
	watcher   sync.WaitGroup

	mu sync.Mutex
	// started has when each job began, by its id.
	started map[share]map[int64]time.Time
	// busy counts them by queue.
	busy map[string]int
}

// share is one shop's part of one queue.
type share struct{ queue, shopID string }

func newRunning(logger *slog.Logger) *running {
	return &running{logger: logger, stopWatch: func() {}, started: map[share]map[int64]time.Time{}, busy: map[string]int{}}
}

// addWorker has a kind of job done within its shop's share.
func addWorker[Job shopJob](workers *river.Workers, r *running, work func(context.Context, Job) error) {
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[Job]) error {
		of := share{job.Queue, job.Args.shop()}
		if pause := r.admit(of, job.JobRow); pause > 0 {
			return Postpone(pause)
		}
		defer r.dismiss(of, job.ID)
		return work(ctx, job.Args)
	}))
}

// admit returns how long to wait if the share is full: the slower its jobs, the longer.
func (r *running) admit(of share, job *rivertype.JobRow) (pause time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if held := len(r.started[of]); held >= shopWorkers || (held > 0 && r.busy[of.queue] >= crowdedFrom) {
		for _, at := range r.started[of] {
			pause = max(pause, time.Since(at))
		}
		pause = min(max(pause, 50*time.Millisecond), 10*time.Second)
		return pause + rand.N(pause)
	}
	if r.started[of] == nil {
		r.started[of] = map[int64]time.Time{}
	}
	r.started[of][job.ID] = time.Now()
	r.busy[of.queue]++
	return 0
}

func (r *running) dismiss(of share, id int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.busy[of.queue]--
	if delete(r.started[of], id); len(r.started[of]) == 0 {
		delete(r.started, of)
	}
}

func (r *running) ids() (ids []int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, jobs := range r.started {
		for id := range jobs {
			ids = append(ids, id)
		}
	}
	return ids
}

// watch does what River's rescuer would only after the longest job's time. Running a job
// twice is safe, so the verdict need not be certain.
func (r *running) watch(pool *sql.DB) {
	var ctx context.Context
	ctx, r.stopWatch = context.WithCancel(context.Background())
	r.watcher.Go(func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			if err := r.beat(ctx, pool); err != nil && ctx.Err() == nil && !IsOutage(err) {
				r.logger.Warn("could not look for the jobs of a node that has died", "error", err)
			}
		}
	})
}

// beat passes over locked rows, so that it cannot deadlock with River's own updates.
func (r *running) beat(ctx context.Context, pool *sql.DB) error {
	if ids := r.ids(); len(ids) > 0 {
		if _, err := pool.ExecContext(ctx, `UPDATE river_job SET attempted_at = now() WHERE id IN (
			SELECT id FROM river_job WHERE id = ANY($1) AND state = 'running' FOR UPDATE SKIP LOCKED)`, ids); err != nil {
			return err
		}
	}
	_, err := pool.ExecContext(ctx, `UPDATE river_job SET state = 'available' WHERE id IN (
		SELECT id FROM river_job WHERE state = 'running' AND attempted_at < now() - make_interval(secs => $1) FOR UPDATE SKIP LOCKED)`, orphanedAfter.Seconds())
	return err
}
