package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func wantFiles(t *testing.T, dir string, names ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	equal(t, strings.Join(each(entries, os.DirEntry.Name), " "), strings.Join(names, " "))
}

func TestABackupUnderWritesIsOfOneInstant(t *testing.T) {
	testdb.OnlySQLite(t)
	r, dir := newRig(t), t.TempDir()
	var (
		writer  sync.WaitGroup
		written atomic.Int64
		stop    atomic.Bool
	)
	writer.Go(func() {
		for ; !stop.Load(); written.Add(1) {
			id := fmt.Sprint(written.Load())
			if err := r.Commit(t.Context(), &Checkout{ID: id, Attempts: []*Attempt{{Reference: id}}}, Commit{DueAt: epoch}); err != nil {
				t.Error(err)
				return
			}
		}
	})
	waitUntil(t, "some writes", func() bool { return written.Load() >= 5 })
	made, err := Backup(t.Context(), r.path, filepath.Join(dir, "cópia ?#100%.db"))
	stop.Store(true)
	writer.Wait()
	check(t, err)
	wantFiles(t, dir, "cópia ?#100%.db")
	info, err := os.Stat(made.File)
	check(t, err)
	equal(t, made.Bytes, info.Size())
	if runtime.GOOS != "windows" {
		equal(t, info.Mode().Perm(), 0o600)
	}

	restored := rigAt(t, made.File)
	equal(t, made.Checkouts >= 5, true)
	for _, table := range []string{"checkouts", "attempts", "river_job"} {
		equal(t, int64(restored.number(`SELECT COUNT(*) FROM `+table)), made.Checkouts)
	}
}

func TestABackupReplacesNothing(t *testing.T) {
	testdb.OnlySQLite(t)
	r, dir := newRig(t), t.TempDir()
	older := filepath.Join(dir, "older.db")
	check(t, os.WriteFile(older, []byte("precious"), 0o600))
	for _, taken := range []string{older, r.path, dir} {
		_, err := Backup(t.Context(), r.path, taken)
		wantRefused(t, err, "replaces nothing")
	}
	// A file can also come while the copy is being made.
	wantRefused(t, publish(r.path+".lock", older), "replaces nothing")
	content, err := os.ReadFile(older)
	check(t, err)
	equal(t, string(content), "precious")
}

func TestWhatIsNoSoundDatabaseGivesNoBackup(t *testing.T) {
	testdb.OnlySQLite(t)
	orphaned, moved, others, dir := newRig(t), newRig(t), t.TempDir(), t.TempDir()
	orphaned.create("chk", &Attempt{Reference: "ref"})
	orphaned.exec(`PRAGMA foreign_keys = OFF; DELETE FROM checkouts`)
	check(t, writeMovedNote(moved.path, "postgres://db.example/bcp"))
	check(t, os.WriteFile(filepath.Join(others, "text"), []byte(strings.Repeat("loja\n", 200)), 0o600))
	foreign, err := sql.Open("sqlite", filepath.Join(others, "foreign.db"))
	check(t, err)
	_, err = foreign.ExecContext(t.Context(), `CREATE TABLE posts (id INTEGER)`)
	check(t, errors.Join(err, foreign.Close()))

	for database, cause := range map[string]string{
		orphaned.path:                       "refer to rows that are missing",
		moved.path:                          "was moved",
		filepath.Join(others, "text"):       "cannot be read as a gateway's database",
		filepath.Join(others, "foreign.db"): "cannot be read as a gateway's database",
		filepath.Join(others, "mistyped"):   "there is no database at",
	} {
		if _, err := Backup(t.Context(), database, filepath.Join(dir, "copy.db")); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v, want %q", database, err, cause)
		}
	}
	wantFiles(t, dir)
	wantFiles(t, others, "foreign.db", "text")
}
