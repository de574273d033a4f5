package store

import (
	"context"
	"database/sql"
	"errors"
	"regexp"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// isDiskFailure reports whether SQLite found its disk full, over quota or failing.
func isDiskFailure(err error) bool {
	failure, ok := errors.AsType[*modernc.Error](err)
	if !ok {
		return false
	}
	primary := failure.Code() & 0xff
	return primary == sqlite3.SQLITE_FULL || primary == sqlite3.SQLITE_IOERR
}

// diskFailure is isDiskFailure in words.
var diskFailure = regexp.MustCompile(`database or disk is full|disk I/O error`)

// CheckDisk fails for as long as SQLite's file takes no write. Reads go on working on a
// full disk, so they cannot tell. It writes only once another write has failed.
func (db *DB) CheckDisk(ctx context.Context) error {
	if !db.diskFailed.Load() {
		return nil
	}
	err := db.write(ctx, func(tx *sql.Tx) error {
		// This writes a page though nothing changes, which an UPDATE would not.
		_, err := tx.Exec(`PRAGMA user_version = 0`)
		return err
	})
	if err == nil {
		db.diskFailed.Store(false)
	}
	return err
}
