package checkout

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// The kinds of case that need attention. The first four close by themselves
// when the failing call works again.
const (
	kindStalled          = "attempt_stalled"
	kindChargeUnreadable = "charge_unreadable"
	kindOrderUnreadable  = "order_unreadable"
	kindRefundStalled    = "refund_stalled"
	kindRefundFailed     = "refund_failed"
	kindChargeUnwatched  = "charge_unwatched"
	kindOrderLeft        = "order_not_canceled"
	kindTotalEdited      = "order_total_edited"
	kindPaidOrderUndone  = "paid_order_undone"
	kindOrderMissing     = "order_missing"
	kindOrderUnpaid      = "order_not_marked_paid"
	kindPaidElsewhere    = "order_already_paid"
	kindPaymentReturned  = "payment_returned"
	kindPaymentDisputed  = "payment_disputed"
	kindReturnReversed   = "return_reversed"
	kindRefundUnrecorded = "refund_not_recorded"
	kindRefundInShop     = "paid_in_shop_too_late"
)

// failuresBeforeAttention take about a quarter of an hour.
const failuresBeforeAttention = 10

// retryLater schedules another try after a failure. The operator hears of it at
// once if only they can mend it, and otherwise when it has gone on for long.
func (r *run) retryLater(schedule *store.Schedule, subject, kind string, err error) {
	failure := commerce.FailureOf(err)
	if errors.Is(err, errUnsure) {
		schedule.DueAt = r.Now().Add(failure.RetryAfter)
		return
	}
	longest := 5 * time.Minute
	if schedule.Failures > 50 {
		longest = time.Hour
	}
	wait := r.pause(time.Second<<min(schedule.Failures, 20), time.Second, longest)
	schedule.DueAt = r.Now().Add(max(wait, min(failure.RetryAfter, time.Hour)))
	schedule.Failures++
	if schedule.Flagged || failure.Kind == commerce.Misconfigured || schedule.Failures >= failuresBeforeAttention {
		// The operator acts on the detail, so it is always the latest failure.
		r.pending.Attention = append(r.pending.Attention, store.Attention{
			CheckoutID: r.c.ID, Subject: subject, Kind: kind, Detail: err.Error(), Known: schedule.Flagged,
		})
		schedule.Flagged = true
	}
}

// succeeded forgets a schedule's failures.
func (r *run) succeeded(schedule *store.Schedule, subject, kind string) {
	if schedule.Flagged {
		r.resolve(subject, kind)
	}
	schedule.Failures, schedule.Flagged = 0, false
}

// stop ends a schedule, and with it any case that its failures have raised.
func (r *run) stop(schedule *store.Schedule, subject, kind string) {
	r.succeeded(schedule, subject, kind)
	schedule.DueAt = time.Time{}
}

// pause holds a wanted pause between its bounds, and lengthens it by up to a
// quarter so that checkouts made together are not polled together.
func (e *Engine) pause(wanted, shortest, longest time.Duration) time.Duration {
	held := max(min(wanted, longest), shortest)
	if e.Jitter != nil {
		return held + e.Jitter(held/4)
	}
	return held + rand.N(held/4+1)
}

// nextDue is the earliest time at which anything is to be done, or zero.
func nextDue(c *store.Checkout) time.Time {
	due := c.HandOver.Poll.DueAt
	for _, a := range c.Attempts {
		due = calendar.Earliest(due, calendar.Earliest(a.Work.DueAt, calendar.Earliest(a.ChargePoll.DueAt, a.OrderPoll.DueAt)))
		for _, refund := range a.Refunds {
			due = calendar.Earliest(due, refund.Schedule.DueAt)
		}
	}
	return due
}
