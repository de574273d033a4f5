package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// The kinds of case that are the whole shop's. A shop has at most one of each.
const (
	KindShopMisconfigured = "shop_misconfigured"
	KindPSPMisconfigured  = "psp_misconfigured"
	KindCertificateEnding = "certificate_expiring"
)

// AlertKinds are the kinds of case of which the merchant is told.
func AlertKinds() []string { return slices.Clone(alertKinds) }

var alertKinds = []string{
	KindShopMisconfigured, KindPSPMisconfigured, KindCertificateEnding,
	"attempt_stalled", "charge_unreadable", "charge_unwatched", "refund_stalled", "refund_failed", "refund_not_recorded",
	"paid_order_undone", "paid_in_shop_too_late", "payment_returned", "payment_disputed", "return_reversed",
	"order_not_canceled", "order_total_edited", "order_missing", "order_not_marked_paid", "order_already_paid",
}

// alertSpacing is the least time between two alerts of a case that closes and opens again.
const alertSpacing = time.Hour

// AlertJob tells the merchant of a case. It counts only while Ticket is when the case's
// last alert was first due, and that alert has had exactly Tries.
type AlertJob struct {
	ShopID     string `json:"shop"`
	CheckoutID string `json:"checkout"`
	Subject    string `json:"subject"`
	CaseKind   string `json:"case"`
	Ticket     int64  `json:"ticket"`
	Tries      int    `json:"tries"`
}

// Kind implements river.JobArgs.
func (AlertJob) Kind() string { return "alert" }

func (j AlertJob) shop() string { return j.ShopID }

// Channel is a way to reach the merchant, or a set of them. The bits are stored.
type Channel int

// The channels.
const (
	ByEvent Channel = 1 << iota
	ByWebhook
	ByNote
)

// Alert is an open case on its way to the merchant.
type Alert struct {
	Attention
	RaisedAt time.Time
	// Done are the channels that need no further try.
	Done Channel
}

// queueAlert is given when the case's last alert was due, and how far that came.
func (s *Shop) queueAlert(ctx context.Context, tx *sql.Tx, a Attention, last time.Time, done Channel) error {
	now := s.db.now()
	if waiting := last.After(now); waiting || !slices.Contains(alertKinds, a.Kind) {
		return nil
	}
	ticket, at := toMillis(now), time.Time{}
	if earliest := last.Add(alertSpacing); done != 0 && earliest.After(now) {
		ticket, at = toMillis(earliest), earliest
	}
	if _, err := tx.ExecContext(ctx, `UPDATE attention SET alert_at = $5, alert_tries = 0, alert_done = 0 WHERE `+theCase,
		s.id, a.CheckoutID, a.Subject, a.Kind, ticket); err != nil {
		return err
	}
	return s.db.enqueue(ctx, tx, AlertJob{s.id, a.CheckoutID, a.Subject, a.Kind, int64(ticket), 0}, at)
}

const theAlert = theCase + ` AND alert_at = $5 AND alert_tries = $6`

func (s *Shop) alertKey(job AlertJob, more ...any) []any {
	return append([]any{s.id, job.CheckoutID, job.Subject, job.CaseKind, job.Ticket, job.Tries}, more...)
}

// Alert reads a job's alert. It is ErrNotFound if the job no longer counts, or the case has closed.
func (s *Shop) Alert(ctx context.Context, job AlertJob) (Alert, error) {
	var (
		alert    = Alert{Attention: Attention{CheckoutID: job.CheckoutID, Subject: job.Subject, Kind: job.CaseKind}}
		raisedAt millis
		found    bool
	)
	err := s.db.write(ctx, func(tx *sql.Tx) error {
		// A node whose clock is behind must not take an alert that is dropped to be waiting.
		if _, err := tx.ExecContext(ctx, `UPDATE attention SET alert_at = 0 WHERE `+theAlert+` AND resolved_at IS NOT NULL AND alert_done = 0`,
			s.alertKey(job)...); err != nil {
			return err
		}
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			found = true
			return rows.Scan(&alert.Detail, &raisedAt, &alert.Done)
		}, `SELECT detail, raised_at, alert_done FROM attention WHERE `+theAlert+` AND resolved_at IS NULL`, s.alertKey(job)...)
	})
	if alert.RaisedAt = raisedAt.time(); err == nil && !found {
		err = ErrNotFound
	}
	return alert, err
}

// AlertDone records that an alert needs no further try on a channel.
func (s *Shop) AlertDone(ctx context.Context, job AlertJob, channel Channel) error {
	_, err := s.db.writer.ExecContext(ctx, `UPDATE attention SET alert_done = alert_done | $7 WHERE `+theAlert, s.alertKey(job, int(channel))...)
	return err
}

// RetryAlert queues the next try, unless it has been.
func (s *Shop) RetryAlert(ctx context.Context, job AlertJob, at time.Time) error {
	return s.db.write(ctx, func(tx *sql.Tx) error {
		first, err := changed(tx.ExecContext(ctx, `UPDATE attention SET alert_tries = alert_tries + 1 WHERE `+theAlert, s.alertKey(job)...))
		if err != nil || !first {
			return err
		}
		job.Tries++
		return s.db.enqueue(ctx, tx, job, at)
	})
}
