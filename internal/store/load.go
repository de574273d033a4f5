package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// ErrLeased is returned while somebody else is writing a checkout.
var ErrLeased = errors.New("the checkout is being written by another request")

// Checkout reads a checkout, whoever owns it. To change it, use Lease.
func (s *Shop) Checkout(ctx context.Context, id string) (*Checkout, error) {
	return s.snapshot(ctx, "id", id)
}

// CheckoutOfOrder reads the checkout that led to an order, whoever owns it.
func (s *Shop) CheckoutOfOrder(ctx context.Context, orderID string) (*Checkout, error) {
	return s.snapshot(ctx, "order_id", orderID)
}

// CheckoutOfLink reads the checkout or cart that has a link.
func (s *Shop) CheckoutOfLink(ctx context.Context, link string) (*Checkout, error) {
	return s.snapshot(ctx, "link", link)
}

// snapshot needs no transaction for a checkout with no attempt, as most have.
func (s *Shop) snapshot(ctx context.Context, column, value string) (*Checkout, error) {
	ctx = brief(ctx)
	c, encoded, hasAttempts, err := s.loadRow(ctx, s.db.readers, column, value)
	if hasAttempts {
		err = s.db.read(ctx, func(tx *sql.Tx) error {
			c, err = s.load(ctx, tx, column, value)
			return err
		})
	} else if err == nil {
		err = c.decode(encoded)
	}
	if err != nil {
		return nil, err
	}
	c.revision = unleased
	return c, nil
}

// Owner tells whose a checkout is. That never changes.
func (s *Shop) Owner(ctx context.Context, id string) (owner string, err error) {
	err = s.db.readers.QueryRowContext(brief(ctx), `SELECT owner FROM checkouts WHERE shop_id = $1 AND id = $2`, s.id, id).Scan(&owner)
	return owner, orNotFound(err)
}

// Lease makes the caller the checkout's one writer until the given time, and
// reads it. Taking the lease raises the revision, so an earlier holder that is
// still at work can commit nothing more.
func (s *Shop) Lease(ctx context.Context, id string, until time.Time) (c *Checkout, err error) {
	err = s.db.write(ctx, func(tx *sql.Tx) error {
		taken, err := changed(tx.ExecContext(ctx, `
			UPDATE checkouts SET lease_until = $3, revision = revision + 1
			WHERE shop_id = $1 AND id = $2 AND lease_until <= $4`,
			s.id, id, toMillis(until), toMillis(s.db.now())))
		if err != nil {
			return err
		}
		if c, err = s.load(ctx, tx, "id", id); err == nil && !taken {
			return ErrLeased
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Release gives up a lease without writing anything.
func (s *Shop) Release(ctx context.Context, c *Checkout) error {
	_, err := s.db.writer.ExecContext(ctx,
		`UPDATE checkouts SET lease_until = 0 WHERE shop_id = $1 AND id = $2 AND revision = $3`, s.id, c.ID, c.revision)
	return err
}

func orNotFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

func (s *Shop) load(ctx context.Context, tx *sql.Tx, column, value string) (*Checkout, error) {
	c, encoded, hasAttempts, err := s.loadRow(ctx, tx, column, value)
	if err == nil {
		err = c.decode(encoded)
	}
	if err != nil || !hasAttempts {
		return c, err
	}
	if c.Attempts, err = s.loadAttempts(ctx, tx, c.ID); err != nil {
		return nil, err
	}
	for _, attempt := range c.Attempts {
		if err := s.loadMoney(ctx, tx, attempt); err != nil {
			return nil, err
		}
	}
	return c, nil
}

type rowReader interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func (s *Shop) loadRow(ctx context.Context, from rowReader, column, value string) (_ *Checkout, encoded []byte, hasAttempts bool, _ error) {
	var (
		c                           Checkout
		jobAt, createdAt, expiresAt int64
	)
	err := from.QueryRowContext(ctx, `
		SELECT id, owner, COALESCE(link, ''), revision, job_at, created_at, expires_at, document,
			EXISTS (SELECT 1 FROM attempts WHERE attempts.shop_id = $1 AND checkout_id = checkouts.id)
		FROM checkouts WHERE shop_id = $1 AND `+column+` = $2`, s.id, value,
	).Scan(&c.ID, &c.Owner, &c.Link, &c.revision, &jobAt, &createdAt, &expiresAt, &encoded, &hasAttempts)
	if err != nil {
		return nil, nil, false, orNotFound(err)
	}
	c.JobAt, c.CreatedAt, c.ExpiresAt = millis(jobAt).time(), millis(createdAt).time(), millis(expiresAt).time()
	return &c, encoded, hasAttempts, nil
}

func (c *Checkout) decode(encoded []byte) error {
	doc, err := decode[checkoutDoc](encoded)
	c.fill(doc)
	return err
}

func (s *Shop) loadAttempts(ctx context.Context, tx *sql.Tx, checkoutID string) (attempts []*Attempt, err error) {
	err = eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			a         Attempt
			startedAt millis
			encoded   []byte
		)
		if err := rows.Scan(&a.Reference, &a.Number, &a.Phase, &a.Amount, &a.Units, &a.Approved, &a.BuyerKey,
			&a.Account, &a.ChargeID, &a.ShopOrderID, &startedAt, &encoded, &a.OpenMandate); err != nil {
			return err
		}
		doc, err := decode[attemptDoc](encoded)
		a.fill(doc)
		a.StartedAt = startedAt.time()
		attempts = append(attempts, &a)
		return err
	}, `SELECT reference, number, phase, amount, units, approved, buyer_key,
			psp_account, charge_id, shop_order_id, started_at, document, mandate
		FROM attempts WHERE shop_id = $1 AND checkout_id = $2 ORDER BY number`, s.id, checkoutID)
	return attempts, err
}

func (s *Shop) loadMoney(ctx context.Context, tx *sql.Tx, a *Attempt) error {
	err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			id     string
			amount commerce.Money
			paidAt millis
		)
		err := rows.Scan(&id, &amount, &paidAt)
		a.Payments = append(a.Payments, Payment{ID: id, Amount: amount, PaidAt: paidAt.time(), stored: true})
		return err
	}, `SELECT id, amount, paid_at FROM payments WHERE shop_id = $1 AND reference = $2 ORDER BY paid_at, id`, s.id, a.Reference)
	if err != nil {
		return err
	}
	return eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			r         Refund
			createdAt millis
			encoded   []byte
		)
		if err := rows.Scan(&r.ID, &r.PaymentID, &r.Amount, &r.Reason, &r.Status, &createdAt, &encoded); err != nil {
			return err
		}
		doc, err := decode[refundDoc](encoded)
		r.CreatedAt, r.Schedule, r.Unrecorded, r.Note, r.Replaced = createdAt.time(), doc.Schedule.schedule(), doc.Unrecorded, doc.Note, doc.Replaced
		a.Refunds = append(a.Refunds, &r)
		return err
	}, `SELECT id, payment_id, amount, reason, status, created_at, document
		FROM refunds WHERE shop_id = $1 AND reference = $2 ORDER BY created_at, id`, s.id, a.Reference)
}
