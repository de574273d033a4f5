package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// Health is how a database stands.
type Health struct {
	// Engine has its version, as in "SQLite 3.50.1".
	Engine string
	// Schema is zero before the first migration. KnownSchema is this build's.
	Schema, KnownSchema int64
	// Unwritable is why it takes no write, or nil.
	Unwritable error
	// Locked is true of an inspected file that another process uses.
	Locked bool
	// ServerTime was read between AskedAt and AnsweredAt. It is zero for a file.
	ServerTime, AskedAt, AnsweredAt time.Time
	// NextJobAt is when the earliest job that waits is or was due, or zero.
	NextJobAt time.Time
	// OpenCases counts by shop, and then by kind.
	OpenCases map[string]map[string]int
}

// Health changes nothing. Jobs and cases are read only in a schema that this build knows.
func (db *DB) Health(ctx context.Context) (Health, error) {
	health, err := db.readHealth(ctx)
	if err == nil {
		health.Unwritable = cmp.Or(db.CheckDisk(ctx), db.tryWriting(ctx, health))
	}
	return health, err
}

func (db *DB) readHealth(ctx context.Context) (health Health, err error) {
	if health.KnownSchema, err = newestMigration(); err != nil {
		return health, err
	}
	err = db.read(ctx, func(tx *sql.Tx) error {
		migrated, err := db.readServer(ctx, tx, &health)
		if err == nil && migrated {
			err = tx.QueryRowContext(ctx, `SELECT COALESCE(MAX(version_id), 0) FROM goose_db_version`).Scan(&health.Schema)
		}
		if err != nil || health.Schema == 0 || health.Schema > health.KnownSchema {
			return err
		}
		return readBacklog(ctx, tx, &health)
	})
	return health, err
}

func (db *DB) readServer(ctx context.Context, tx *sql.Tx, health *Health) (migrated bool, err error) {
	if !db.shared {
		err = tx.QueryRowContext(ctx, `SELECT 'SQLite ' || sqlite_version(), EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'goose_db_version')`).
			Scan(&health.Engine, &migrated)
		return migrated, err
	}
	health.AskedAt = db.now()
	err = tx.QueryRowContext(ctx, `
		SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1), to_regclass('goose_db_version') IS NOT NULL, clock_timestamp()`).
		Scan(&health.Engine, &migrated, &health.ServerTime)
	health.AnsweredAt = db.now()
	return migrated, err
}

func readBacklog(ctx context.Context, tx *sql.Tx, health *Health) error {
	// MIN would lose the column's type, by which SQLite's driver knows a time.
	err := tx.QueryRowContext(ctx, `
		SELECT scheduled_at FROM river_job WHERE state IN ('available', 'retryable', 'scheduled') ORDER BY scheduled_at LIMIT 1`).Scan(&health.NextJobAt)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("reading the job queue: %w", err)
	}
	health.OpenCases = map[string]map[string]int{}
	return eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			shop, kind string
			count      int
		)
		err := rows.Scan(&shop, &kind, &count)
		if health.OpenCases[shop] == nil {
			health.OpenCases[shop] = map[string]int{}
		}
		health.OpenCases[shop][kind] = count
		return err
	}, `SELECT shop_id, kind, COUNT(*) FROM attention WHERE resolved_at IS NULL GROUP BY shop_id, kind`)
}

func (db *DB) tryWriting(ctx context.Context, health Health) error {
	return db.write(ctx, func(tx *sql.Tx) error {
		if health.Schema > 0 && health.Schema <= health.KnownSchema {
			if _, err := tx.ExecContext(ctx, `UPDATE checkouts SET lease_until = lease_until WHERE 1 = 0`); err != nil {
				return err
			}
		}
		if !db.shared || health.Schema >= health.KnownSchema {
			return nil
		}
		var mayMigrate bool
		err := tx.QueryRowContext(ctx, `
			SELECT COALESCE(has_schema_privilege(current_schema(), 'CREATE'), false) AND current_setting('transaction_read_only') = 'off'`).Scan(&mayMigrate)
		if err == nil && !mayMigrate {
			return errors.New("it is read-only, or the user may not create tables in its schema")
		}
		return err
	})
}

func newestMigration() (int64, error) {
	files, err := fs.ReadDir(migrations, "migrations")
	if err != nil {
		return 0, err
	}
	number, _, _ := strings.Cut(files[len(files)-1].Name(), "_")
	return strconv.ParseInt(number, 10, 64)
}
