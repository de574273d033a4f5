package store

import (
	"context"
	"database/sql"
	"time"
)

// Subject is what a wake-up is about.
type Subject string

// The subjects of a wake-up.
const (
	SubjectCharge Subject = "charge"
	SubjectOrder  Subject = "order"
)

func (s Subject) wokenColumn() string {
	if s == SubjectCharge {
		return "charge_woken"
	}
	return "order_woken"
}

// Wake queues a read of the attempts that have this charge or shop order. Anyone
// can cause a wake-up, so an attempt has at most one queued for each subject,
// and an id that is not ours costs no write.
func (s *Shop) Wake(ctx context.Context, subject Subject, id string) error {
	if id == "" {
		return nil
	}
	query := `SELECT checkout_id, reference FROM attempts WHERE shop_id = $1 AND shop_order_id = $2 AND order_woken = 0`
	if subject == SubjectCharge {
		query = `SELECT checkout_id, reference FROM attempts WHERE shop_id = $1 AND reference = $2 AND charge_woken = 0
			UNION SELECT checkout_id, reference FROM attempts WHERE shop_id = $1 AND charge_id = $2 AND charge_woken = 0`
	}
	var jobs []WakeJob
	err := s.db.read(ctx, func(tx *sql.Tx) error {
		return eachRow(ctx, tx, func(rows *sql.Rows) error {
			job := WakeJob{ShopID: s.id, Subject: subject}
			err := rows.Scan(&job.CheckoutID, &job.Reference)
			jobs = append(jobs, job)
			return err
		}, query, s.id, id)
	})
	if err != nil || len(jobs) == 0 {
		return err
	}
	return s.db.write(ctx, func(tx *sql.Tx) error {
		for _, job := range jobs {
			first, err := changed(tx.ExecContext(ctx, setWoken(subject), s.id, job.Reference, 1))
			if err == nil && first {
				err = s.db.enqueue(ctx, tx, job, time.Time{})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Awake lets the next wake-up be queued. It is called before the read, so that
// news which arrives during the read is not lost.
func (s *Shop) Awake(ctx context.Context, job WakeJob) error {
	_, err := s.db.writer.ExecContext(ctx, setWoken(job.Subject), s.id, job.Reference, 0)
	return err
}

func setWoken(subject Subject) string {
	column := subject.wokenColumn()
	return `UPDATE attempts SET ` + column + ` = $3 WHERE shop_id = $1 AND reference = $2 AND ` + column + ` <> $3`
}
