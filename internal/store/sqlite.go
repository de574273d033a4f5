package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// lockWait lets a process that is shutting down finish.
var lockWait = 10 * time.Second

// openSQLite opens a file that this process then has to itself.
func openSQLite(ctx context.Context, path string) (*backend, error) {
	path, err := realFile(path)
	if err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, Refusal("another process is using it; stop that one, or set another database")
	} else if err != nil {
		return nil, err
	}
	if err := refuseMoved(path); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}

	name := fileURL(path)
	writer := sql.OpenDB(steadyConnector{connector(name + "&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_txlock=immediate" +
		"&_pragma=temp_store(MEMORY)&_pragma=wal_autocheckpoint(4000)")})
	// Every commit empties a reader's cache, so a large one would only take memory.
	readers := sql.OpenDB(connector(name + "&_pragma=query_only(1)&_pragma=cache_size(-256)"))
	writer.SetMaxOpenConns(1)
	readers.SetMaxOpenConns(4)
	readers.SetMaxIdleConns(4)
	return &backend{writer: writer, readers: readers, queue: riversqlite.New(writer), group: &group{pool: writer}, release: lock.Unlock}, nil
}

func fileURL(path string) string {
	// Without its own two slashes, those of a Windows share would start an authority.
	if path = filepath.ToSlash(path); strings.HasPrefix(path, "//") {
		path = "//" + path
	}
	return "file:" + (&url.URL{Path: path}).EscapedPath() + "?_pragma=busy_timeout(5000)"
}

// peek reads a file that another process may have. It takes no lock of ours.
func peek(path string, read func(*sql.DB) error) error {
	pool := sql.OpenDB(connector(fileURL(path) + "&mode=ro"))
	return errors.Join(read(pool), pool.Close())
}

// existingFile is realFile for commands, which must not take a mistyped name, or another
// program's file, for a database with nothing in it.
func existingFile(ctx context.Context, path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no database at %s; name its file, or run this as Caddy's user and in Caddy's folder", path)
	} else if err != nil {
		return "", err
	}
	if err := peek(resolved, func(file *sql.DB) error {
		_, err := file.ExecContext(ctx, `SELECT 1 FROM goose_db_version, checkouts, signing_keys LIMIT 0`)
		return err
	}); err != nil {
		return "", fmt.Errorf("%s cannot be read as a gateway's database: %w", path, err)
	}
	return filepath.Abs(resolved)
}

// realFile creates the file if need be, and returns its name with no link in it,
// so that two names for one database have one lock.
func realFile(path string) (string, error) {
	// A file that exists is not opened: closing it would drop the locks that
	// SQLite holds on it anywhere in this process.
	if resolved, err := filepath.EvalSymlinks(path); !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// The file holds the signing key and buyers' data, and SQLite would create it
	// readable by all.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// takeOver frees what a process that died had in hand. The file lock proves
// that it is gone, so nobody need wait for its leases and jobs to time out.
func (db *DB) takeOver(ctx context.Context) error {
	_, err := db.writer.ExecContext(ctx, `
		UPDATE checkouts SET lease_until = 0 WHERE lease_until > 0;
		UPDATE river_job SET state = 'available' WHERE state = 'running';
		DELETE FROM river_leader`)
	return err
}
