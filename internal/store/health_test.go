package store

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func TestHealthTellsOfJobsAndCases(t *testing.T) {
	r := newRig(t)
	health, err := r.db.Health(t.Context())
	check(t, err)
	if health.Schema == 0 || health.Schema != health.KnownSchema || health.Unwritable != nil || !health.NextJobAt.IsZero() || health.ServerTime.IsZero() == testdb.OnPostgres() {
		t.Errorf("a new database has %+v", health)
	}
	r.create("c1")
	check(t, r.Raise(t.Context(), Attention{CheckoutID: "c1", Kind: "refund_failed"}))
	check(t, r.db.write(t.Context(), func(tx *sql.Tx) error {
		return errors.Join(r.db.enqueue(t.Context(), tx, WakeJob{ShopID: "loja"}, epoch.Add(time.Hour)), r.db.enqueue(t.Context(), tx, WakeJob{ShopID: "loja"}, epoch.Add(-time.Hour)))
	}))
	inspected, err := Inspect(t.Context(), r.path)
	check(t, err)
	defer inspected.Close()
	health, err = inspected.Health(t.Context())
	check(t, err)
	if !health.NextJobAt.Equal(epoch.Add(-time.Hour)) || !reflect.DeepEqual(health.OpenCases, map[string]map[string]int{"loja": {"refund_failed": 1}}) || health.Locked == testdb.OnPostgres() {
		t.Errorf("got %+v", health)
	}
	r.exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	if health, err = inspected.Health(t.Context()); err != nil || health.Schema != 9999 {
		t.Errorf("a newer database has %+v, %v", health, err)
	}
}

func TestInspectingAFileMakesNoOther(t *testing.T) {
	testdb.OnlySQLite(t)
	folder := t.TempDir()
	path := filepath.Join(folder, "bcp.db")
	if _, err := Inspect(t.Context(), filepath.Join(folder, "not", "yet", "bcp.db")); !errors.Is(err, ErrNotCreated) {
		t.Errorf("a file that is yet to be made gives %v", err)
	}
	r := &rig{t: t, path: path}
	r.open()
	check(t, errors.Join(r.db.Close(), os.Remove(path+".lock")))
	inspected, err := Inspect(t.Context(), path)
	check(t, err)
	health, err := inspected.Health(t.Context())
	check(t, errors.Join(err, health.Unwritable, inspected.Close()))
	if files, _ := os.ReadDir(folder); len(files) != 1 || health.Locked || health.Schema != health.KnownSchema {
		t.Errorf("the folder has %v, and the database %+v", files, health)
	}
}

func TestHealthSeesAServerThatTakesNoWrite(t *testing.T) {
	server := testdb.OnlyPostgres(t)
	for _, database := range []string{newRig(t).path, server.NewDatabase(t)} {
		address, err := url.Parse(database)
		check(t, err)
		query := address.Query()
		query.Set("default_transaction_read_only", "on")
		address.RawQuery = query.Encode()
		inspected, err := Inspect(t.Context(), address.String())
		check(t, err)
		health, err := inspected.Health(t.Context())
		check(t, errors.Join(err, inspected.Close()))
		if health.Unwritable == nil {
			t.Errorf("a read-only database has %+v", health)
		}
	}
}
