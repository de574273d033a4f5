package records

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func TestMain(m *testing.M) {
	testdb.Main(m, func(url string) error {
		db, err := store.Connect(context.Background(), url, time.Now, slog.New(slog.DiscardHandler))
		if err != nil {
			return err
		}
		return db.Close()
	})
}

var epoch = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func atEpoch() time.Time { return epoch }

// rig is a shop's records, which the test writes as the engine would.
type rig struct {
	Shop
	t        *testing.T
	db       *store.DB
	database string
}

func newRig(t *testing.T) rig {
	t.Helper()
	database := testdb.New(t)
	db, err := store.Connect(t.Context(), database, atEpoch, slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return rig{Shop{db.Shop("loja"), atEpoch}, t, db, database}
}

func (r rig) of(shopID string) rig {
	r.Store = r.db.Shop(shopID)
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got\n%+v\nwant\n%+v", got, want)
	}
}

func open(id string, buyer commerce.Buyer) *store.Checkout {
	return &store.Checkout{
		ID: id, Owner: "https://agent.example/profile", CreatedAt: epoch.Add(-time.Minute), ExpiresAt: epoch.Add(time.Hour),
		Terms: commerce.Terms{Buyer: buyer}, Quote: commerce.Quote{Total: 1999},
	}
}

func attempted(id string, buyer commerce.Buyer, phase store.Phase) *store.Checkout {
	c := open(id, buyer)
	c.Attempts = []*store.Attempt{{
		Reference: "ref_" + id, Number: 1, Phase: phase, Amount: 1999, StartedAt: c.CreatedAt, Deadline: epoch.Add(time.Minute),
		BuyerKey: checkout.BuyerKey(buyer.Email), OrderState: store.Exists, ShopOrderID: "id_" + id, ShopOrderLabel: "no_" + id,
	}}
	return c
}

func sold(id string, buyer commerce.Buyer) *store.Checkout {
	c := attempted(id, buyer, store.Settled)
	c.Order = &store.Order{ID: "ord_" + id, Label: "no_" + id}
	c.Attempts[0].PaymentID, c.Attempts[0].Payments = "E"+id, []store.Payment{{ID: "E" + id, Amount: 1999, PaidAt: epoch}}
	return c
}

func (r rig) add(c *store.Checkout, commit store.Commit) {
	r.t.Helper()
	check(r.t, r.Store.Commit(r.t.Context(), c, commit))
}

func (r rig) get(id string) *store.Checkout {
	r.t.Helper()
	c, err := r.Store.Checkout(r.t.Context(), id)
	check(r.t, err)
	return c
}

// everything is each row of each table or, of SQLite, each byte of its files.
func (r rig) everything() string {
	r.t.Helper()
	var all strings.Builder
	if !testdb.OnPostgres() {
		files, _ := filepath.Glob(r.database + "*")
		for _, file := range files {
			content, err := os.ReadFile(file)
			check(r.t, err)
			all.Write(content)
		}
		return all.String()
	}
	server, err := sql.Open("pgx", r.database)
	check(r.t, err)
	defer server.Close()
	var dump string
	check(r.t, server.QueryRowContext(r.t.Context(), `SELECT schema_to_xml(current_schema(), false, false, '')::text`).Scan(&dump))
	return dump
}

func answered(operation, key, format string, args ...any) *store.Claim {
	return &store.Claim{Owner: "agent", Operation: operation, Keys: []string{key}, Reply: &store.Reply{Status: 200, Body: fmt.Appendf(nil, format, args...)}}
}
