package processortest

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/psp"
)

const part commerce.Money = 20_01

func (p *purchase) newRefund(charge psp.Charge, amount commerce.Money) psp.RefundRequest {
	return psp.RefundRequest{ID: hosttest.NewID(), Charge: p.key, PaymentID: charge.Payments[0].ID, Amount: amount}
}

// refund starts a refund and follows it to its end.
func (p *purchase) refund(request psp.RefundRequest) {
	p.Helper()
	refund, err := call(p.trial, p.processor.Refund, request)
	if err == nil && refund.Status == psp.RefundPending {
		p.settle()
		refund, err = call(p.trial, p.processor.Refund, request)
	}
	p.Must("refunding", err)
	if refund.Status != psp.RefundDone {
		p.Complain("the refund ends as %+v", refund)
	}
}

func checkRefund(t *trial) {
	p, charge := t.paid()
	p.refund(p.newRefund(charge, Amount))
	p.expectReturned(Amount)

	// Two refunds of one amount differ only in their ids.
	p, charge = t.paid()
	var returned commerce.Money
	for _, amount := range []commerce.Money{part, part, Amount - 2*part} {
		p.refund(p.newRefund(charge, amount))
		returned += amount
		p.expectReturned(returned)
	}
}

func checkRefundRepeated(t *trial) {
	for _, amount := range []commerce.Money{part, Amount} {
		p, charge := t.paid()
		request := p.newRefund(charge, amount)
		p.refund(request)
		t.restart()
		p.refund(request)
		if t.ForgetKeys != nil {
			t.ForgetKeys()
			p.refund(request)
		}
		p.expectReturned(amount)
	}
}

func checkRefundTooMuch(t *trial) {
	p, charge := t.paid()
	p.refund(p.newRefund(charge, part))
	refund, err := call(t, t.processor.Refund, p.newRefund(charge, Amount-part+1))
	if !failsAs(err, commerce.Refused) && (err != nil || refund.Status != psp.RefundFailed) {
		t.Complain("refunding more than is left gives %+v and %v, want a refusal or a failed refund", refund, err)
	}
	p.expectReturned(part)
}

func checkRefundInterrupted(t *trial) {
	t.interrupt(losses, func(under func(func())) {
		p, charge := t.paid()
		request := p.newRefund(charge, part)
		var refund psp.Refund
		var err error
		under(func() { refund, err = call(t, t.processor.Refund, request) })
		switch _, refunded := t.moved(); {
		case failsAs(err, commerce.Refused) || refund.Status == psp.RefundFailed:
			t.Complain("a fault of the network is taken for a refusal")
		case err != nil && !failsAs(err, commerce.UnknownOutcome) && refunded != 0:
			t.Complain("the money went back, and the failure %q promises that it did not", err)
		case refund.Status == psp.RefundDone && refunded == 0:
			t.Complain("the refund is done, and no money went back")
		}
		if t.ForgetKeys != nil {
			t.ForgetKeys()
		}
		p.refund(request)
		p.expectReturned(part)
	})
}

func checkDispute(t *trial) {
	t.SkipUnless(t.Dispute != nil, "the subject has no Dispute")
	p, before := t.paid()
	t.Must("disputing the charge", t.Dispute(before))
	payment := p.expectPaid(p.read()).Payments[0]
	if !payment.Disputed || payment.Returned != Amount || payment.ID != before.Payments[0].ID {
		t.Complain("after a chargeback the payment is %+v, want it the same, Disputed and wholly Returned", payment)
	}
}
