package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// DeliveryRecord is a delivery as an operator finds it.
type DeliveryRecord struct {
	Delivery
	LastResult string
}

// DeliveryRecordsOf lists an order's deliveries in their order.
func (s *Shop) DeliveryRecordsOf(ctx context.Context, checkoutID string) (records []DeliveryRecord, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		records, err = s.deliveryRecords(ctx, tx, ofOneOrder, checkoutID)
		return err
	})
	return records, err
}

const ofOneOrder = `checkout_id = $2 ORDER BY events`

// Undelivered lists, oldest first, the deliveries that are pending or abandoned.
func (s *Shop) Undelivered(ctx context.Context) (records []DeliveryRecord, err error) {
	err = s.db.read(ctx, func(tx *sql.Tx) error {
		records, err = s.deliveryRecords(ctx, tx, `status IN ('pending', 'abandoned') ORDER BY occurred_at, checkout_id, events`)
		return err
	})
	return records, err
}

func (s *Shop) deliveryRecords(ctx context.Context, tx *sql.Tx, where string, args ...any) (records []DeliveryRecord, err error) {
	err = eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			d                        DeliveryRecord
			occurredAt, failingSince millis
		)
		err := rows.Scan(&d.ID, &d.CheckoutID, &d.Events, &occurredAt, &d.Status, &d.Tries, &failingSince, &d.LastResult)
		d.OccurredAt, d.FailingSince = occurredAt.time(), failingSince.time()
		records = append(records, d)
		return err
	}, `SELECT id, checkout_id, events, occurred_at, status, tries, failing_since, last_result FROM deliveries WHERE shop_id = $1 AND `+where,
		append([]any{s.id}, args...)...)
	return records, err
}

// Redeliver queues for now an order's undelivered webhooks, up to the one that shows so many
// events, and returns them. An abandoned one gets one more try, unless the platform has had
// a later one: each has the whole order, so it would take the platform back in time.
func (s *Shop) Redeliver(ctx context.Context, checkoutID string, events int) (taken []DeliveryRecord, err error) {
	err = s.db.write(ctx, func(tx *sql.Tx) error {
		if err := s.takeDeliveryTurn(ctx, tx, checkoutID); err != nil {
			return err
		}
		all, err := s.deliveryRecords(ctx, tx, ofOneOrder, checkoutID)
		if err != nil {
			return err
		}
		for i, d := range all {
			if d.Events > events || (d.Status != DeliveryPending && d.Status != DeliveryAbandoned) {
				continue
			}
			if d.Status == DeliveryAbandoned {
				d.Status = DeliveryPending
				if slices.ContainsFunc(all[i+1:], func(later DeliveryRecord) bool { return later.Status == Delivered }) {
					d.Status = DeliverySuperseded
				}
				if err := s.setDeliveryStatus(ctx, tx, d.Delivery); err != nil {
					return err
				}
			}
			taken = append(taken, d)
		}
		if !slices.ContainsFunc(taken, func(d DeliveryRecord) bool { return d.Status == DeliveryPending }) {
			return nil
		}
		return s.queueOldestPending(ctx, tx, checkoutID)
	})
	return taken, err
}

func (s *Shop) setDeliveryStatus(ctx context.Context, tx *sql.Tx, d Delivery) error {
	_, err := tx.ExecContext(ctx, `UPDATE deliveries SET status = $3 WHERE shop_id = $1 AND id = $2`, s.id, d.ID, d.Status)
	if err != nil || d.Status != DeliverySuperseded {
		return err
	}
	return s.closeDeliveryCases(ctx, tx, d)
}

func (s *Shop) closeDeliveryCases(ctx context.Context, tx *sql.Tx, d Delivery) error {
	_, err := tx.ExecContext(ctx, `UPDATE attention SET resolved_at = $4 WHERE shop_id = $1 AND checkout_id = $2 AND subject = $3 AND resolved_at IS NULL`,
		s.id, d.CheckoutID, d.ID, toMillis(s.db.now()))
	return err
}

func (s *Shop) queueOldestPending(ctx context.Context, tx *sql.Tx, checkoutID string) error {
	id, tries, err := s.oldestPending(ctx, tx, checkoutID)
	if err != nil || id == "" {
		return err
	}
	return s.db.enqueue(ctx, tx, DeliverJob{s.id, checkoutID, id, tries}, time.Time{})
}
