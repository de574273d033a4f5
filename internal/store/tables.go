package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"
)

// table is one that the migrations make.
type table struct {
	name    string
	columns []string
	// isBoolean goes by column. SQLite keeps a boolean as a number.
	isBoolean []bool
	refersTo  []string
}

// ourTables lists them so that each comes after those it refers to. It asks a new
// database, since one in use may also have other programs' tables.
func ourTables(ctx context.Context) (_ []table, err error) {
	fresh, err := OpenMemory(ctx, time.Now)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, fresh.Close()) }()
	var tables []table
	err = fresh.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			var t table
			err := rows.Scan(&t.name)
			if err == nil {
				err = t.describe(ctx, tx)
			}
			tables = append(tables, t)
			return err
		}, `SELECT name FROM sqlite_schema WHERE type = 'table'
			AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'river_*' AND name <> 'goose_db_version' ORDER BY name`)
	})
	if err != nil {
		return nil, err
	}
	return parentsFirst(tables)
}

func (t *table) describe(ctx context.Context, tx *sql.Tx) error {
	err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			column    string
			isBoolean bool
		)
		err := rows.Scan(&column, &isBoolean)
		t.columns, t.isBoolean = append(t.columns, column), append(t.isBoolean, isBoolean)
		return err
	}, `SELECT name, type LIKE 'BOOL%' FROM pragma_table_info($1)`, t.name)
	if err != nil {
		return err
	}
	return eachRow(ctx, tx, func(rows *sql.Rows) error {
		var parent string
		err := rows.Scan(&parent)
		t.refersTo = append(t.refersTo, parent)
		return err
	}, `SELECT "table" FROM pragma_foreign_key_list($1) WHERE "table" <> $1`, t.name)
}

func parentsFirst(waiting []table) (ordered []table, _ error) {
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(child table) bool {
			return !slices.ContainsFunc(waiting, func(parent table) bool { return slices.Contains(child.refersTo, parent.name) })
		})
		if next < 0 {
			return nil, errors.New("the tables refer to each other in a circle")
		}
		ordered = append(ordered, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	return ordered, nil
}
