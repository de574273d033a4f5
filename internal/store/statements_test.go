package store

import (
	"database/sql"
	"slices"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

func TestAKeptStatementServesAgainInsideItselfAndAfterAFailure(t *testing.T) {
	testdb.OnlySQLite(t)
	db, err := OpenMemory(t.Context(), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const (
		insert = `INSERT INTO numbers VALUES ($1)`
		upTo   = `SELECT n FROM numbers WHERE n <= $1 ORDER BY n`
	)
	var got []int
	err = db.write(t.Context(), func(tx *sql.Tx) error {
		if _, err := tx.Exec(`CREATE TABLE numbers (n INTEGER PRIMARY KEY)`); err != nil {
			return err
		}
		for i, n := range []int{1, 2, 2, 3} {
			if _, err := tx.Exec(insert, n); (err != nil) != (i == 2) {
				t.Errorf("insert %d gave %v", i, err)
			}
		}
		var list func(limit int) error
		list = func(limit int) error {
			return eachRow(t.Context(), tx, func(rows *sql.Rows) error {
				var n int
				if err := rows.Scan(&n); err != nil {
					return err
				}
				got = append(got, n)
				return list(n - 1)
			}, upTo, limit)
		}
		return list(3)
	})
	if want := []int{1, 2, 1, 3, 1, 2, 1}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
