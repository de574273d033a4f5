package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// moveBatch is how many rows are in memory at once, and how often there is progress to tell.
const moveBatch = 1000

const pendingJobs = `river_job WHERE finalized_at IS NULL`

func quoted(names ...string) string {
	return strings.Join(each(names, func(name string) string { return pgx.Identifier{name}.Sanitize() }), ", ")
}

func (m *move) copyAll(ctx context.Context, tables []table, progress func(MovedTable)) (copied []MovedTable, _ error) {
	for _, t := range tables {
		done, err := copyRows(ctx, m, t.name, quoted(t.columns...), quoted(t.name), t.scan, m.insertInto(t), progress)
		if err == nil {
			// The first requests must not be planned for an empty table.
			_, err = m.tx.ExecContext(ctx, `ANALYZE `+quoted(t.name))
		}
		if err != nil {
			return nil, fmt.Errorf("copying %s: %w", t.name, err)
		}
		copied = append(copied, done)
	}
	jobs, err := copyRows(ctx, m, "jobs", `kind, queue, json(args), scheduled_at`, pendingJobs, scanJob, m.insertJobs, progress)
	if err != nil {
		return nil, fmt.Errorf("copying the jobs: %w", err)
	}
	return append(copied, jobs), nil
}

// copyRows streams what a FROM clause names, and then counts it on both sides.
func copyRows[Row any](ctx context.Context, m *move, name, columns, from string,
	scan func(*sql.Rows) (Row, error), insert func(context.Context, []Row) error, progress func(MovedTable),
) (MovedTable, error) {
	state := MovedTable{Name: name}
	var batch []Row
	flush := func() error {
		if len(batch) > 0 {
			if err := insert(ctx, batch); err != nil {
				return err
			}
		}
		state.Copied, batch = state.Copied+int64(len(batch)), batch[:0]
		progress(state)
		return nil
	}
	err := m.source.read(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM `+from).Scan(&state.Rows); err != nil {
			return err
		}
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			if len(batch) == moveBatch {
				if err := flush(); err != nil {
					return err
				}
			}
			row, err := scan(rows)
			batch = append(batch, row)
			return err
		}, `SELECT `+columns+` FROM `+from)
	})
	if err == nil {
		err = flush()
	}
	var arrived int64
	if err == nil {
		err = m.tx.QueryRowContext(ctx, `SELECT COUNT(*) FROM `+from).Scan(&arrived)
	}
	if err == nil && arrived != state.Rows {
		err = fmt.Errorf("the file has %d rows and PostgreSQL has %d", state.Rows, arrived)
	}
	return state, err
}

func (t table) scan(rows *sql.Rows) ([]any, error) {
	values, into := make([]any, len(t.columns)), make([]any, len(t.columns))
	for i := range values {
		into[i] = &values[i]
	}
	err := rows.Scan(into...)
	for i, value := range values {
		if text, isText := value.(string); isText {
			values[i] = postgresText(text)
		} else if t.isBoolean[i] && value != nil {
			values[i] = value != int64(0)
		}
	}
	return values, err
}

func (m *move) insertInto(t table) func(context.Context, [][]any) error {
	return func(ctx context.Context, rows [][]any) error {
		return m.conn.Raw(func(conn any) error {
			_, err := conn.(postgresConn).Conn.Conn().CopyFrom(ctx, pgx.Identifier{t.name}, t.columns, pgx.CopyFromRows(rows))
			return err
		})
	}
}

// storedJob is a job of any kind. Jobs are queued anew, since River's table is not the
// same in the two databases.
type storedJob struct {
	kind string
	args []byte
}

func (j storedJob) Kind() string                 { return j.kind }
func (j storedJob) MarshalJSON() ([]byte, error) { return j.args, nil }

func scanJob(rows *sql.Rows) (river.InsertManyParams, error) {
	var (
		job   storedJob
		queue string
		at    time.Time
	)
	err := rows.Scan(&job.kind, &queue, &job.args, &at)
	return river.InsertManyParams{Args: job, InsertOpts: &river.InsertOpts{Queue: queue, ScheduledAt: at}}, err
}

func (m *move) insertJobs(ctx context.Context, jobs []river.InsertManyParams) error {
	_, err := m.target.jobs.InsertManyTx(ctx, m.tx, jobs)
	return err
}
