package store

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// inOneGroup holds the writer until all the writes have queued, and returns their errors
// and the notes that were stored.
func inOneGroup(t *testing.T, writes ...func(*sql.Tx) error) (failures []error, stored string) {
	t.Helper()
	file, err := openSQLite(t.Context(), filepath.Join(t.TempDir(), "bcp.db"))
	check(t, err)
	db := &DB{backend: file}
	defer func() { check(t, db.Close()) }()
	queued := func() int {
		db.group.mu.Lock()
		defer db.group.mu.Unlock()
		return len(db.group.queued)
	}
	failures = make([]error, len(writes))
	var writers sync.WaitGroup
	check(t, db.write(t.Context(), func(tx *sql.Tx) error {
		for i, write := range writes {
			writers.Go(func() { failures[i] = db.write(t.Context(), write) })
			for queued() <= i {
				time.Sleep(time.Millisecond)
			}
		}
		_, err := tx.Exec(`CREATE TABLE notes (note TEXT)`)
		return err
	}))
	writers.Wait()
	check(t, db.readers.QueryRow(`SELECT COALESCE(group_concat(note, ' '), '') FROM notes`).Scan(&stored))
	return failures, stored
}

func noting(note string, then func(*sql.Tx) error) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT INTO notes VALUES ($1)`, note); err != nil || then == nil {
			return err
		}
		return then(tx)
	}
}

func TestAWriteThatFailsInAGroupTakesNoOtherWithIt(t *testing.T) {
	refused := errors.New("refused")
	failures, stored := inOneGroup(t,
		noting("a", nil),
		noting("b", func(*sql.Tx) error { return refused }),
		noting("c", func(*sql.Tx) error { panic("a bug") }),
		noting("d", func(tx *sql.Tx) error {
			// SQLite would undo the whole transaction on being interrupted in a write.
			ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
			defer cancel()
			_, _ = tx.ExecContext(ctx, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300000) INSERT INTO notes SELECT i FROM n WHERE i < 0`)
			return refused
		}),
		noting("e", nil),
	)
	equal(t, stored, "a e")
	check(t, errors.Join(failures[0], failures[4]))
	wantError(t, failures[1], refused)
	wantError(t, failures[3], refused)
	if failures[2] == nil || !strings.Contains(failures[2].Error(), "a bug") {
		t.Errorf("the panic gave %v", failures[2])
	}
}

func TestNoWriteOfAGroupThatIsLostIsReportedAsStored(t *testing.T) {
	full := errors.New("the disk is full")
	failures, stored := inOneGroup(t,
		noting("a", nil),
		noting("b", func(tx *sql.Tx) error {
			_, err := tx.Exec(`ROLLBACK`)
			return errors.Join(err, full)
		}),
		noting("c", nil),
	)
	equal(t, stored, "")
	for _, failure := range failures {
		if failure == nil || !strings.Contains(failure.Error(), full.Error()) {
			t.Errorf("got %v", failure)
		}
	}
}

func TestMoreWritesThanAGroupHoldsAreAllStoredInTheirOrder(t *testing.T) {
	var (
		writes []func(*sql.Tx) error
		notes  []string
	)
	for i := range 2*mostInGroup + 1 {
		notes = append(notes, string(rune('a'+i%26)))
		writes = append(writes, noting(notes[i], nil))
	}
	failures, stored := inOneGroup(t, writes...)
	check(t, errors.Join(failures...))
	equal(t, stored, strings.Join(notes, " "))
}

func TestADiskThatFillsInAGroupIsAnOutageForEachOfItsWrites(t *testing.T) {
	failures, stored := inOneGroup(t,
		noting("a", nil),
		noting("b", func(tx *sql.Tx) error {
			if _, err := tx.Exec(`PRAGMA max_page_count = 8`); err != nil {
				return err
			}
			_, err := tx.Exec(`INSERT INTO notes VALUES (zeroblob(1000000))`)
			return err
		}),
		noting("c", nil),
	)
	for i, err := range failures {
		if !IsOutage(err) {
			t.Errorf("write %d got %v", i, err)
		}
	}
	equal(t, stored, "")
}
