package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// Delivery is one webhook: an order as it stood after some of its events. Only
// the oldest pending delivery of an order has a job, which keeps them in order.
type Delivery struct {
	ID         string
	CheckoutID string
	// Events is how many of the order's events it shows.
	Events     int
	OccurredAt time.Time
	Status     DeliveryStatus
	Tries      int
	// FailingSince is when the first try failed, or zero. It is later than
	// OccurredAt by however long the delivery waited for its turn.
	FailingSince time.Time
}

// DeliveryStatus is how a delivery stands.
type DeliveryStatus string

// The statuses of a delivery.
const (
	DeliveryPending DeliveryStatus = "pending"
	Delivered       DeliveryStatus = "delivered"
	// DeliveryAbandoned failed for too long.
	DeliveryAbandoned DeliveryStatus = "abandoned"
	// DeliverySuperseded was abandoned, and the platform has had a later one.
	DeliverySuperseded DeliveryStatus = "superseded"
	// DeliveryHeldBack is never stored. It is how Delivery reads a pending one that has a
	// job from before an earlier one was sent again, and must wait for that one.
	DeliveryHeldBack DeliveryStatus = "held_back"
)

// Try is the outcome of sending a delivery once.
type Try struct {
	Status DeliveryStatus
	// RetryAt is for a delivery that stays pending.
	RetryAt time.Time
	// Result is a few words for the operator.
	Result    string
	Attention []Attention
}

// Delivery reads a delivery.
func (s *Shop) Delivery(ctx context.Context, id string) (Delivery, error) {
	d := Delivery{ID: id}
	var (
		occurredAt, failingSince millis
		heldBack                 bool
	)
	err := s.db.readers.QueryRowContext(ctx, `
		SELECT checkout_id, events, occurred_at, status, tries, failing_since, status = 'pending' AND tries > 0 AND EXISTS (
			SELECT 1 FROM deliveries e WHERE e.shop_id = $1 AND e.checkout_id = d.checkout_id AND e.events < d.events AND e.status = 'pending')
		FROM deliveries d WHERE shop_id = $1 AND id = $2`,
		s.id, id).Scan(&d.CheckoutID, &d.Events, &occurredAt, &d.Status, &d.Tries, &failingSince, &heldBack)
	if heldBack {
		d.Status = DeliveryHeldBack
	}
	d.OccurredAt, d.FailingSince = occurredAt.time(), failingSince.time()
	return d, orNotFound(err)
}

// RecordTry stores the outcome of a try and queues what follows: another try,
// or the order's next delivery. A try that was recorded before changes nothing.
func (s *Shop) RecordTry(ctx context.Context, d Delivery, try Try) error {
	if d.FailingSince.IsZero() && try.Status != Delivered {
		d.FailingSince = s.db.now()
	}
	return s.db.write(ctx, func(tx *sql.Tx) error {
		if err := s.takeDeliveryTurn(ctx, tx, d.CheckoutID); err != nil {
			return err
		}
		first, err := changed(tx.ExecContext(ctx, `
			UPDATE deliveries SET tries = tries + 1, status = $4, last_result = $5, failing_since = $6
			WHERE shop_id = $1 AND id = $2 AND tries = $3 AND status = $7`,
			s.id, d.ID, d.Tries, try.Status, try.Result, toMillis(d.FailingSince), DeliveryPending))
		if err != nil || !first {
			return err
		}
		if err := s.writeAttention(ctx, tx, try.Attention...); err != nil {
			return err
		}
		if try.Status == DeliveryPending {
			return s.db.enqueue(ctx, tx, DeliverJob{s.id, d.CheckoutID, d.ID, d.Tries + 1}, try.RetryAt)
		}
		if try.Status == Delivered && d.Tries > 0 {
			if err := s.closeDeliveryCases(ctx, tx, d); err != nil {
				return err
			}
		}
		return s.queueOldestPending(ctx, tx, d.CheckoutID)
	})
}

// takeDeliveryTurn keeps a delivery that is added from waiting for one that is just ending.
func (s *Shop) takeDeliveryTurn(ctx context.Context, tx *sql.Tx, checkoutID string) error {
	return s.db.takeTurn(ctx, tx, "deliveries", s.id, checkoutID)
}

func (s *Shop) addDelivery(ctx context.Context, tx *sql.Tx, d Delivery) error {
	if err := s.takeDeliveryTurn(ctx, tx, d.CheckoutID); err != nil {
		return err
	}
	ahead, _, err := s.oldestPending(ctx, tx, d.CheckoutID)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO deliveries (shop_id, id, checkout_id, events, occurred_at, status, tries, failing_since, last_result)
		VALUES ($1, $2, $3, $4, $5, $6, 0, 0, '')`, s.id, d.ID, d.CheckoutID, d.Events, toMillis(d.OccurredAt), DeliveryPending)
	if err != nil || ahead != "" {
		return err
	}
	return s.db.enqueue(ctx, tx, DeliverJob{s.id, d.CheckoutID, d.ID, 0}, time.Time{})
}

func (s *Shop) oldestPending(ctx context.Context, tx *sql.Tx, checkoutID string) (id string, tries int, err error) {
	err = tx.QueryRowContext(ctx, `
		SELECT id, tries FROM deliveries WHERE shop_id = $1 AND checkout_id = $2 AND status = $3 ORDER BY events LIMIT 1`,
		s.id, checkoutID, DeliveryPending).Scan(&id, &tries)
	if errors.Is(err, sql.ErrNoRows) {
		return "", 0, nil
	}
	return id, tries, err
}
