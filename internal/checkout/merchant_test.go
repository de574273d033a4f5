package checkout

import (
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// These tests are about what merchants do meanwhile, in the back office and in
// the bank's portal.

func TestCompleteReportsASaleThatFellThroughBeforeItOrdersAgain(t *testing.T) {
	for name, fallThrough := range map[string]func(*rig){
		"wrong amount": func(r *rig) { r.psp.pay(r.psp.charges[0], 1998) },
		"cancelled order": func(r *rig) {
			r.shop.cancel(r.shop.orders[0])
			r.psp.pay(r.psp.charges[0], 1999)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			id := r.ready()
			r.must(r.update(id, choosePix))
			fallThrough(r)
			r.pass(10 * time.Second)
			r.expect(r.must(r.complete(id)), commerce.Ready, refundNotice, commerce.CodePaymentFailed)
			r.expectOrders(canceled)
			r.expect(r.must(r.complete(id)), commerce.Completing, refundNotice)
			r.expectOrders(canceled, held)
		})
	}
}

func TestTheRetryOfACompleteThatFailedDoesNotOrderAgain(t *testing.T) {
	for _, how := range []fault{down, crashBefore} {
		t.Run(string(how), func(t *testing.T) {
			r := newRig(t)
			id := r.ready()
			r.must(r.update(id, choosePix))
			r.psp.pay(r.psp.charges[0], 1998)
			r.key = "complete"
			r.fail("cancel", how)
			if _, err := r.complete(id); err == nil {
				t.Fatal("the first call worked")
			}
			r.pass(5 * time.Minute)
			r.expect(r.must(r.complete(id)), commerce.Ready, refundNotice, commerce.CodePaymentFailed)
			r.expectOrders(canceled)
		})
	}
}

func TestANoticeOutlivesARequestThatFailed(t *testing.T) {
	r := newRig(t)
	id, charge := r.charged()
	r.psp.pay(charge, 1998)
	r.pass(time.Minute)
	r.fail("quote", down)
	r.expectShopFailure(r.complete(id))
	r.expect(r.get(id), commerce.Ready, refundNotice, commerce.CodePaymentFailed)
}

func TestADeletedOrderCountsAsCancelled(t *testing.T) {
	for name, lacks := range map[string][]adapters.Operation{"by order and find": nil, "by find alone": {adapters.OpOrder}} {
		t.Run("unpaid, "+name, func(t *testing.T) {
			r := newRig(t, lacks...)
			id, charge := r.charged()
			r.shop.orders = nil
			r.pass(time.Minute)
			r.expect(r.get(id), commerce.Completing) // the shop's search may lag
			r.pass(10 * time.Minute)
			r.expect(r.get(id), commerce.Ready, commerce.CodePaymentFailed)
			if !charge.Closed {
				t.Error("the charge can still be paid")
			}
			r.expectAttention()
		})
		t.Run("paid, "+name, func(t *testing.T) {
			r := newRig(t, lacks...)
			_, charge := r.charged()
			r.shop.orders = nil
			r.psp.pay(charge, 1999)
			r.pass(time.Hour)
			r.expectRefunded(1999)
			r.expectAttention(kindOrderMissing)
		})
	}
}

func TestAnOrderThatVanishesOnceItMayBePaidIsNotRefunded(t *testing.T) {
	r := newRig(t)
	_, charge := r.charged()
	r.fail("mark_paid", crashAfter)
	r.psp.pay(charge, 1999)
	r.pass(5 * time.Second)
	r.shop.orders = nil
	r.pass(time.Hour)
	r.expectRefunded(0)
	r.expectAttention(kindStalled)
}

func TestMoneyReturnedAtTheBank(t *testing.T) {
	for _, returned := range []commerce.Money{1999, 999} {
		t.Run("before the shop took it buys nothing", func(t *testing.T) {
			r := newRig(t)
			_, charge := r.charged()
			r.keepFailing("mark_paid", down)
			r.psp.pay(charge, 1999)
			r.pass(3 * time.Hour)
			charge.Payments[0].Returned = returned
			clear(r.faults)
			r.pass(time.Hour)
			r.expectOrders(canceled)
			r.expectRefunded(1999 - returned)
			r.expectAttention()
		})
	}
	t.Run("afterwards needs attention, once", func(t *testing.T) {
		r := newRig(t)
		_, charge := r.charged()
		r.psp.pay(charge, 1999)
		r.pass(time.Minute)
		charge.Payments[0].Returned = 1999
		r.pass(time.Hour)
		r.expectAttention(kindPaymentReturned)
		r.closeCases(kindPaymentReturned)
		r.shop.cancel(r.shop.orders[0])
		r.pass(6 * time.Hour)
		r.expectAttention()
	})
}

