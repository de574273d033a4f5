package providertest

import (
	"errors"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/psp"
)

func checkRead(t *trial) {
	s, other := t.openSale(), t.openSale()
	t.restart()
	for _, key := range []psp.ChargeKey{s.bareKey(), s.key()} {
		got := t.read(key)
		if got.ID != s.created.ID || got.Closed || len(got.Payments) > 0 || got.Amount != s.request.Amount {
			t.Complain("an open charge, read by %+v, is %+v", key, got)
		}
	}
	s.pay()
	// Some PSPs tell only the day.
	if p := s.payment; p.ID == "" || p.Amount != s.request.Amount || p.Returned != 0 || p.Disputed || t.Host.Now().Sub(p.PaidAt).Abs() > 25*time.Hour {
		t.Complain("a payment of %s, made just now, reads %+v", s.request.Amount, p)
	}
	t.restart()
	for _, key := range []psp.ChargeKey{s.bareKey(), s.key()} {
		if got := t.read(key); !got.Closed || got.ID != s.created.ID || !slices.EqualFunc(got.Payments, []psp.Payment{s.payment}, samePayment) {
			t.Complain("a paid charge, read by %+v, must be closed and have the payment %+v: %+v", key, s.payment, got)
		}
	}
	if got := t.read(other.bareKey()); got.Closed || len(got.Payments) > 0 {
		t.Complain("paying one charge changes another: %+v", got)
	}
	if other.pay().payment.ID == s.payment.ID {
		t.Complain("two payments share the ID %q", s.payment.ID)
	}
}

func checkReadUnknown(t *trial) {
	t.openSale()
	before, unknown := t.payable(), t.newSale().bareKey()
	if err := t.call(t.reading(unknown)); !errors.Is(err, psp.ErrNoCharge) {
		t.Complain("reading an unknown charge must fail with ErrNoCharge: %v", err)
	}
	t.Must("removing an unknown charge", t.call(t.removing(unknown)))
	if after := t.payable(); len(after) != len(before) {
		t.Complain("reading and removing an unknown charge turns %d payable charges into %d", len(before), len(after))
	}
}

func checkRemove(t *trial) {
	before, kept := t.payable(), t.openSale()
	for _, keyOf := range []func(*sale) psp.ChargeKey{(*sale).key, (*sale).bareKey} {
		s := t.openSale()
		t.restart()
		t.Must("removing a charge", t.call(t.removing(keyOf(s))))
		t.expectPayable(before, "removing one of two charges", kept.created.ID)
		t.Must("removing a charge again", t.call(t.removing(keyOf(s))))
		if got := t.read(keyOf(s)); !got.Closed || len(got.Payments) > 0 {
			t.Complain("a removed charge must be closed and unpaid: %+v", got)
		}
	}
}

func checkRemovePaid(t *trial) {
	s := t.paidSale()
	for _, key := range []psp.ChargeKey{s.key(), s.bareKey()} {
		t.Must("removing a paid charge", t.call(t.removing(key)))
		s.expectRefunds("removing a paid charge")
	}
}
