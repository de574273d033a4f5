package checkout

import (
	"context"
	"errors"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// leaseMargin is how much a lease outlasts the deadline of a call made under it.
const leaseMargin = 10 * time.Second

// run is one request's or one job's turn at a checkout, under its lease.
type run struct {
	*Engine
	// ctx bounds calls to the shop and the PSP. It never bounds a write: what
	// has been learnt must be stored.
	ctx        context.Context
	c          *store.Checkout
	leaseUntil time.Time
	// These are the request's, and zero in a job.
	caller  Caller
	claim   *store.Claim
	mandate *Mandate
	witness Witness
	// pending and notes go into the next commit.
	pending store.Commit
	notes   []store.Entry
	// remarks are problems that belong to this request's reply alone.
	remarks []commerce.Problem
	// earlierNotices are those that the checkout had when this request came.
	earlierNotices []commerce.Problem
	// broken is the first failed commit. What is in memory may then be ahead of
	// the database, so the run makes no further call and no further commit.
	broken error
}

func (e *Engine) leaseLength() time.Duration {
	return 2*max(e.Config.Timeouts.Shop, e.Config.Timeouts.PSP).Std() + leaseMargin
}

// lease waits, for as long as the engine's patience, to become the writer.
func (e *Engine) lease(ctx context.Context, id string) (*run, error) {
	giveUp := time.After(e.Patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		until := e.Now().Add(e.leaseLength())
		c, err := e.Store.Lease(context.WithoutCancel(ctx), id, until)
		if err == nil {
			return &run{Engine: e, ctx: ctx, c: c, leaseUntil: until}, nil
		}
		if !errors.Is(err, store.ErrLeased) {
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-giveUp:
			return nil, ErrBusy
		case <-ctx.Done():
			return nil, ErrBusy
		}
	}
}

// save stores the checkout and keeps the lease. It comes before every call with
// an effect, and queues a job to take over should the process die in that call.
func (r *run) save() error {
	now := r.Now()
	commit := r.pending
	commit.LeaseUntil = now.Add(r.leaseLength())
	commit.Claim = r.claim
	// The job is not wanted while this run is alive, which it mostly stays.
	if commit.DueAt = nextDue(r.c); !commit.DueAt.IsZero() {
		commit.DueAt = latest(commit.DueAt, now.Add(2*time.Second))
	}
	return r.commit(commit)
}

// finish stores the checkout, with the claim if there is one, and gives up the
// lease.
func (r *run) finish(claim *store.Claim) error {
	commit := r.pending
	commit.DueAt = nextDue(r.c)
	commit.Claim = claim
	err := r.commit(commit)
	if err != nil {
		r.abandon()
	}
	return err
}

// abandon gives up the lease and stores nothing. If even that fails, the lease
// runs out by itself.
func (r *run) abandon() {
	if err := r.Store.Release(context.WithoutCancel(r.ctx), r.c); err != nil {
		r.Logger.WarnContext(r.ctx, "could not release a checkout", "checkout", r.c.ID, "error", err)
	}
}

func (r *run) commit(commit store.Commit) error {
	if r.broken != nil {
		return r.broken
	}
	err := r.commitNotes(func() error { return r.Store.Commit(context.WithoutCancel(r.ctx), r.c, commit) })
	if err != nil {
		if !errors.Is(err, store.ErrOverBudget) {
			r.broken = err
		}
		return err
	}
	for _, attention := range commit.Attention {
		if !attention.Resolved && !attention.Known {
			attention.LogContext(r.ctx, r.Logger)
		}
	}
	r.pending, r.leaseUntil = store.Commit{}, commit.LeaseUntil
	return nil
}

// call makes one call, inside the lease and within the party's timeout. A
// failure of the call itself is a *CallError.
func (r *run) call(party Party, operation string, do func(context.Context) error) error {
	timeout := r.Config.Timeouts.Shop.Std()
	if party == ThePSP {
		timeout = r.Config.Timeouts.PSP.Std()
	}
	// A checkout that is being created has no lease: nobody else knows of it.
	if !r.leaseUntil.IsZero() && r.leaseUntil.Sub(r.Now()) < timeout+leaseMargin {
		if err := r.save(); err != nil {
			return err
		}
	}
	if r.broken != nil {
		return r.broken
	}
	ctx, cancel := context.WithTimeout(r.ctx, timeout)
	defer cancel()
	began := r.Now()
	err := do(ctx)
	if r.broken != nil {
		return r.broken
	}
	var failure *CallError
	if err != nil {
		failure = &CallError{Party: party, Operation: operation, Failure: commerce.FailureOf(err)}
	}
	if r.Observer != nil {
		r.Observer.Called(party, operation, r.Now().Sub(began), failure)
	}
	if failure == nil {
		return nil
	}
	r.logFailure(failure)
	r.noteFailure(failure)
	return failure
}

func (r *run) logFailure(failure *CallError) {
	log := r.Logger.WarnContext
	switch failure.Kind {
	case commerce.Misconfigured:
		log = r.Logger.ErrorContext
	case commerce.Refused:
		log = r.Logger.InfoContext
	}
	log(r.ctx, "call failed", "checkout", r.c.ID, "error", failure.Error())
}

// raise asks for the operator's attention, with the next commit.
func (r *run) raise(subject, kind, detail string) {
	r.pending.Attention = append(r.pending.Attention, store.Attention{CheckoutID: r.c.ID, Subject: subject, Kind: kind, Detail: detail})
}

func (r *run) resolve(subject, kind string) {
	r.pending.Attention = append(r.pending.Attention, store.Attention{CheckoutID: r.c.ID, Subject: subject, Kind: kind, Resolved: true})
}

func (r *run) remark(problems ...commerce.Problem) {
	r.remarks = append(r.remarks, problems...)
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
