package store

import (
	"context"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// Memory is a database for simulations. It has the schema and the queries of a
// file, but keeps nothing, and its jobs are run by whoever takes them.
type Memory struct{ *DB }

// OpenMemory makes an empty database.
func OpenMemory(ctx context.Context, now func() time.Time) (Memory, error) {
	pool := sql.OpenDB(connector(":memory:?_pragma=foreign_keys(1)"))
	pool.SetMaxOpenConns(1) // another connection would be another database
	db := &DB{backend: &backend{writer: pool, readers: pool, queue: riversqlite.New(pool), release: func() error { return nil }}, now: now}
	if err := db.prepare(ctx, slog.New(slog.DiscardHandler)); err != nil {
		return Memory{}, errors.Join(err, db.Close())
	}
	return Memory{db}, nil
}

// QueuedJob is a row of the queue.
type QueuedJob struct {
	// Job is a ReconcileJob, a WakeJob, a DeliverJob or an AlertJob.
	Job any
	// At is by the machine's clock for a job that is to run at once.
	At time.Time
}

// TakeJobs removes all jobs from the queue, and returns them in the order in which
// they were queued.
func (m Memory) TakeJobs(ctx context.Context) (jobs []QueuedJob, err error) {
	rows, err := m.writer.QueryContext(ctx, `SELECT kind, json(args), scheduled_at FROM river_job ORDER BY id`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var (
			queued QueuedJob
			kind   string
			args   []byte
		)
		if err := rows.Scan(&kind, &args, &queued.At); err != nil {
			return nil, err
		}
		decode, known := jobDecoders[kind]
		if !known {
			return nil, fmt.Errorf("a job of the unknown kind %q is queued", kind)
		}
		if queued.Job, err = decode(args); err != nil {
			return nil, err
		}
		jobs = append(jobs, queued)
	}
	if err := rows.Err(); err != nil || len(jobs) == 0 {
		return nil, err
	}
	_, err = m.writer.ExecContext(ctx, `DELETE FROM river_job`)
	return jobs, err
}

var jobDecoders = map[string]func([]byte) (any, error){
	ReconcileJob{}.Kind(): decodeJob[ReconcileJob],
	WakeJob{}.Kind():      decodeJob[WakeJob],
	DeliverJob{}.Kind():   decodeJob[DeliverJob],
	AlertJob{}.Kind():     decodeJob[AlertJob],
}

func decodeJob[T river.JobArgs](args []byte) (any, error) {
	var job T
	err := json.Unmarshal(args, &job)
	return job, err
}

// Restart does what a new process does on finding the database.
func (m Memory) Restart(ctx context.Context) error { return m.takeOver(ctx) }

// Clear deletes all rows, which is much faster than migrating a new database.
func (m Memory) Clear(ctx context.Context) error {
	return m.write(ctx, func(tx *sql.Tx) error {
		var statements []string
		err := eachRow(ctx, tx, func(rows *sql.Rows) error {
			var table string
			err := rows.Scan(&table)
			statements = append(statements, `DELETE FROM `+table)
			return err
		}, `SELECT name FROM sqlite_schema WHERE type = 'table'
			AND name NOT IN ('goose_db_version', 'river_migration') ORDER BY rowid DESC`) // a table comes after those it refers to
		for _, statement := range statements {
			if err == nil {
				_, err = tx.ExecContext(ctx, statement)
			}
		}
		return err
	})
}
