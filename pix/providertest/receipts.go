package providertest

import (
	"context"
	"encoding/hex"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/psp"
)

func checkReceipts(t *trial) {
	lister, ok := t.provider.(psp.Lister)
	t.SkipUnless(ok, "the provider is no psp.Lister")
	list := func(from, to time.Time) []psp.Receipt {
		t.Helper()
		return result(t, "listing the receipts", func(ctx context.Context) ([]psp.Receipt, error) { return lister.Receipts(ctx, from, to) })
	}
	if t.PayStranger != nil {
		t.Must("paying another system's charge", t.PayStranger())
	}
	open, paid, refunded := t.openSale(), t.paidSale(), t.paidSale()
	t.refund(refunded.newRefund(refunded.payment.Amount))
	refunded.endRefunds(true)

	const margin = 72 * time.Hour
	at := paid.payment.PaidAt
	all := list(at.Add(-margin), at.Add(margin))
	for _, s := range []*sale{paid, refunded} {
		got, want := s.among(all), s.readPayment()
		if len(got) != 1 || !samePayment(got[0].Payment, want) || (got[0].Charge != s.key() && got[0].Charge != s.bareKey()) {
			t.Complain("the receipts of the charge %+v are %+v, want one: %+v", s.key(), got, want)
		}
	}
	if got := open.among(all); len(got) > 0 {
		t.Complain("an unpaid charge has the receipts %+v", got)
	}
	for _, receipt := range all {
		if id, err := hex.DecodeString(receipt.Charge.Reference); err != nil || len(id) != 16 {
			t.Complain("a receipt is for another system's charge: %+v", receipt)
		}
	}
	earlier, later := paid.among(list(at.Add(-margin), at)), paid.among(list(at, at.Add(margin)))
	if len(earlier) != 0 || len(later) != 1 {
		t.Complain("a payment is listed %d times in the period that ends at its time and %d times in the one that starts then, want 0 and 1", len(earlier), len(later))
	}
	if got := paid.among(list(at.Add(time.Minute), at.Add(margin))); len(got) > 0 {
		t.Complain("a payment is listed in a period that starts after it")
	}
}

func (s *sale) among(receipts []psp.Receipt) []psp.Receipt {
	return slices.DeleteFunc(slices.Clone(receipts), func(r psp.Receipt) bool { return r.Charge.Reference != s.request.Reference })
}
