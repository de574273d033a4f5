package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// ErrFenced is returned to a writer whose lease has passed to another.
var ErrFenced = errors.New("the lease on the checkout was lost")

// Commit is what is written together with a checkout, or not at all.
type Commit struct {
	// LeaseUntil keeps the lease until then. Zero gives it up.
	LeaseUntil time.Time
	// DueAt is when the checkout next needs work, or zero. A job is queued
	// unless one will run by then.
	DueAt time.Time
	// Claim is the idempotency claim of the request, if it has one.
	Claim *Claim
	// Conversation, unless it is zero, is about this checkout from now on.
	Conversation Conversation
	// Admit, if set, is asked whether the last attempt may start. If it says no,
	// the error is ErrOverBudget.
	Admit func(Usage) bool
	// Forget names attempts that had no effect anywhere.
	Forget []string
	// Evidence is kept, and that of the attempts in Unsold deleted.
	Evidence   []Evidence
	Unsold     []string
	Deliveries []Delivery
	Attention  []Attention
}

// Commit stores a new checkout, or a leased one. After an error nothing was
// written or, if the connection broke during the commit, perhaps all of it.
//
// Some things are fixed by their first commit: a checkout's owner, link and
// CreatedAt; an attempt's number, amount, account, StartedAt, open mandate and what the budgets count; a
// payment; and all of a refund but its status and its document.
func (s *Shop) Commit(ctx context.Context, c *Checkout, commit Commit) error {
	jobAt := toMillis(c.JobAt)
	dueAt := toMillis(commit.DueAt)
	needsJob := dueAt != 0 && (jobAt == 0 || dueAt < jobAt)
	if needsJob {
		jobAt = dueAt
	}
	// This is done while others may be writing.
	document, err := encode(c.document())
	if err != nil {
		return err
	}
	err = s.db.write(ctx, func(tx *sql.Tx) error {
		if err := s.holdTenant(ctx, tx, c, commit.Admit != nil); err != nil {
			return err
		}
		if err := s.writeCheckout(ctx, tx, c, document, jobAt, toMillis(commit.LeaseUntil)); err != nil {
			return err
		}
		if err := s.writeBeside(ctx, tx, c, commit); err != nil || !needsJob {
			return err
		}
		return s.db.enqueue(ctx, tx, ReconcileJob{ShopID: s.id, CheckoutID: c.ID, Ticket: int64(jobAt)}, jobAt.time())
	})
	if err != nil {
		return err
	}
	c.revision++
	c.JobAt = jobAt.time()
	for _, attempt := range c.Attempts {
		for i := range attempt.Payments {
			attempt.Payments[i].stored = true
		}
	}
	return nil
}

func (s *Shop) writeCheckout(ctx context.Context, tx *sql.Tx, c *Checkout, document string, jobAt, leaseUntil millis) error {
	var orderID *string
	if c.Order != nil {
		orderID = &c.Order.ID
	}
	hasSignals := flag(len(c.Terms.Extras.Signals) > 0)
	if c.revision == 0 {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO checkouts (shop_id, id, owner, order_id, revision, lease_until, job_at, created_at, expires_at, document, link, has_signals, purge_at)
			VALUES ($1, $2, $3, $4, 1, $5, $6, $7, $8, $9, NULLIF($10, ''), $11, $12)`,
			s.id, c.ID, c.Owner, orderID, leaseUntil, jobAt, toMillis(c.CreatedAt), toMillis(c.ExpiresAt), document, c.Link, hasSignals, c.purgeAt())
		return err
	}
	written, err := changed(tx.ExecContext(ctx, `
		UPDATE checkouts SET revision = revision + 1, lease_until = $4, job_at = $5, order_id = $6, expires_at = $7, document = $8, has_signals = $9, purge_at = $10
		WHERE shop_id = $1 AND id = $2 AND revision = $3`,
		s.id, c.ID, c.revision, leaseUntil, jobAt, orderID, toMillis(c.ExpiresAt), document, hasSignals, c.purgeAt()))
	if err == nil && !written {
		return ErrFenced
	}
	return err
}

func (s *Shop) writeBeside(ctx context.Context, tx *sql.Tx, c *Checkout, commit Commit) error {
	if commit.Claim != nil {
		if err := s.writeClaim(ctx, tx, commit.Claim); err != nil {
			return err
		}
	}
	if commit.Conversation.ID != "" {
		if err := s.writeConversation(ctx, tx, commit.Conversation, c.ID); err != nil {
			return err
		}
	}
	for _, reference := range commit.Forget {
		if _, err := tx.ExecContext(ctx, `DELETE FROM attempts WHERE shop_id = $1 AND reference = $2`, s.id, reference); err != nil {
			return err
		}
	}
	for i, attempt := range c.Attempts {
		if commit.Admit != nil && i == len(c.Attempts)-1 {
			if err := s.admit(ctx, tx, attempt, commit.Admit); err != nil {
				return err
			}
		}
		if err := s.writeAttempt(ctx, tx, c.ID, attempt); err != nil {
			return err
		}
	}
	if err := s.writeEvidence(ctx, tx, commit); err != nil {
		return err
	}
	for _, delivery := range commit.Deliveries {
		if err := s.addDelivery(ctx, tx, delivery); err != nil {
			return err
		}
	}
	return s.writeAttention(ctx, tx, commit.Attention...)
}

func (s *Shop) writeAttempt(ctx context.Context, tx *sql.Tx, checkoutID string, a *Attempt) error {
	document, err := encode(a.document())
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `
		INSERT INTO attempts (shop_id, reference, checkout_id, number, phase, amount, units, approved, buyer_key,
			psp_account, charge_id, shop_order_id, started_at, document, mandate)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
		ON CONFLICT (shop_id, reference) DO UPDATE SET phase = excluded.phase, charge_id = excluded.charge_id,
			shop_order_id = excluded.shop_order_id, document = excluded.document`,
		s.id, a.Reference, checkoutID, a.Number, a.Phase, a.Amount, a.Units, flag(a.Approved), a.BuyerKey,
		a.Account, a.ChargeID, a.ShopOrderID, toMillis(a.StartedAt), document, a.OpenMandate); err != nil {
		return err
	}
	for _, p := range a.Payments {
		if p.stored {
			continue
		}
		// The primary key keeps one payment from paying for two attempts.
		if _, err := tx.ExecContext(ctx, `
			INSERT INTO payments (shop_id, psp_account, id, reference, amount, paid_at) VALUES ($1, $2, $3, $4, $5, $6)`,
			s.id, a.Account, p.ID, a.Reference, p.Amount, toMillis(p.PaidAt)); err != nil {
			return err
		}
	}
	for _, r := range a.Refunds {
		if err := s.writeRefund(ctx, tx, a.Reference, r); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shop) writeRefund(ctx context.Context, tx *sql.Tx, reference string, r *Refund) error {
	document, err := encode(refundDoc{versioned{documentVersion}, r.Schedule.document(), r.Unrecorded, r.Note, r.Replaced})
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO refunds (shop_id, id, reference, payment_id, amount, reason, status, created_at, document)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (shop_id, id) DO UPDATE SET status = excluded.status, document = excluded.document`,
		s.id, r.ID, reference, r.PaymentID, r.Amount, r.Reason, r.Status, toMillis(r.CreatedAt), document)
	return err
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}
