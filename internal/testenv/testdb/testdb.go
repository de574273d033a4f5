// Package testdb runs a package's tests twice: on SQLite, and then on PostgreSQL.
package testdb

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
)

const template = "migrated"

var (
	// file is the content of a migrated SQLite database. Migrating takes longer than most tests.
	file func() ([]byte, error)
	// server is nil in the run on SQLite. It starts for the first test that needs it.
	server  func() (*postgres.Server, error)
	started *postgres.Server
)

// Main is a package's TestMain. migrate gives the database at a path or a URL its tables.
func Main(m *testing.M, migrate func(database string) error) {
	file = sync.OnceValues(func() ([]byte, error) {
		dir, err := os.MkdirTemp("", "bcp-template")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		if err := migrate(filepath.Join(dir, template)); err != nil {
			return nil, err
		}
		return os.ReadFile(filepath.Join(dir, template))
	})
	status := m.Run()
	server = sync.OnceValues(func() (_ *postgres.Server, err error) {
		if started, err = postgres.New(postgres.Hasty...); err != nil {
			return nil, err
		}
		if err := started.Exec("postgres", "CREATE DATABASE "+template); err != nil {
			return nil, err
		}
		return started, migrate(started.URL(template))
	})
	if testing.Verbose() {
		fmt.Println("The same tests follow on PostgreSQL.")
	}
	status = max(status, m.Run())
	if started != nil {
		if err := started.Close(); err != nil {
			fmt.Println("stopping PostgreSQL:", err)
			status = 1
		}
	}
	os.Exit(status)
}

// OnPostgres tells the second run from the first.
func OnPostgres() bool { return server != nil }

// New is the path or the URL of a database with no rows, which lasts as long as the test.
func New(t testing.TB) string {
	t.Helper()
	if OnPostgres() {
		return OnlyPostgres(t).CopyDatabase(t, template)
	}
	path := filepath.Join(t.TempDir(), "bcp.db")
	content, err := file()
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// OnlySQLite skips a test in the run on PostgreSQL.
func OnlySQLite(t testing.TB) {
	t.Helper()
	if OnPostgres() {
		t.Skip("ran on SQLite")
	}
}

// OnlyPostgres skips a test in the run on SQLite. The server is that of all the
// package's tests, so none may stop it.
func OnlyPostgres(t testing.TB) *postgres.Server {
	t.Helper()
	if !OnPostgres() {
		t.Skip("runs on PostgreSQL")
	}
	if !postgres.Installed() {
		testenv.Missing(t, postgres.Need)
	}
	running, err := server()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("This was the run on PostgreSQL.")
		}
	})
	return running
}
