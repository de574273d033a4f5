package stripe_test

import (
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
	"github.com/caddybcp/caddy-bcp/psp"
)

func refundOf(charge psp.Charge, amount commerce.Money) psp.RefundRequest {
	return psp.RefundRequest{ID: newID(), Charge: psp.ChargeKey{ID: charge.ID}, PaymentID: charge.Payments[0].ID, Amount: amount}
}

func TestARefundThatFailsLaterStaysFailed(t *testing.T) {
	r := newRig(t)
	charge := r.charge(stripetest.Approved)
	refund := refundOf(charge, price)
	if got := must(r.client().Refund(t.Context(), refund)); got.Status != psp.RefundPending {
		t.Errorf("got %+v", got)
	}
	r.FailRefunds()
	r.ForgetKeys()
	if got := must(r.client().Refund(t.Context(), refund)); got != (psp.Refund{Status: psp.RefundFailed, Reason: "expired_or_canceled_card"}) {
		t.Errorf("got %+v", got)
	}
	if returned := r.read(charge).Payments[0].Returned; returned != 0 {
		t.Errorf("%s counts as returned", returned)
	}
}

func TestARefundIsFoundBeyondTheFirstPage(t *testing.T) {
	r := newRig(t)
	client, charge := r.client(), r.charge(stripetest.Approved)
	oldest := refundOf(charge, 1)
	must(client.Refund(t.Context(), oldest))
	for range 100 {
		must(client.Refund(t.Context(), refundOf(charge, 1)))
	}
	r.ForgetKeys()
	must(client.Refund(t.Context(), oldest))
	if _, refunded := r.Books(); refunded != 101 {
		t.Errorf("refunded %s", refunded)
	}
}

func TestOnlyADisputeThatHoldsMoneyCounts(t *testing.T) {
	r := newRig(t)
	charge := r.charge(stripetest.Approved)
	must(r.client().Refund(t.Context(), refundOf(charge, 10_00)))
	for status, want := range map[string]commerce.Money{
		"warning_needs_response": 10_00, "warning_closed": 10_00, "won": 10_00, "prevented": 10_00,
		"needs_response": price, "under_review": price, "lost": price,
	} {
		must(0, r.Dispute(charge.ID, status))
		if got := r.read(charge).Payments[0]; got.Returned != want || got.Disputed != (want == price) {
			t.Errorf("%s: got %+v, want %s returned", status, got, want)
		}
	}
}

func TestRefundsThatWillNeverHappenAreRefused(t *testing.T) {
	r := newRig(t)
	disputed, emptied := r.charge(stripetest.Approved), r.charge(stripetest.Approved)
	must(0, r.Dispute(disputed.ID, "lost"))
	must(r.client().Refund(t.Context(), refundOf(emptied, price)))
	for what, refund := range map[string]psp.RefundRequest{
		"charged back": refundOf(disputed, 1), "already refunded": refundOf(emptied, 1), "nothing": refundOf(r.charge(stripetest.Approved), 0),
	} {
		_, err := r.client().Refund(t.Context(), refund)
		wantKind(t, what, err, commerce.Refused)
	}
}

func TestReceiptsAreTheGatewaysOwnWithinThePeriod(t *testing.T) {
	r := newRig(t)
	foreign := request(r.PaymentMethod(stripetest.Approved))
	foreign.Reference = "order-77"
	must(r.client().CreateCharge(t.Context(), foreign))
	ours := r.charge(stripetest.Approved)
	at := ours.Payments[0].PaidAt
	for _, c := range []struct {
		from, to time.Duration
		want     int
	}{{-time.Hour, time.Hour, 1}, {0, time.Millisecond, 1}, {-time.Hour, 0, 0}, {time.Millisecond, time.Hour, 0}} {
		got := must(r.client().Receipts(t.Context(), at.Add(c.from), at.Add(c.to)))
		if len(got) != c.want || (c.want == 1 && got[0].Charge.ID != ours.ID) {
			t.Errorf("from %s to %s: got %+v", c.from, c.to, got)
		}
	}
}
