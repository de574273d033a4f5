package release

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
)

// Row has a text for each column that is not NULL.
type Row map[string]string

// Rows runs a query.
func Rows(t testing.TB, db *sql.DB, query string) (all []Row) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	check(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	check(t, err)
	for rows.Next() {
		row, values := Row{}, make([]any, len(columns))
		for i := range values {
			values[i] = new(sql.NullString)
		}
		check(t, rows.Scan(values...))
		for i, column := range columns {
			if value := values[i].(*sql.NullString); value.Valid {
				row[column] = value.String
			}
		}
		all = append(all, row)
	}
	check(t, rows.Err())
	return all
}

// Tables reads all of the gateway's own, by name.
func (e Engine) Tables(t testing.TB, db *sql.DB) map[string][]Row {
	t.Helper()
	names := `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'`
	if e == Postgres {
		names = `SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public'`
	}
	tables := map[string][]Row{}
	for _, table := range Rows(t, db, names) {
		if name := table["name"]; !strings.HasPrefix(name, "river_") && name != "goose_db_version" {
			tables[name] = Rows(t, db, `SELECT * FROM `+name)
		}
	}
	return tables
}

// DumpSQLite writes a database as SQL.
func DumpSQLite(t testing.TB, db *sql.DB) string {
	t.Helper()
	var dump strings.Builder
	for _, made := range Rows(t, db, `SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*' ORDER BY type <> 'table', rowid`) {
		if fmt.Fprintf(&dump, "%s;\n", made["sql"]); made["type"] != "table" {
			continue
		}
		values := Rows(t, db, `SELECT group_concat('quote("' || name || '")', ' || '', '' || ') AS list FROM pragma_table_info('`+made["name"]+`')`)[0]["list"]
		for _, row := range Rows(t, db, `SELECT `+values+` AS list FROM `+made["name"]) {
			fmt.Fprintf(&dump, "INSERT INTO %s VALUES (%s);\n", made["name"], row["list"])
		}
	}
	return dump.String()
}
