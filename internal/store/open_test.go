package store

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func wantRefusal(t *testing.T, path, reason string) {
	t.Helper()
	db, err := Connect(t.Context(), path, time.Now, slog.New(slog.DiscardHandler))
	if err == nil {
		t.Fatal("the database was opened", db.Close())
	}
	if !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), Describe(path)) {
		t.Fatalf("the error %q should name the database and say %q", err, reason)
	}
}

func TestADatabaseOfANewerBuildIsRefused(t *testing.T) {
	for name, upgrade := range map[string]string{
		"our tables": `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`,
		"job queue":  `INSERT INTO river_migration (line, version) VALUES ('main', 9999)`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.exec(upgrade)
			check(t, r.db.Close())
			// The second time shows that a refusal leaves no lock behind.
			for range 2 {
				wantRefusal(t, r.path, "run the newer build")
			}
		})
	}
}

func TestADocumentOfANewerBuildIsRefused(t *testing.T) {
	for _, table := range []string{"checkouts", "attempts", "refunds"} {
		r := newRig(t)
		r.create("chk", &Attempt{Reference: "ref", Refunds: []*Refund{{ID: "D1"}}})
		r.exec(`UPDATE ` + table + ` SET document = '{"v":9999}'`)
		if _, err := r.Checkout(t.Context(), "chk"); err == nil || !strings.Contains(err.Error(), "version 9999") {
			t.Errorf("a newer document in %s gave the error %v", table, err)
		}
	}
}

func TestASecondOpenerIsRefused(t *testing.T) {
	testdb.OnlySQLite(t)
	r := newRig(t)
	r.create("chk")
	r.lease("chk")
	defer func(wait time.Duration) { lockWait = wait }(lockWait)
	lockWait = 200 * time.Millisecond

	wantRefusal(t, r.path, "another process is using it")
	t.Run("by another name", func(t *testing.T) {
		link := filepath.Join(t.TempDir(), "link.db")
		if err := os.Symlink(r.path, link); err != nil {
			t.Skip("needs symbolic links:", err)
		}
		wantRefusal(t, link, "another process is using it")
	})
	r.wantLeased("chk")
}

func TestAFileThatIsNoDatabaseIsLeftAlone(t *testing.T) {
	testdb.OnlySQLite(t)
	path, text := filepath.Join(t.TempDir(), "Caddyfile"), strings.Repeat("loja.example.com.br\n", 100)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	wantRefusal(t, path, "not a database")
	after, err := os.ReadFile(path)
	check(t, err)
	equal(t, string(after), text)
}

func TestTheFilesArePrivateAndWhereTheyWereAskedFor(t *testing.T) {
	testdb.OnlySQLite(t)
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix file names and permissions")
	}
	r := rigAt(t, filepath.Join(t.TempDir(), "new folder", "ação?#100%.db"))
	r.create("chk")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(r.path + suffix)
		check(t, err)
		equal(t, info.Mode().Perm(), 0o600)
	}
}
