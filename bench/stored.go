package main

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"

	_ "modernc.org/sqlite" // the driver by which fill opens a database
)

func measureStored(l *lab) error {
	empty, err := l.gateway(l.newDatabase())
	if err != nil {
		return err
	}
	database := l.newDatabase()
	full, err := l.gateway(database)
	if err != nil {
		return err
	}
	if _, err := full.buyer.Write(l.ctx, http.MethodPost, "/checkout-sessions", twoLines.checkout()); err != nil {
		return err
	}
	full.halt()
	if err := l.fill(database); err != nil {
		return err
	}
	file, err := os.Stat(database)
	if err != nil {
		return err
	}
	if err := l.launch(full.server); err != nil {
		return err
	}
	fmt.Printf("%d checkouts, each with its stored reply, take %s.\n\n", l.stored, megabytes(uint64(file.Size())))
	if err := l.compare(l.create("Create, in a new database", empty, twoLines), l.create("Create, in the full one", full, twoLines)); err != nil {
		return err
	}
	anyCopy := l.get("Get, of any of the full one's", full)
	anyCopy.request = func() (*http.Request, error) {
		return full.buyer.Sign(l.ctx, http.MethodGet, full.shop.Endpoint+"/checkout-sessions/"+fmt.Sprintf(copyID, 2+rand.IntN(max(l.stored-1, 1))), nil)
	}
	return l.compare(l.get("Get, in a new database", empty), l.get("Get, of the full one's latest", full), anyCopy)
}

// copyID is as long as a real id and, like one, rises with time.
const copyID = "chk_%040d"

// fill copies the one checkout and its idempotency record under new names, which is much
// faster than asking for each.
func (l *lab) fill(database string) error {
	db, err := sql.Open("sqlite", database+"?_pragma=synchronous(OFF)&_pragma=journal_mode(OFF)&_pragma=cache_size(-1000000)")
	if err != nil {
		return err
	}
	defer db.Close()
	const random = "lower(hex(randomblob(16)))"
	for table, renamed := range map[string]map[string]string{
		"checkouts": {"id": "printf('" + copyID + "', number)", "link": random},
		"claims":    {"idempotency_key": "'key ' || " + random},
	} {
		var names string
		if err := db.QueryRowContext(l.ctx, `SELECT group_concat(name, ' ') FROM pragma_table_info($1)`, table).Scan(&names); err != nil {
			return err
		}
		columns := strings.Fields(names)
		for i, name := range columns {
			if value, found := renamed[name]; found {
				columns[i] = value
			}
		}
		if _, err := db.ExecContext(l.ctx, fmt.Sprintf(`
			WITH RECURSIVE copies(number) AS (SELECT 2 UNION ALL SELECT number + 1 FROM copies WHERE number < $1),
				original AS MATERIALIZED (SELECT * FROM %[1]s LIMIT 1)
			INSERT INTO %[1]s SELECT %[2]s FROM copies, original`, table, strings.Join(columns, ", ")), l.stored); err != nil {
			return err
		}
	}
	return nil
}
