package processortest

import (
	"context"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/psp"
)

func checkWebhook(t *trial) {
	t.SkipUnless(t.Notification != nil, "the subject has no Notification")
	p, charge := t.paid()
	notification, err := t.Notification(charge)
	t.Must("making a notification", err)
	changed, err := t.processor.ChangedCharges(notification)
	t.Must("reading the notification", err)
	if !slices.Contains(changed, p.key.Reference) && !slices.Contains(changed, p.key.ID) {
		t.Complain("the notification is about %q, want one of %+v", changed, p.key)
	}
	if changed, _ := t.processor.ChangedCharges(psp.Notification{Body: []byte("<nonsense")}); len(changed) > 0 {
		t.Complain("nonsense is taken for news of %q", changed)
	}
}

func checkReceipts(t *trial) {
	lister, ok := t.processor.(psp.Lister)
	t.SkipUnless(ok, "the processor is no Lister")
	declined := t.newPurchase(Declined)
	_, err := declined.create()
	t.Must("charging a card that is declined", err)
	p, charge := t.paid()
	p.refund(p.newRefund(charge, part))
	paid := charge.Payments[0]

	list := func(of *purchase, from time.Time) []psp.Receipt {
		receipts, err := call(t, func(ctx context.Context, from time.Time) ([]psp.Receipt, error) {
			return lister.Receipts(ctx, from, from.Add(time.Hour))
		}, from)
		t.Must("listing receipts", err)
		return slices.DeleteFunc(receipts, func(r psp.Receipt) bool { return r.Charge.Reference != of.key.Reference })
	}
	around := paid.PaidAt.Add(-30 * time.Minute)
	if got := list(p, around); len(got) != 1 || got[0].ID != paid.ID || got[0].Amount != Amount || got[0].Returned != part {
		t.Complain("the charge's receipts are %+v, want its payment, with %s returned", got, part)
	}
	if len(list(declined, around)) > 0 {
		t.Complain("a declined charge has a receipt")
	}
	if len(list(p, around.Add(time.Hour)))+len(list(p, around.Add(-time.Hour))) > 0 {
		t.Complain("a receipt is listed outside its period")
	}
}
