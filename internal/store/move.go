package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"
)

// ErrMoveUncertain is returned when the connection broke during a move's commit.
var ErrMoveUncertain = errors.New("PostgreSQL did not confirm the commit")

// Moved is what a move has copied.
type Moved struct {
	From   string       `json:"from"`
	To     string       `json:"to"`
	Tables []MovedTable `json:"tables"`
	// Note is the file that keeps From out of use.
	Note string `json:"note"`
}

// MovedTable is how far a table has come. That of the job queue is called "jobs".
type MovedTable struct {
	Name   string `json:"name"`
	Copied int64  `json:"-"`
	Rows   int64  `json:"rows"`
}

// Move copies a SQLite file that is not in use to a PostgreSQL database with no data, in
// one transaction, and puts the file out of use. After any error but ErrMoveUncertain,
// the target has no data and the file can be used.
func Move(ctx context.Context, file, url string, progress func(MovedTable)) (moved Moved, err error) {
	if file, err = existingFile(ctx, file); err != nil {
		return moved, err
	}
	tables, err := ourTables(ctx)
	if err != nil {
		return moved, err
	}
	quiet := slog.New(slog.DiscardHandler)
	target, err := Connect(ctx, url, time.Now, quiet)
	if err != nil {
		return moved, err
	}
	defer target.Close()
	m, err := beginMove(unhurried(ctx), target, tables)
	if err != nil {
		return moved, fmt.Errorf("%s: %w", Describe(url), err)
	}
	defer m.end()
	// Opening it takes its lock, brings it to the target's schema and frees what a
	// crash has left in hand.
	if m.source, err = Connect(ctx, file, time.Now, quiet); err != nil {
		return moved, err
	}
	defer m.source.Close()
	moved = Moved{From: file, To: Describe(url), Note: movedNote(file)}
	if moved.Tables, err = m.copyAll(unhurried(ctx), tables, progress); err != nil {
		return moved, fmt.Errorf("nothing was moved: %w", err)
	}
	return moved, m.commit(ctx, moved)
}

// move is the transaction in the target. COPY needs its connection.
type move struct {
	source, target *DB
	conn           *sql.Conn
	tx             *sql.Tx
}

func beginMove(ctx context.Context, target *DB, tables []table) (_ *move, err error) {
	m := &move{target: target}
	if m.conn, err = target.writer.Conn(ctx); err != nil {
		return nil, err
	}
	// An interrupt must not cut the commit short, which would leave its outcome open.
	if m.tx, err = m.conn.BeginTx(context.WithoutCancel(ctx), nil); err != nil {
		return nil, errors.Join(err, m.conn.Close())
	}
	if err := m.reserve(ctx, tables); err != nil {
		m.end()
		return nil, err
	}
	return m, nil
}

func (m *move) end() {
	_ = m.tx.Rollback() // after the commit there is nothing to undo
	_ = m.conn.Close()
}

// reserve keeps other writers out of the target, and makes sure that none has been there.
func (m *move) reserve(ctx context.Context, tables []table) error {
	if _, err := m.tx.ExecContext(ctx, `SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = '1h'`); err != nil {
		return err
	}
	names := []string{"river_job"}
	for _, t := range tables {
		names = append(names, t.name)
	}
	// The first look spares a database that is in use the locks.
	if err := m.refuseData(ctx, names); err != nil {
		return err
	}
	if _, err := m.tx.ExecContext(ctx, `LOCK TABLE `+quoted(names...)+` IN EXCLUSIVE MODE`); err != nil {
		return err
	}
	return m.refuseData(ctx, names)
}

func (m *move) refuseData(ctx context.Context, tables []string) error {
	for _, name := range tables {
		var used bool
		if err := m.tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM `+quoted(name)+`)`).Scan(&used); err != nil {
			return err
		}
		if used {
			return Refusal(fmt.Sprintf("it already holds data, in the table %s, from a move or from a Caddy that has run on it; move to a new database", name))
		}
	}
	return nil
}

// commit writes the note first, so that no crash leaves two databases that can be started.
func (m *move) commit(ctx context.Context, moved Moved) error {
	if err := errors.Join(writeMovedNote(moved.From, moved.To), ctx.Err()); err != nil {
		_ = os.Remove(moved.Note) // it may not have been made
		return fmt.Errorf("nothing was moved: %w", err)
	}
	if err := m.tx.Commit(); err != nil {
		return fmt.Errorf("%w (%w). Run the command again: if it says that %s holds data, the move is done; if not, delete %s and run it once more",
			ErrMoveUncertain, err, moved.To, moved.Note)
	}
	return nil
}
