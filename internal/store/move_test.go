package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

// beforeMove is a file with a sale and an empty PostgreSQL database.
func beforeMove(t *testing.T) (source, target *rig) {
	t.Helper()
	testdb.OnlyPostgres(t)
	source = rigAt(t, filepath.Join(t.TempDir(), "bcp.db"))
	sale := soldInVersion1()
	for i := range sale.Attempts[0].Payments {
		sale.Attempts[0].Payments[i].stored = false
	}
	check(t, source.Commit(t.Context(), sale, Commit{
		Claim: claim("body", "ação", "key"), Conversation: Conversation{"agent", "talk"},
		Evidence:   []Evidence{{Reference: "ref_1", Step: StepStart}},
		Deliveries: []Delivery{{ID: "hook", CheckoutID: "chk_sold"}}, Attention: []Attention{{CheckoutID: "chk_sold", Kind: "odd"}},
	}))
	check(t, source.EditKeys(t.Context(), func([]SigningKey) ([]SigningKey, error) { return []SigningKey{{Private: "key"}}, nil }))
	return source, newRig(t)
}

func (r *rig) moveTo(target *rig) error {
	check(r.t, r.db.Close())
	_, err := Move(r.t.Context(), r.path, target.path, func(MovedTable) {})
	return err
}

func (r *rig) rowsOf(table string) (all []string) {
	r.t.Helper()
	check(r.t, r.db.read(r.t.Context(), func(tx *sql.Tx) error {
		return eachRow(r.t.Context(), tx, func(rows *sql.Rows) error {
			columns, err := rows.Columns()
			values := each(columns, func(string) any { return new(sql.NullString) })
			err = errors.Join(err, rows.Scan(values...))
			all = append(all, fmt.Sprint(values...))
			return err
		}, `SELECT * FROM `+table)
	}))
	slices.Sort(all)
	return all
}

func wantRefused(t *testing.T, err error, reason string) {
	t.Helper()
	if _, refused := errors.AsType[Refusal](err); !refused || !strings.Contains(err.Error(), reason) {
		t.Fatalf("got the error %v, want a refusal with %q", err, reason)
	}
}

func TestAMoveKeepsEveryRowAndPendingJob(t *testing.T) {
	source, target := beforeMove(t)
	keys := each(make([]int, 2*moveBatch), func(int) string { return incompressible(16) })
	check(t, source.stake(claim("body", "many", keys...)))
	source.queueFor("done", 1)
	source.exec(`UPDATE river_job SET state = 'completed', finalized_at = scheduled_at WHERE args->>'shop' = 'done';
		UPDATE river_job SET state = 'running' WHERE kind = 'deliver';
		CREATE TABLE _litestream_seq (id INTEGER)`)
	later := time.Now().Add(time.Hour).Truncate(time.Millisecond)
	check(t, source.Commit(t.Context(), &Checkout{ID: "later"}, Commit{DueAt: later}))
	check(t, source.db.Close())

	var claimsCopied []int64
	moved, err := Move(t.Context(), source.path, target.path, func(table MovedTable) {
		if table.Name == "claims" {
			claimsCopied = append(claimsCopied, table.Copied)
		}
	})
	check(t, err)
	equal(t, claimsCopied, []int64{moveBatch, 2 * moveBatch, 2*moveBatch + 1})
	equal(t, moved.Tables[len(moved.Tables)-1], MovedTable{"jobs", 2, 2})

	wantRefusal(t, source.path, "was moved to PostgreSQL")
	wantRefused(t, source.moveTo(newRig(t)), "was moved to PostgreSQL")
	wantRefused(t, source.moveTo(target), "already holds data")
	check(t, os.Remove(moved.Note))
	source.open()
	for _, table := range moved.Tables[:len(moved.Tables)-1] {
		equal(t, target.rowsOf(table.Name), source.rowsOf(table.Name))
	}
	sameCheckout(t, target.get("chk_sold"), soldInVersion1())
	equal(t, queued[ReconcileJob](target), []ReconcileJob{{"loja", "later", later.UnixMilli()}})
	equal(t, target.number(`SELECT COUNT(*) FROM river_job WHERE scheduled_at = $1 AND queue = 'default' OR kind = 'deliver' AND queue = 'webhooks'`, later), 2)
	target.wantRun(DeliverJob{"loja", "chk_sold", "hook", 0})
}

