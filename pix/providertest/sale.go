package providertest

import (
	"context"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/psp"
)

// sale is a charge that the suite asks for, and what has come of it.
type sale struct {
	t       *trial
	request pix.ChargeRequest
	created psp.Charge
	payment psp.Payment
}

func (t *trial) newSale() *sale {
	return &sale{t: t, request: pix.ChargeRequest{
		Reference: hosttest.NewID(), Amount: t.provider.Account().Minimum + 3990, Lifetime: 15 * time.Minute,
		Description: `Pedido nº 7 & "cia"`, Payer: payer,
	}}
}

func (t *trial) openSale() *sale { t.Helper(); return t.newSale().open() }
func (t *trial) paidSale() *sale { t.Helper(); return t.openSale().pay() }

func (s *sale) key() psp.ChargeKey {
	return psp.ChargeKey{Reference: s.request.Reference, ID: s.created.ID}
}

// bareKey is all that the gateway has when the reply to CreateCharge was lost.
func (s *sale) bareKey() psp.ChargeKey { return psp.ChargeKey{Reference: s.request.Reference} }

func (s *sale) create(ctx context.Context) (psp.Charge, error) {
	return s.t.provider.CreateCharge(ctx, s.request)
}

func (s *sale) open() *sale {
	s.t.Helper()
	s.created = result(s.t, "creating a charge", s.create)
	return s
}

func (s *sale) pay() *sale {
	s.t.Helper()
	s.t.Must("paying a charge", s.t.Pay(s.created))
	s.payment = s.readPayment()
	return s
}

func (s *sale) readPayment() psp.Payment {
	s.t.Helper()
	payments := s.t.read(s.key()).Payments
	if len(payments) != 1 {
		s.t.Fatalf("%sa charge that was paid once has %d payments", s.t.During, len(payments))
	}
	return payments[0]
}

func (t *trial) read(key psp.ChargeKey) psp.Charge {
	t.Helper()
	return result(t, "reading a charge", func(ctx context.Context) (psp.Charge, error) { return t.provider.Charge(ctx, key) })
}

func (t *trial) reading(key psp.ChargeKey) method {
	return func(ctx context.Context) error { return errorOf(t.provider.Charge(ctx, key)) }
}

func (t *trial) removing(key psp.ChargeKey) method {
	return func(ctx context.Context) error { return t.provider.RemoveCharge(ctx, key) }
}

func (t *trial) payable() []string {
	t.Helper()
	ids, err := t.Payable()
	t.Must("listing the payable charges", err)
	return ids
}

// payableSince lists the payable charges that an earlier list lacks.
func (t *trial) payableSince(earlier []string) []string {
	t.Helper()
	return slices.DeleteFunc(t.payable(), func(id string) bool { return slices.Contains(earlier, id) })
}

func (t *trial) expectPayable(earlier []string, after string, want ...string) {
	t.Helper()
	if got := t.payableSince(earlier); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Complain("after %s, the new payable charges are %q, want %q", after, got, want)
	}
}

func (s *sale) newRefund(amount commerce.Money) psp.RefundRequest {
	return psp.RefundRequest{ID: hosttest.NewID(), Charge: s.key(), PaymentID: s.payment.ID, Amount: amount}
}

func (t *trial) refunding(request psp.RefundRequest) method {
	return func(ctx context.Context) error { return errorOf(t.provider.Refund(ctx, request)) }
}

func (t *trial) refund(request psp.RefundRequest) psp.Refund {
	t.Helper()
	return result(t, "refunding", func(ctx context.Context) (psp.Refund, error) { return t.provider.Refund(ctx, request) })
}

func (s *sale) endRefunds(succeed bool) {
	s.t.Helper()
	if s.t.EndRefunds != nil {
		s.t.Must("ending the refunds", s.t.EndRefunds(s.created, succeed))
	}
}

func (s *sale) refunds() []commerce.Money {
	s.t.Helper()
	amounts, err := s.t.Refunds(s.created)
	s.t.Must("listing the refunds", err)
	return amounts
}

// expectRefunds compares both the PSP's books and what the provider reads in them.
func (s *sale) expectRefunds(after string, want ...commerce.Money) {
	s.t.Helper()
	if got := s.refunds(); !slices.Equal(got, want) {
		s.t.Complain("after %s, the PSP has the refunds %v, want %v", after, got, want)
	}
	payment := s.payment
	for _, amount := range want {
		payment.Returned += amount
	}
	if got := s.readPayment(); !samePayment(got, payment) {
		s.t.Complain("after %s, the payment reads %+v, want %+v", after, got, payment)
	}
}

// samePayment leaves out the time, which some PSPs move with each change.
func samePayment(a, b psp.Payment) bool {
	a.PaidAt = b.PaidAt
	return a == b
}
