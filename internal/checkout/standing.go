package checkout

import (
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// These tell how a stored checkout stands to whoever has no engine, as of a removed tenant.

// StatusOf is the status that the agent would be told.
func StatusOf(c *store.Checkout, now time.Time) commerce.Status {
	view, _ := (&Engine{Now: func() time.Time { return now }}).view(c) // only a Pix's image can fail
	return view.Status
}

// Business says what of a sale or of its money has yet to end, or is empty. until is zero
// if nobody can tell when it will.
func Business(c *store.Checkout, now time.Time) (what string, until time.Time) {
	if a := unfinished(c); a != nil {
		if isLive(a) && !a.Stuck {
			until = a.Deadline
		}
		return phaseWork[a.Phase], until
	}
	if isHandedOver(c) && c.Order == nil && !isOver(c, now) {
		return "the buyer has gone to the shop's own checkout", c.ExpiresAt
	}
	for _, a := range c.Attempts {
		for _, refund := range a.Refunds {
			if refund.Status == store.RefundPending || refund.Unrecorded > 0 {
				return "a refund of " + refund.Amount.String() + " has yet to end", time.Time{}
			}
		}
	}
	return "", time.Time{}
}

// IsUndecided reports whether only an operator can tell if an attempt's order was placed.
func IsUndecided(a *store.Attempt) bool {
	return a != nil && a.Stuck && a.OrderState == store.Requested
}

// ScheduleOf returns the schedule whose failures raise a case, or nil if the case is of
// another sort.
func ScheduleOf(c *store.Checkout, subject, kind string) *store.Schedule {
	for _, a := range c.Attempts {
		if a.Reference == subject {
			return map[string]*store.Schedule{kindStalled: &a.Work, kindChargeUnreadable: &a.ChargePoll, kindOrderUnreadable: &a.OrderPoll}[kind]
		}
		for _, refund := range a.Refunds {
			if refund.ID == subject && kind == kindRefundStalled {
				return &refund.Schedule
			}
		}
	}
	return nil
}
