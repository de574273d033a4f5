package checkout

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Reconcile does whatever is due on a checkout and schedules the rest. A failed
// call is no error here, since it is scheduled again like anything else.
func (e *Engine) Reconcile(ctx context.Context, job store.ReconcileJob) error {
	r, err := e.lease(ctx, job.CheckoutID)
	if errors.Is(err, store.ErrNotFound) {
		return nil // a job whose place was taken has outlived its checkout
	}
	if err != nil {
		return err
	}
	if r.c.JobAt.UnixMilli() != job.Ticket {
		r.abandon() // an earlier job has taken this one's place
		return nil
	}
	r.doWhatIsDue()
	// Until here the ticket stood, so that this job is run again after a crash.
	r.c.JobAt = time.Time{}
	return r.finish(nil)
}

// Wake reads a charge or an order now, because somebody says that it changed.
func (e *Engine) Wake(ctx context.Context, job store.WakeJob) error {
	r, err := e.lease(ctx, job.CheckoutID)
	if err != nil {
		return err
	}
	if err := e.Store.Awake(ctx, job); err != nil {
		r.abandon()
		return err
	}
	now := e.Now()
	for _, a := range r.c.Attempts {
		switch {
		case a.Reference != job.Reference:
		case job.Subject == store.SubjectOrder && (!inShop(a) || a.Phase == store.Settled):
			a.OrderPoll.DueAt = now
		case awaitsCard(a):
		case a.ChargeState != store.Absent:
			a.ChargePoll.DueAt = now
			w, _ := e.wayOf(a)
			for _, refund := range a.Refunds {
				// A PSP that needs a pause would take an early repetition for a second refund.
				if refund.Status == store.RefundPending && w.RefundPause == 0 {
					refund.Schedule.DueAt = now
				}
			}
		}
	}
	r.doWhatIsDue()
	return r.finish(nil)
}

func (r *run) doWhatIsDue() {
	due := func(schedule store.Schedule) bool {
		return r.broken == nil && r.ctx.Err() == nil && !schedule.DueAt.IsZero() && !r.Now().Before(schedule.DueAt)
	}
	// Cloned because an attempt that had no effect removes itself.
	for _, a := range slices.Clone(r.c.Attempts) {
		if due(a.ChargePoll) {
			r.pollCharge(a)
		}
		if due(a.OrderPoll) {
			r.pollOrder(a)
		}
		if due(a.Work) {
			switch a.Phase {
			case store.Open:
				r.end(a, expired(a))
			case store.Settled:
				r.cancelTest(a)
			}
			_ = r.drive(a) // it has logged the failure and scheduled the next try
		}
		for _, refund := range a.Refunds {
			if due(refund.Schedule) {
				r.pursueRefund(a, refund)
			}
		}
	}
	// Last, so that what it finds is stored at once: during another call, the stored
	// checkout could be seen to expire.
	if due(r.c.HandOver.Poll) {
		r.pollHandOver()
	}
}
