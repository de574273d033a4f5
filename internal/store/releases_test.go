package store

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/release"
	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

// released is a release's database, migrated, with its rows as they were before that.
type released struct {
	*rig
	engine release.Engine
	rows   map[string][]release.Row
}

func TestEveryReleasesDatabaseReadsWhole(t *testing.T) {
	engine := release.SQLite
	if testdb.OnPostgres() {
		engine = release.Postgres
	}
	for _, fixture := range release.All(t, engine) {
		t.Run(fixture.Release, func(t *testing.T) {
			t.Parallel()
			location := filepath.Join(t.TempDir(), "bcp.db")
			if testdb.OnPostgres() {
				location = testdb.OnlyPostgres(t).NewDatabase(t)
			}
			fixture.Restore(t, location)
			old := engine.Open(t, location)
			r := released{engine: engine, rows: engine.Tables(t, old)}
			check(t, old.Close())
			r.rig = rigAt(t, location)

			for table, rows := range r.rows {
				if len(rows) == 0 {
					t.Errorf("the fixture has no row in %s", table)
				}
			}
			// Opening a SQLite file frees its leases.
			r.expectKept("migrating", engine.Tables(t, r.db.readers), slices.Collect(maps.Keys(r.rows)), "lease_until")
			r.expectCheckoutsToCopy()
			r.expectTheRestToRead()
			r.expectJobsToRun()
			if !testdb.OnPostgres() {
				r.expectTheSchemaOfANewDatabase()
			}
		})
	}
}

// expectKept requires each old row to be among the new ones, which may have more to them.
func (r released) expectKept(deed string, now map[string][]release.Row, tables []string, except ...string) {
	r.t.Helper()
	for _, table := range tables {
		for _, row := range r.rows[table] {
			least := []string{"all"}
			for i, candidate := range now[table] {
				if lost := r.lost(row, candidate, except); i == 0 || len(lost) < len(least) {
					least = lost
				}
			}
			if len(least) > 0 {
				r.t.Errorf("%s loses %v of this row of %s: %.80q", deed, least, table, row)
			}
		}
	}
}

func (r released) lost(earlier, later release.Row, except []string) (columns []string) {
	var documents []string
	for column, value := range earlier {
		switch {
		case value == later[column] || slices.Contains(except, column):
		case strings.HasPrefix(value, `{"v":`) && later[column] != "":
			documents = append(documents, column)
		default:
			columns = append(columns, column)
		}
	}
	if columns != nil {
		return append(columns, documents...)
	}
	for _, column := range documents {
		if paths := release.Lost(r.t, earlier[column], later[column]); paths != nil {
			columns = append(columns, fmt.Sprint(column, paths))
		}
	}
	return columns
}

// expectCheckoutsToCopy reads each and writes it to a new database, where what was not read is missing.
func (r released) expectCheckoutsToCopy() {
	ctx, copied := r.t.Context(), newRig(r.t)
	for _, row := range r.rows["checkouts"] {
		shop := r.db.Shop(row["shop_id"])
		c, err := shop.Checkout(ctx, row["id"])
		check(r.t, err)
		var commit Commit
		for _, a := range c.Attempts {
			evidence, err := shop.Evidence(ctx, a.Reference)
			check(r.t, err)
			commit.Evidence = append(commit.Evidence, evidence...)
			for i := range a.Payments {
				a.Payments[i].stored = false
			}
		}
		c.revision = 0
		check(r.t, copied.db.Shop(row["shop_id"]).Commit(ctx, c, commit))
	}
	r.expectKept("reading", r.engine.Tables(r.t, copied.db.readers), []string{"checkouts", "attempts", "payments", "refunds", "evidence"},
		"revision", "lease_until", "charge_woken", "order_woken")
}

