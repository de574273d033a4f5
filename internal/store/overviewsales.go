package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Takings add up paid orders. An order belongs to the day on which its attempt started.
type Takings struct {
	Orders int
	Sold   commerce.Money
	// Refunded is what has gone back of Sold, or is on its way, whenever and by whomever.
	// Money that bought nothing, such as a second payment, is in neither.
	Refunded commerce.Money
}

// Plus is the sum of two.
func (t Takings) Plus(u Takings) Takings {
	return Takings{t.Orders + u.Orders, t.Sold + u.Sold, t.Refunded + u.Refunded}
}

// Takings are those of one settled attempt.
func (a *Attempt) Takings() Takings {
	t := Takings{1, a.Amount, a.Returned}
	for _, refund := range a.Refunds {
		if refund.PaymentID == a.PaymentID && refund.Status != RefundFailed {
			t.Refunded += refund.Amount
		}
	}
	return t
}

// takingsDoc is the part of attemptDoc that sums need.
type takingsDoc struct {
	versioned
	PaymentID string         `json:"payment_id"`
	Returned  commerce.Money `json:"returned"`
	Test      bool           `json:"test"`
}

const (
	fromSales = ` FROM attempts WHERE shop_id = $1 AND phase = 'settled' AND started_at >= $2 AND started_at < $3
		ORDER BY started_at DESC, reference DESC LIMIT $4`
	selectTakings        = `SELECT reference, started_at, amount, document` + fromSales
	selectRefundsOfSales = `SELECT reference, payment_id, amount, status FROM refunds
		WHERE shop_id = $1 AND reference IN (SELECT reference` + fromSales + `)`
	selectLatestSales = `SELECT checkout_id, reference FROM attempts WHERE shop_id = $1 AND phase = 'settled'
		ORDER BY started_at DESC, reference DESC LIMIT $2`
)

func (s *Shop) addUpSales(ctx context.Context, tx *sql.Tx, scope OverviewScope, o *Overview) error {
	args := []any{s.id, toMillis(scope.From), toMillis(scope.until()), scope.MostSales + 1}
	refunds := map[string][]*Refund{}
	if err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			reference string
			refund    Refund
		)
		err := rows.Scan(&reference, &refund.PaymentID, &refund.Amount, &refund.Status)
		refunds[reference] = append(refunds[reference], &refund)
		return err
	}, selectRefundsOfSales, args...); err != nil {
		return err
	}
	o.Days = make([]Takings, scope.Days)
	var (
		read   int
		oldest millis
	)
	return eachRow(ctx, tx, func(rows *sql.Rows) error {
		if read++; read > scope.MostSales {
			o.DaysFrom = oldest.time()
			return nil
		}
		var (
			a       Attempt
			encoded sql.RawBytes
		)
		if err := rows.Scan(&a.Reference, &oldest, &a.Amount, &encoded); err != nil {
			return err
		}
		doc, err := decode[takingsDoc](encoded)
		a.PaymentID, a.Returned, a.Refunds = doc.PaymentID, doc.Returned, refunds[a.Reference]
		sum := &o.Days[oldest.time().Sub(scope.From)/(24*time.Hour)]
		if doc.Test {
			sum = &o.Tests
		}
		*sum = sum.Plus(a.Takings())
		return err
	}, selectTakings, args...)
}

func (s *Shop) listLatestSales(ctx context.Context, tx *sql.Tx, scope OverviewScope, o *Overview) error {
	var keys []AttemptKey
	if err := eachRow(ctx, tx, func(rows *sql.Rows) error {
		var key AttemptKey
		err := rows.Scan(&key.CheckoutID, &key.Reference)
		keys = append(keys, key)
		return err
	}, selectLatestSales, s.id, scope.ListedOrders); err != nil {
		return err
	}
	for _, key := range keys {
		c, err := s.peek(ctx, tx, key.CheckoutID)
		if err != nil {
			return err
		}
		o.Orders = append(o.Orders, Named{c, c.Attempt(key.Reference)})
	}
	return nil
}
