// Package release keeps the databases that releases have written, as text, for tests that
// hold later code to opening them.
package release

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	_ "modernc.org/sqlite"             // the driver "sqlite"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

// Engine is a kind of database.
type Engine string

// The engines.
const (
	SQLite   Engine = "sqlite"
	Postgres Engine = "postgres"
)

// Open connects to a file or a URL, and migrates nothing.
func (e Engine) Open(t testing.TB, location string) *sql.DB {
	t.Helper()
	db, err := sql.Open(map[Engine]string{SQLite: "sqlite", Postgres: "pgx"}[e], location)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

// Fixture is one release's database on one engine.
type Fixture struct {
	Release string
	Engine  Engine
}

func folder() string {
	return filepath.Join(testenv.Root(), "internal", "store", "testdata", "releases")
}

// All lists every release's fixture for an engine.
func All(t testing.TB, engine Engine) (fixtures []Fixture) {
	t.Helper()
	releases, err := os.ReadDir(folder())
	if check(t, err); len(releases) == 0 {
		t.Fatal("no release has left a database")
	}
	for _, release := range releases {
		fixtures = append(fixtures, Fixture{release.Name(), engine})
	}
	return fixtures
}

func (f Fixture) path(extension string) string {
	return filepath.Join(folder(), f.Release, string(f.Engine)+extension)
}

// Dump is the SQL that makes the database.
func (f Fixture) Dump(t testing.TB) string { return f.read(t, ".sql") }

// Notes is the JSON of what its gateway had answered.
func (f Fixture) Notes(t testing.TB) string { return f.read(t, ".json") }

func (f Fixture) read(t testing.TB, extension string) string {
	t.Helper()
	content, err := os.ReadFile(f.path(extension))
	check(t, err)
	return string(content)
}

// Save writes the fixture, in place of any of its name.
func (f Fixture) Save(t testing.TB, dump string, notes []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(f.path("")), 0o750))
	check(t, errors.Join(os.WriteFile(f.path(".sql"), []byte(dump), 0o600), os.WriteFile(f.path(".json"), notes, 0o600)))
}

// Restore fills an empty database. Edits are pairs of old and new text.
func (f Fixture) Restore(t testing.TB, location string, edits ...string) {
	t.Helper()
	db := f.Engine.Open(t, location)
	_, err := db.ExecContext(t.Context(), "BEGIN;\n"+strings.NewReplacer(edits...).Replace(f.Dump(t))+"COMMIT;")
	check(t, errors.Join(err, db.Close()))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
