package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
)

// group commits together the writes that have queued up behind SQLite's one writer. They
// then share the pages that they touch and the wait for the disk, which are most of a
// commit's cost. No write waits for another to come, and none returns before it is durable.
type group struct {
	pool *sql.DB

	mu      sync.Mutex
	queued  []*groupedWrite
	leading bool
}

type groupedWrite struct {
	work func(*sql.Tx) error
	err  error
	// woken gets true if this write is to commit the next group, and false once it is over.
	woken chan bool
}

// mostInGroup bounds how long the job queue waits for the connection.
const mostInGroup = 64

// write is a transaction as far as its caller can tell. One of the callers does the work
// of all, and then hands that part on.
func (g *group) write(ctx context.Context, work func(*sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	own := &groupedWrite{work: work, woken: make(chan bool, 1)}
	g.mu.Lock()
	g.queued = append(g.queued, own)
	follows := g.leading
	g.leading = true
	g.mu.Unlock()
	if follows && !<-own.woken {
		return own.err
	}

	g.mu.Lock()
	writes := g.queued[:min(len(g.queued), mostInGroup)]
	g.queued = g.queued[len(writes):]
	g.mu.Unlock()
	g.commit(writes)
	g.mu.Lock()
	if g.leading = len(g.queued) > 0; g.leading {
		g.queued[0].woken <- true
	} else {
		g.queued = nil
	}
	g.mu.Unlock()
	for _, other := range writes[1:] {
		other.woken <- false
	}
	return own.err
}

func (g *group) commit(writes []*groupedWrite) {
	err := transact(context.Background(), g.pool, nil, func(tx *sql.Tx) error {
		if len(writes) == 1 {
			return writes[0].run(tx)
		}
		for _, w := range writes {
			if err := w.runApart(tx); err != nil {
				return err
			}
		}
		return nil
	})
	// Even a refusal goes with the group, since it may rest on what an earlier write did.
	for i := 0; i < len(writes) && err != nil; i++ {
		writes[i].err = err
	}
}

// runApart undoes a write that fails, and no other. Its error is the whole group's: after
// some failures, such as a full disk, SQLite has ended the transaction.
func (w *groupedWrite) runApart(tx *sql.Tx) error {
	if _, err := tx.Exec(`SAVEPOINT one_write`); err != nil {
		return err
	}
	if w.err = w.run(tx); w.err != nil {
		if _, err := tx.Exec(`ROLLBACK TO one_write`); err != nil {
			if isDiskFailure(w.err) {
				return errors.Join(w.err, err)
			}
			// Any other is quoted and not wrapped, or the others would take it for their own.
			return errors.Join(errors.New(w.err.Error()), err)
		}
	}
	_, err := tx.Exec(`RELEASE one_write`)
	return err
}

// run keeps a panic from leaving all other writers waiting for ever.
func (w *groupedWrite) run(tx *sql.Tx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a write panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return w.work(tx)
}
