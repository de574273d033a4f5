package store

import (
	"context"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"reflect"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func TestMain(m *testing.M) {
	testdb.Main(m, func(url string) error {
		db, err := Connect(context.Background(), url, time.Now, slog.New(slog.DiscardHandler))
		if err != nil {
			return err
		}
		return db.Close()
	})
}

var epoch = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// rig is one shop in a database whose clock the test sets. No job runs in it.
type rig struct {
	*Shop
	t *testing.T
	// path is a URL in the run on PostgreSQL.
	path string
	now  time.Time
}

func newRig(t *testing.T) *rig { return rigAt(t, testdb.New(t)) }

func rigAt(t *testing.T, path string) *rig {
	t.Helper()
	r := &rig{t: t, path: path, now: epoch}
	r.open()
	t.Cleanup(func() { check(t, r.db.Close()) })
	return r
}

func (r *rig) open() {
	r.t.Helper()
	db, err := Connect(r.t.Context(), r.path, func() time.Time { return r.now }, slog.New(slog.DiscardHandler))
	check(r.t, err)
	r.Shop = db.Shop("loja")
}

func (r *rig) restart() {
	r.t.Helper()
	check(r.t, r.db.Close())
	r.open()
}

// create stores a checkout that nobody holds.
func (r *rig) create(id string, attempts ...*Attempt) {
	r.t.Helper()
	check(r.t, r.Commit(r.t.Context(), &Checkout{ID: id, Attempts: attempts}, Commit{}))
}

// lease takes a checkout for a minute.
func (r *rig) lease(id string) *Checkout {
	r.t.Helper()
	c, err := r.Lease(r.t.Context(), id, r.now.Add(time.Minute))
	check(r.t, err)
	return c
}

func (r *rig) get(id string) *Checkout {
	r.t.Helper()
	c, err := r.Checkout(r.t.Context(), id)
	check(r.t, err)
	return c
}

func (r *rig) exec(statement string) {
	r.t.Helper()
	_, err := r.db.writer.ExecContext(r.t.Context(), statement)
	check(r.t, err)
}

func (r *rig) openCases() []Attention {
	r.t.Helper()
	cases, err := r.OpenAttention(r.t.Context())
	check(r.t, err)
	return cases
}

// queued lists the jobs of one kind that were ever added, oldest first.
func queued[Job interface{ Kind() string }](r *rig) (jobs []Job) {
	r.t.Helper()
	var kind Job
	args := "json(args)"
	if r.db.shared {
		args = "args"
	}
	check(r.t, r.db.read(r.t.Context(), func(tx *sql.Tx) error {
		return eachRow(r.t.Context(), tx, func(rows *sql.Rows) error {
			var (
				args []byte
				job  Job
			)
			err := errors.Join(rows.Scan(&args), json.Unmarshal(args, &job))
			jobs = append(jobs, job)
			return err
		}, `SELECT `+args+` FROM river_job WHERE kind = $1 ORDER BY id`, kind.Kind())
	}))
	return jobs
}

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	wantError(t, err, nil)
}

func wantError(t failer, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		// JSON shows what is behind the pointers.
		gotText, _ := json.Marshal(got)
		wantText, _ := json.Marshal(want)
		t.Fatalf("got\n%s\nwant\n%s", gotText, wantText)
	}
}

// sameCheckout compares all but the store's own bookkeeping.
func sameCheckout(t failer, got, want *Checkout) {
	t.Helper()
	copied := *want
	copied.revision = got.revision
	equal(t, got, &copied)
}
