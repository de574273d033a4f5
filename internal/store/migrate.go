package store

import (
	"context"
	"database/sql/driver"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed migrations/*.sql
var embedded embed.FS

// migrations is a variable so that a test can be a later release.
var migrations fs.FS = embedded

// migrate brings our tables and River's up to date. It changes neither if a
// newer build has been at either.
func (db *DB) migrate(ctx context.Context, logger *slog.Logger) error {
	dialect := goose.DialectSQLite3
	if db.shared {
		dialect, ctx = goose.DialectPostgres, unhurried(ctx)
		release, err := db.lockSchema(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	ours, err := goose.NewProvider(dialect, db.writer, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	rivers, err := rivermigrate.New(db.queue, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	stored, known, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("it has schema version %d and this build knows only %d: run the newer build", stored, known)
	}
	// Migrate passes over a version that it does not know; this call does not.
	if _, err := rivers.ExistingVersions(ctx); IsOutage(err) {
		return err
	} else if err != nil {
		return fmt.Errorf("its job queue cannot be read (%w): if a newer build has used it, run the newer build", err)
	}
	if _, err := ours.Up(ctx); err != nil {
		return err
	}
	_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// lockSchema keeps nodes that start together from migrating at once. The lock is a
// connection's and not a transaction's, which the server would end for being idle.
func (db *DB) lockSchema(ctx context.Context) (release func(), err error) {
	conn, err := db.writer.Conn(ctx)
	if err != nil {
		return nil, err
	}
	// Dropping the connection frees the lock even when no statement gets through.
	release = func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock(hashtextextended('schema ' || COALESCE(current_schema(), ''), 0))`); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
