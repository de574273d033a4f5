// Package store keeps all durable state: checkouts, money, idempotency records,
// keys and the jobs that go with them. A change and its jobs commit together.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// ErrNotFound is returned for what does not exist, or belongs to someone else.
var ErrNotFound = errors.New("not found")

// Refusal is an error by which a database, or a file, is kept from harm.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// DB is a database, shared by all the shops of a process.
type DB struct {
	*backend
	now     func() time.Time
	jobs    *river.Client[*sql.Tx]
	worker  Worker
	running *running
	// diskFailed is true from a write that the disk refuses until CheckDisk finds it mended.
	diskFailed atomic.Bool
}

// backend is the connections to SQLite or to PostgreSQL.
type backend struct {
	// writer has one connection in SQLite, so writes queue here and not on its lock.
	writer, readers *sql.DB
	queue           riverdriver.Driver[*sql.Tx]
	// shared is true of PostgreSQL, where other writers are at work at the same time.
	shared bool
	// group is nil unless this is a file.
	group   *group
	release func() error
}

// Shop is one shop's part of the database. It reaches no other shop's rows.
type Shop struct {
	db *DB
	id string
	// tenantRevision is zero unless this is a tenant's.
	tenantRevision int64
}

// Connect opens a PostgreSQL URL, or opens or creates a SQLite file, and brings it up to
// date. Jobs can be queued at once; they run after StartJobs.
func Connect(ctx context.Context, database string, now func() time.Time, logger *slog.Logger) (*DB, error) {
	open := openSQLite
	if IsPostgres(database) {
		open = openPostgres
	}
	opened, err := open(ctx, database)
	if err != nil {
		return nil, fmt.Errorf("opening the database %s: %w", Describe(database), err)
	}
	db := &DB{backend: opened, now: now}
	if err := db.prepare(ctx, logger); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing the database %s: %w", Describe(database), err), db.Close())
	}
	return db, nil
}

func (db *DB) prepare(ctx context.Context, logger *slog.Logger) (err error) {
	logger = slog.New(queueLog{logger.Handler(), db})
	if err := db.migrate(ctx, logger); err != nil {
		return err
	}
	db.running = newRunning(logger)
	if db.jobs, err = river.NewClient(db.queue, db.jobConfig(logger)); err != nil || db.shared {
		return err
	}
	return db.takeOver(ctx)
}

// Close closes the database. Jobs have been stopped before.
func (db *DB) Close() error { return errors.Join(db.readers.Close(), db.writer.Close(), db.release()) }

// Shop returns the part of the shop with this id.
func (db *DB) Shop(id string) *Shop { return &Shop{db: db, id: id} }

// ID is the shop's.
func (s *Shop) ID() string { return s.id }

// write runs a transaction. In PostgreSQL each statement sees what others have committed
// until then, so a decision that rests on a read needs a row's lock, or takeTurn.
func (db *DB) write(ctx context.Context, work func(*sql.Tx) error) error {
	if db.group != nil {
		err := db.group.write(ctx, work)
		if isDiskFailure(err) {
			db.diskFailed.Store(true)
		}
		return err
	}
	return transact(ctx, db.writer, nil, work)
}

// read runs queries against one snapshot.
func (db *DB) read(ctx context.Context, work func(*sql.Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.shared {
		options.Isolation = sql.LevelRepeatableRead
	}
	return transact(ctx, db.readers, options, work)
}

// takeTurn waits for the writes that have taken a turn of the same name to end.
func (db *DB) takeTurn(ctx context.Context, tx *sql.Tx, name ...string) error {
	if !db.shared {
		return nil
	}
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, strings.Join(name, " "))
	return err
}

// brief is for a read by a key. Watching for its cancellation would take two goroutines,
// which cost more than the read.
func brief(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }

func transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, work func(*sql.Tx) error) error {
	tx, err := pool.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after Commit there is nothing to undo
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// changed reports whether a statement touched any row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// purge repeats a statement that deletes some rows from before a time, few enough not to
// hold up requests, until none is left.
func (db *DB) purge(ctx context.Context, statement string, before time.Time) error {
	for {
		if purged, err := changed(db.writer.ExecContext(ctx, statement, toMillis(before))); err != nil || !purged {
			return err
		}
	}
}

// eachRow runs a query and calls scan for every row.
func eachRow(ctx context.Context, tx *sql.Tx, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// millis is a time as it is stored. The zero time is 0.
type millis int64

func toMillis(t time.Time) millis {
	if t.IsZero() {
		return 0
	}
	return millis(t.UnixMilli())
}

func (m millis) time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}