func TestAnUndoneOrderIsReportedOnce(t *testing.T) {
	r := newRig(t)
	id, charge := r.charged()
	r.psp.pay(charge, 1999)
	r.pass(time.Minute)
	r.shop.cancel(r.shop.orders[0])
	r.pass(time.Hour)
	r.closeCases(kindPaidOrderUndone)
	r.shop.orders[0].Status = commerce.OrderRefunded
	if err := r.wake(id, charge.ID, store.SubjectOrder); err != nil || !r.get(id).Order.Reached(commerce.OrderRefunded) {
		t.Fatalf("the refund was not seen: %v", err)
	}
	charge.Payments[0].Returned = 1999
	r.pass(6 * time.Hour)
	r.expectAttention()
}

func TestAWithdrawalAfterDeliveryIsSeen(t *testing.T) {
	r := newRig(t)
	_, charge := r.charged()
	r.psp.pay(charge, 1999)
	r.pass(time.Minute)
	r.shop.orders[0].Status = commerce.OrderDelivered
	r.pass(8 * 24 * time.Hour)
	r.shop.orders[0].Status = commerce.OrderRefunded
	r.pass(2 * time.Hour)
	r.expectAttention(kindPaidOrderUndone)
}

func TestAnOrderPaidInTheShopAndByPixNeedsAttention(t *testing.T) {
	r := newRig(t)
	id, charge := r.charged()
	r.shop.orders[0].Status = paid
	r.psp.pay(charge, 1999)
	r.pass(time.Minute)
	r.expect(r.get(id), commerce.Completed)
	r.expectAttention(kindPaidElsewhere)
}

func TestASlowPaymentThatRevivesACancelledOrderIsNotAlsoRefunded(t *testing.T) {
	r := newRig(t)
	_, charge := r.charged()
	r.fail("mark_paid", slow)
	r.psp.pay(charge, 1999)
	r.pass(5 * time.Second)
	r.shop.cancel(r.shop.orders[0])
	r.pass(time.Hour)
	r.expectOrders(paid)
	r.expectRefunded(0)
}

func TestAShippedOrderIsNotRefundedForItsEditedTotal(t *testing.T) {
	r := newRig(t, adapters.OpMarkPaid)
	_, charge := r.charged()
	r.fail("place", lostReply)
	r.keepFailing("find", down)
	r.psp.pay(charge, 1999)
	r.pass(time.Minute)
	r.shop.orders[0].Total += 100
	r.shop.orders[0].Status = commerce.OrderShipped
	clear(r.faults)
	r.pass(time.Hour)
	r.expectOrders(commerce.OrderShipped)
	r.expectRefunded(0)
	r.expectAttention(kindTotalEdited)
}

func TestAShippedOrderIsNotRefundedForAPartThatWentBack(t *testing.T) {
	r := newRig(t)
	_, charge := r.charged()
	r.keepFailing("order", misconfigured)
	r.psp.pay(charge, 1999)
	r.pass(time.Hour)
	r.shop.orders[0].Status = commerce.OrderShipped
	charge.Payments[0].Returned = 100
	r.pass(time.Hour)
	clear(r.faults)
	r.pass(2 * time.Hour)
	r.expectRefunded(0)
	r.expectAttention(kindPaidElsewhere, kindPaymentReturned)
}

func TestMoneyReturnedWhileAnOutcomeIsUnknownBuysNothing(t *testing.T) {
	for operation, lacks := range map[string][]adapters.Operation{"mark_paid": nil, "place": {adapters.OpMarkPaid}} {
		t.Run(operation, func(t *testing.T) {
			r := newRig(t, lacks...)
			id, charge := r.charged()
			r.fail(operation, lostRequest)
			r.before[operation] = func() {
				r.keepFailing("order", lostRequest)
				r.keepFailing("find", lostRequest)
			}
			r.psp.pay(charge, 1999)
			r.pass(time.Hour)
			charge.Payments[0].Returned = 1999
			r.pass(time.Hour)
			clear(r.faults)
			r.pass(2 * time.Hour)
			if r.get(id).Order != nil {
				t.Error("sold for money that has gone back")
			}
			r.expectRefunded(0)
			r.expectAttention()
		})
	}
}
