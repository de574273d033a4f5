package providertest

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/psp"
)

func (t *trial) expectStatus(what string, request psp.RefundRequest, want psp.RefundStatus) {
	t.Helper()
	if got := t.refund(request).Status; got != want {
		t.Complain("%s is %q, want %q", what, got, want)
	}
}

func checkRefund(t *trial) {
	s := t.paidSale()
	whole := s.newRefund(s.payment.Amount)
	t.refund(whole)
	s.expectRefunds("starting a refund", whole.Amount)
	if t.EndRefunds != nil {
		t.restart()
		t.expectStatus("a refund that is under way", whole, psp.RefundPending)
	}
	s.endRefunds(true)
	t.expectStatus("a finished refund", whole, psp.RefundDone)
	t.restart()
	t.expectStatus("a finished refund, after a restart,", whole, psp.RefundDone)
	s.expectRefunds("repeating a refund", whole.Amount)
	if !t.read(s.bareKey()).Closed {
		t.Complain("a refunded charge is not closed")
	}
}

// checkRefundPartial makes two refunds that only their IDs tell apart.
func checkRefundPartial(t *trial) {
	s := t.paidSale()
	first, second, rest := s.newRefund(1001), s.newRefund(1001), s.newRefund(s.payment.Amount-2002)
	t.refund(first)
	s.endRefunds(true)
	t.restart()
	t.refund(second)
	if t.EndRefunds != nil {
		t.expectStatus("the second of two equal refunds", second, psp.RefundPending)
	}
	t.expectStatus("the first of two equal refunds", first, psp.RefundDone)
	s.expectRefunds("two equal refunds", 1001, 1001)
	s.endRefunds(true)
	t.refund(rest)
	s.endRefunds(true)
	for _, request := range []psp.RefundRequest{first, second, rest} {
		t.expectStatus("one of three finished refunds", request, psp.RefundDone)
	}
	s.expectRefunds("refunding the rest", 1001, 1001, rest.Amount)
}

func checkRefundTooMuch(t *trial) {
	s := t.paidSale()
	expectRefusal := func(amount commerce.Money) {
		t.Helper()
		if err := t.call(t.refunding(s.newRefund(amount))); err == nil || commerce.FailureOf(err).Kind != commerce.Refused {
			t.Complain("a refund of %s, of a payment of %s with the refunds %v, must be refused: %v", amount, s.payment.Amount, s.refunds(), err)
		}
	}
	expectRefusal(s.payment.Amount + 1)
	// To some PSPs, no amount means all of it.
	expectRefusal(0)
	t.refund(s.newRefund(1000))
	s.endRefunds(true)
	expectRefusal(s.payment.Amount - 999)
	s.expectRefunds("one refund and three refusals", 1000)
}

func checkRefundFailed(t *trial) {
	t.SkipUnless(t.EndRefunds != nil, "the subject has no EndRefunds")
	s := t.paidSale()
	failed, next := s.newRefund(s.payment.Amount), s.newRefund(s.payment.Amount)
	t.refund(failed)
	s.endRefunds(false)
	t.restart()
	t.expectStatus("a failed refund", failed, psp.RefundFailed)
	s.expectRefunds("a failed refund")
	t.refund(next)
	s.endRefunds(true)
	t.expectStatus("a refund after a failed one", next, psp.RefundDone)
	t.expectStatus("a failed refund, once another has succeeded,", failed, psp.RefundFailed)
	s.expectRefunds("a failed refund and a good one", next.Amount)
}

func checkImposedReturn(t *trial) {
	t.SkipUnless(t.ImposeReturn != nil, "the subject has no ImposeReturn")
	s := t.paidSale()
	t.Must("imposing a return", t.ImposeReturn(s.created))
	want := s.payment
	want.Returned, want.Disputed = want.Amount, true
	if got := s.readPayment(); !samePayment(got, want) {
		t.Complain("after an imposed return, the payment reads %+v, want %+v", got, want)
	}
}
