package adaptertest

import (
	"context"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// move is what takes a held order further.
type move struct {
	operation adapters.Operation
	to        commerce.OrderStatus
	// stock is the change from before the order to after the move.
	stock int
	call  func(*trial, *sale) func(context.Context) error
}

var (
	markPaid = move{adapters.OpMarkPaid, commerce.OrderPaid, -1, (*trial).markingPaid}
	cancel   = move{adapters.OpCancel, commerce.OrderCanceled, 0, (*trial).canceling}
)

func (t *trial) markingPaid(s *sale) func(context.Context) error {
	return func(ctx context.Context) error { return t.shop.PaymentMarker.MarkPaid(ctx, s.pay().Purchase) }
}

func (t *trial) canceling(s *sale) func(context.Context) error {
	return func(ctx context.Context) error { return t.shop.Canceler.Cancel(ctx, s.Purchase) }
}

func checkMarkPaid(t *trial)            { t.checkMove(markPaid) }
func checkCancel(t *trial)              { t.checkMove(cancel) }
func checkMarkPaidInterrupted(t *trial) { t.checkMoveInterrupted(markPaid) }
func checkCancelInterrupted(t *trial)   { t.checkMoveInterrupted(cancel) }

func (t *trial) need(m move) {
	t.Helper()
	t.SkipUnless(t.shop.HoldsOrders(), "the adapter holds no unpaid orders")
	t.SkipUnless(t.MayPay || m.to != commerce.OrderPaid, "the subject lacks MayPay")
}

func (t *trial) checkMove(m move) {
	t.need(m)
	stock, s := t.stock(), t.placedSale()
	t.restart()
	t.Must(string(m.operation), t.call(m.call(t, s)))
	s.closed = true
	// The gateway reads an order before it repeats a call, if it can.
	if _, able := t.read(s); !able {
		t.Must("repeating "+string(m.operation), t.call(m.call(t, s)))
	}
	t.expectMoved(m, s, stock)
}

func (t *trial) expectMoved(m move, s *sale, stock gauge) {
	t.Helper()
	if order, able := t.read(s); able {
		t.expectOrder("reading it after "+string(m.operation), order, s, m.to)
	}
	stock.expect(m.stock, "ordering one unit and "+string(m.operation))
}

func (t *trial) checkMoveInterrupted(m move) {
	t.need(m)
	for _, how := range []interruption{lostReply, notSent, blockedReply} {
		t.eachRequest(m.operation, how, func(n int) bool {
			stock, s := t.stock(), t.placedSale()
			struck, err := t.under(hosttest.OnlyAt(n, how.strike), m.call(t, s))
			if err != nil {
				order, _ := t.read(s)
				kind := commerce.FailureOf(err).Kind
				if kind == commerce.Refused || (reached(order, m.to) && kind != commerce.UnknownOutcome) {
					t.Complain("the order is %q, which the failure's kind belies: %v", order.Status, err)
				}
				if !reached(order, m.to) {
					t.Must("repeating it", t.call(m.call(t, s)))
				}
			}
			s.closed = true
			t.expectMoved(m, s, stock)
			return struck
		})
	}
}

func newRefund() commerce.Refund {
	return commerce.Refund{ID: "D-" + hosttest.NewID()[:16], Amount: 1, Reason: "Devolução de teste"}
}

func checkRecordRefund(t *trial) {
	t.SkipUnless(t.shop.RefundRecorder != nil && t.shop.Placer != nil, "the adapter records no refunds")
	t.SkipUnless(t.MayPay, "the subject lacks MayPay")
	s := t.placedSale()
	if t.shop.HoldsOrders() {
		t.Must("mark_paid", t.call(t.markingPaid(s)))
	}
	s.closed = true
	var count func() (int, error)
	if t.Refunds != nil {
		count = func() (int, error) { return t.Refunds(s.OrderID) }
	}
	stock := t.stock()
	t.eachRequest(adapters.OpRecordRefund, lostReply, func(n int) bool {
		refunds, refund := t.gauge("the number of refunds", count), newRefund()
		record := func(ctx context.Context) error { return t.shop.RefundRecorder.RecordRefund(ctx, s.Purchase, refund) }
		struck, err := t.under(hosttest.OnlyAt(n, lostReply.strike), record)
		if err != nil && commerce.FailureOf(err).Kind == commerce.Refused {
			t.Complain("the failure is a refusal: %v", err)
		}
		t.Must("repeating it", t.call(record))
		refunds.expect(1, "recording one refund twice")
		return struck
	})
	stock.expect(0, "record_refund")
}
