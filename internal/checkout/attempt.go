package checkout

import (
	"errors"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// An attempt moves like this. Each arrow is one step, and a step that fails is
// tried again by a job.
//
//	Starting ──▶ Open ──▶ Paid ──▶ Settled
//	    │         │     ▲  │ the shop will not take it: refund
//	    │         ▼     │  ▼
//	    └─────▶ Voiding ┴▶ Releasing ──▶ Void
//
// While an attempt is unfinished, the checkout's quote stays as it is, and its
// terms describe the same order.

// unfinished returns the attempt that is neither settled nor void. Only the last
// one can be.
func unfinished(c *store.Checkout) *store.Attempt {
	if a := lastAttempt(c); a != nil && a.Phase != store.Settled && a.Phase != store.Void {
		return a
	}
	return nil
}

// lastAttempt is nil if there is none.
func lastAttempt(c *store.Checkout) *store.Attempt {
	if len(c.Attempts) == 0 {
		return nil
	}
	return c.Attempts[len(c.Attempts)-1]
}

// isCompleting reports whether the agent has done its part.
func isCompleting(a *store.Attempt) bool { return a.CompleteCalled && !awaitsCard(a) }

// isLive reports whether the attempt is still meant to be paid.
func isLive(a *store.Attempt) bool { return a.Phase == store.Starting || a.Phase == store.Open }

// drive takes steps until the attempt rests or a step fails.
func (r *run) drive(a *store.Attempt) error {
	for {
		var err error
		switch a.Phase {
		case store.Starting:
			err = r.start(a)
		case store.Paid:
			err = r.deliver(a)
		case store.Voiding:
			err = r.closeCharge(a)
		case store.Releasing:
			err = r.release(a)
		default:
			return nil
		}
		if err != nil {
			if !a.Work.DueAt.IsZero() {
				r.retryLater(&a.Work, a.Reference, kindStalled, err)
			}
			return err
		}
	}
}

// advance is drive for a request. Where the checkout's state is the answer and
// a retry by the agent would not help, a failed step is not the agent's error.
func (r *run) advance(a *store.Attempt) error {
	err := r.drive(a)
	if r.broken == nil && (a.Phase == store.Paid || a.Stuck) {
		return nil
	}
	return err
}

// enter moves the attempt to a phase, and schedules what that phase needs.
func (r *run) enter(a *store.Attempt, phase store.Phase) {
	if a.Phase != phase {
		r.note(store.Entry{Event: store.AttemptMoved, Status: string(phase), Subject: a.Reference})
	}
	now := r.Now()
	a.Phase, a.QuietSince = phase, now
	r.succeeded(&a.Work, a.Reference, kindStalled)
	a.Work.DueAt = now
	switch {
	case awaitsCard(a):
		a.Work.DueAt = calendar.Earliest(a.Deadline, now.Add(cardAwaited))
	case phase == store.Open:
		a.Work.DueAt = a.Deadline
	case phase == store.Settled, phase == store.Void:
		a.Work, a.Card.Challenge = store.Schedule{}, commerce.Challenge{}
	}
	if phase == store.Void && len(a.Payments) == 0 {
		r.pending.Unsold = append(r.pending.Unsold, a.Reference)
	}
	r.scheduleChargePoll(a)
	r.scheduleOrderPoll(a)
}

// end begins to void a live attempt, and tells the agent why if it did not ask.
func (r *run) end(a *store.Attempt, why ...commerce.Problem) {
	r.c.Notices = why
	r.enter(a, store.Voiding)
}

// start places the order, where it is placed first, and issues the charge.
func (r *run) start(a *store.Attempt) error {
	if !r.Now().Before(a.Deadline) {
		r.end(a, expired(a))
		return nil
	}
	if a.PlaceFirst && a.OrderState != store.Exists {
		if err := r.hold(a); err != nil || a.Phase != store.Starting {
			return err
		}
	}
	switch {
	case a.Amount == 0:
		r.enter(a, store.Paid)
	case isCard(a):
		r.enter(a, store.Open)
	default:
		return r.issuePix(a)
	}
	return nil
}

// hold places the unpaid order, and ends the attempt if that comes to nothing.
func (r *run) hold(a *store.Attempt) error {
	order, err := r.place(a)
	switch {
	case err == nil && order.Status.Undone():
		r.end(a, orderCanceled)
	case err == nil && order.Total != a.Amount:
		r.end(a, totalChanged(a.Amount, order.Total))
	case err == nil:
	case a.OrderState == store.Requested || r.broken != nil:
		return err
	case errors.Is(err, errNeverPlaced):
		r.end(a, orderNotPlaced)
	case failedAs(err, commerce.Refused):
		r.end(a, r.refusalOfOrder(err)...)
	default:
		// Nothing happened anywhere, so it does not count against any limit. No
		// job tries again: the agent may have been told no and have left.
		r.enter(a, store.Void)
		r.c.Attempts = slices.DeleteFunc(r.c.Attempts, func(other *store.Attempt) bool { return other == a })
		r.pending.Forget = append(r.pending.Forget, a.Reference)
		return err
	}
	return nil
}