func (r released) expectTheRestToRead() {
	ctx, read := r.t.Context(), map[string][]release.Row{}
	// add lays what was read over the columns by which it was found.
	add := func(table string, row release.Row, err error, columns map[string]any) {
		check(r.t, err)
		row = maps.Clone(row)
		for column, value := range columns {
			if at, isTime := value.(time.Time); isTime {
				value = toMillis(at)
			}
			row[column] = fmt.Sprint(value)
		}
		read[table] = append(read[table], row)
	}
	encoded := func(document any) string {
		text, err := encode(document)
		check(r.t, err)
		return text
	}
	for _, row := range r.rows["claims"] {
		reply, err := r.db.Shop(row["shop_id"]).Replay(ctx, &Claim{Owner: row["owner"], Operation: row["operation"], Keys: []string{row["idempotency_key"]}, Fingerprint: row["fingerprint"]})
		if errors.Is(err, ErrReplyErased) {
			reply, err = &Reply{Status: statusErased}, nil
		}
		reply = cmp.Or(reply, new(Reply))
		add("claims", row, err, map[string]any{"status": reply.Status, "body": string(reply.Body)})
	}
	for _, row := range r.rows["deliveries"] {
		d, err := r.db.Shop(row["shop_id"]).Delivery(ctx, row["id"])
		add("deliveries", row, err, map[string]any{
			"checkout_id": d.CheckoutID, "events": d.Events, "occurred_at": d.OccurredAt, "status": d.Status, "tries": d.Tries, "failing_since": d.FailingSince,
		})
	}
	for _, row := range r.rows["conversations"] {
		id, err := r.db.Shop(row["shop_id"]).CheckoutOfConversation(ctx, Conversation{row["owner"], row["id"]})
		add("conversations", row, err, map[string]any{"checkout_id": id})
	}
	for _, row := range r.rows["attention"] {
		cases, err := r.db.Shop(row["shop_id"]).CaseRecordsOf(ctx, row["checkout_id"])
		for _, c := range cases {
			notes := ""
			if c.Notes != nil {
				notes = encoded(notesDoc{versioned{documentVersion}, each(c.Notes, func(n CaseNote) noteDoc { return noteDoc{toMillis(n.At), n.Text} })})
			}
			add("attention", row, err, map[string]any{"subject": c.Subject, "kind": c.Kind, "detail": c.Detail, "raised_at": c.RaisedAt, "resolved_at": c.ResolvedAt, "notes": notes})
		}
	}
	for _, row := range r.rows["signing_keys"] {
		keys, err := r.db.Shop(row["shop_id"]).SigningKeys(ctx)
		for _, k := range keys {
			add("signing_keys", row, err, map[string]any{"private_key": k.Private, "created_at": k.CreatedAt, "signs_from": k.SignsFrom, "published_until": k.PublishedUntil})
		}
	}
	for _, row := range r.rows["tenants"] {
		t, err := r.db.Tenant(ctx, row["shop_id"])
		add("tenants", row, err, map[string]any{
			"revision": t.Revision, "state": t.State, "sealed": t.Sealed, "key_id": t.KeyID,
			"document": encoded(tenantDoc{versioned{documentVersion}, t.URL, t.Hosts, t.Logins, t.Upstream}),
		})
	}
	r.expectKept("reading", read, []string{"claims", "deliveries", "conversations", "attention", "signing_keys", "tenants"})
}

// expectJobsToRun makes all of them due, even those that had ended.
func (r released) expectJobsToRun() {
	args := "json(args)"
	if r.db.shared {
		args = "args"
	}
	waiting, kinds := release.Rows(r.t, r.db.readers, `SELECT kind, `+args+` AS args FROM river_job`), map[string]bool{}
	r.exec(`UPDATE river_job SET state = 'available', finalized_at = NULL, scheduled_at = created_at`)
	ran := make(listener, len(waiting))
	check(r.t, r.db.StartJobs(ran))
	defer func() { check(r.t, r.db.StopJobs(r.t.Context())) }()
	for len(waiting) > 0 {
		select {
		case job := <-ran:
			kind := job.(shopJob).Kind()
			read, err := json.Marshal(job)
			check(r.t, err)
			i := slices.IndexFunc(waiting, func(row release.Row) bool {
				return row["kind"] == kind && release.Lost(r.t, row["args"], string(read)) == nil
			})
			if i < 0 {
				r.t.Fatalf("%s %s ran, which is none of %v", kind, read, waiting)
			}
			waiting, kinds[kind] = slices.Delete(waiting, i, i+1), true
		case <-time.After(time.Minute): // only so that a failure is not a hang
			r.t.Fatalf("%v never ran", waiting)
		}
	}
	for _, kind := range []string{"reconcile", "wake", "deliver", "alert"} {
		if !kinds[kind] {
			r.t.Errorf("the fixture has no %s job", kind)
		}
	}
}

// expectTheSchemaOfANewDatabase fails if a released migration is edited instead of a new one added.
func (r released) expectTheSchemaOfANewDatabase() {
	commentsAndSpaces := regexp.MustCompile(`--.*|\s`)
	schemaOf := func(of *rig) (schema []string) {
		for _, made := range release.Rows(r.t, of.db.readers, `SELECT sql FROM sqlite_schema WHERE tbl_name <> 'goose_db_version' AND name NOT GLOB 'sqlite_*' ORDER BY name`) {
			schema = append(schema, commentsAndSpaces.ReplaceAllString(made["sql"], ""))
		}
		return schema
	}
	equal(r.t, schemaOf(r.rig), schemaOf(newRig(r.t)))
}