func TestAMoveTakesAlongWhatALaterReleaseAdds(t *testing.T) {
	server := testdb.OnlyPostgres(t)
	files := fstest.MapFS{"migrations/99999_later.sql": {Data: []byte(`-- +goose Up
		CREATE TABLE a_child (parent TEXT REFERENCES signing_keys_too (id), "order" BOOLEAN, bytes BYTEA, ratio REAL);`)}}
	files["migrations/99998_later.sql"] = &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE signing_keys_too (id TEXT PRIMARY KEY);")}
	released, err := fs.Glob(embedded, "migrations/*")
	check(t, err)
	for _, name := range released {
		text, err := embedded.ReadFile(name)
		check(t, err)
		files[name] = &fstest.MapFile{Data: text}
	}
	migrations = files
	defer func() { migrations = embedded }()

	source, target := rigAt(t, filepath.Join(t.TempDir(), "bcp.db")), rigAt(t, server.NewDatabase(t))
	source.exec(`INSERT INTO signing_keys_too VALUES ('a' || char(0));
		INSERT INTO a_child VALUES ('a' || char(0), TRUE, x'00ff', 0.5), (NULL, NULL, NULL, NULL)`)
	check(t, source.moveTo(target))
	equal(t, target.number(`SELECT COUNT(*) FROM a_child WHERE parent = $1 AND "order" AND bytes = '\x00ff' AND ratio = 0.5 OR a_child IS NULL`, "a\x00"), 2)
}

func TestAMoveThatFailsChangesNeitherDatabase(t *testing.T) {
	for cause, sabotage := range map[string]string{
		"copying refunds": `ALTER TABLE refunds ADD CHECK (amount < 0)`,
		"the file has 2 rows and PostgreSQL has 0": `CREATE FUNCTION drop_row() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
			CREATE TRIGGER lossy BEFORE INSERT ON payments FOR EACH ROW EXECUTE FUNCTION drop_row()`,
	} {
		source, target := beforeMove(t)
		target.exec(sabotage)
		if err := source.moveTo(target); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got the error %v, want %q", err, cause)
		}
		equal(t, target.rowsOf("checkouts"), nil)
		source.open()
		sameCheckout(t, source.get("chk_sold"), soldInVersion1())
	}
}

func TestAnInterruptedMoveCanBeRunAgain(t *testing.T) {
	source, target := beforeMove(t)
	check(t, source.db.Close())
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := Move(ctx, source.path, target.path, func(table MovedTable) {
		if table.Name == "jobs" {
			interrupt()
		}
	})
	wantError(t, err, context.Canceled)
	check(t, source.moveTo(target))
}

func TestAMoveWhoseCommitFailsLeavesTheFileOutOfUse(t *testing.T) {
	source, target := beforeMove(t)
	target.exec(`CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); END';
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON river_job INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hang_up()`)
	wantError(t, source.moveTo(target), ErrMoveUncertain)
	wantRefusal(t, source.path, "was moved to PostgreSQL")
}

func TestAMoveRefusesAFileInUseAndATargetWithData(t *testing.T) {
	source, target := beforeMove(t)
	defer func(wait time.Duration) { lockWait = wait }(lockWait)
	lockWait = 200 * time.Millisecond
	_, err := Move(t.Context(), source.path, target.path, func(MovedTable) {})
	wantRefused(t, err, "another process is using it")

	target.create("theirs")
	wantRefused(t, source.moveTo(target), "already holds data, in the table checkouts")
	equal(t, len(target.rowsOf("checkouts")), 1)
	source.open()
}
