package alert

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

const (
	// trustFor is how long it may take to learn of a case that another node has opened or closed.
	trustFor = time.Minute
	// restBetween bounds the writes for a party that fails and works by turns.
	restBetween = 2 * time.Second
	// forgetAfter lets any success close a case whose own operation is no longer called.
	forgetAfter = 24 * time.Hour
)

// Watch keeps a shop's case of one kind open while a party is misconfigured. The case closes
// when the operation that opened it works: others may need no credentials at all.
type Watch struct {
	Store  *store.Shop
	Kind   string
	Logger *slog.Logger
	// Go runs work apart from the call that caused it, under a context that ends with the database.
	Go func(func(context.Context))

	mu sync.Mutex
	// failing is the operation of the open case, if any, as it was read at readAt.
	failing string
	readAt  time.Time
	// news has each operation's latest outcome, and is nil while no work is running.
	news map[string]error
}

// Saw takes a call that worked, with nil, or that was misconfigured. It waits for nothing,
// and costs nothing while it tells nothing new.
func (w *Watch) Saw(operation string, failure error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.news == nil {
		if !w.isNews(operation, failure) {
			return
		}
		w.news = map[string]error{}
		w.Go(w.record)
	}
	w.news[operation] = failure
}

func (w *Watch) isNews(operation string, failure error) bool {
	if time.Since(w.readAt) > trustFor {
		return true
	}
	if failure != nil {
		return w.failing == ""
	}
	return w.failing == operation
}

// take returns the outcomes that matter. If there are none, the work is over.
func (w *Watch) take() map[string]error {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.news
	w.news = nil
	for operation, failure := range taken {
		if w.isNews(operation, failure) {
			w.news = map[string]error{}
			return taken
		}
	}
	return nil
}

func (w *Watch) record(ctx context.Context) {
	for outcomes := w.take(); outcomes != nil; outcomes = w.take() {
		// After an error the next such call is news again.
		if failing, err := w.store(ctx, outcomes); err == nil {
			w.mu.Lock()
			w.failing, w.readAt = failing, time.Now()
			w.mu.Unlock()
		} else if ctx.Err() == nil && !store.IsOutage(err) {
			w.Logger.Warn("could not keep a case up to date", "kind", w.Kind, "error", err)
		}
		select {
		case <-time.After(restBetween):
		case <-ctx.Done():
			return
		}
	}
}

// store returns the operation of the case that is open afterwards, if any.
func (w *Watch) store(ctx context.Context, outcomes map[string]error) (failing string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	open, err := w.Store.Misconfiguration(ctx, w.Kind)
	if err != nil {
		return "", err
	}
	failing = open.Operation
	failure, called := outcomes[failing]
	if failing != "" && failure == nil && (called || time.Since(open.FailedAt) > forgetAfter) {
		if err := w.Store.ResolveAll(ctx, w.Kind); err != nil {
			return "", err
		}
		w.Logger.Info("a case has closed", "kind", w.Kind)
		failing = ""
	}
	for operation, failure := range outcomes {
		if failure == nil || (failing != "" && failing != operation) {
			continue
		}
		a := store.Attention{Kind: w.Kind, Detail: brief(failure)}
		opened, err := w.Store.RaiseMisconfiguration(ctx, a, operation)
		if err != nil {
			return "", err
		}
		if failing = operation; opened {
			a.Log(w.Logger)
		}
	}
	return failing, nil
}
