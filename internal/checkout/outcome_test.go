package checkout

import (
	"errors"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestALostReplyIsLookedUpAtOnce(t *testing.T) {
	r := newRig(t)
	r.fail("place", lostReply)
	r.charged()
	r.expectOrders(held)
}

func TestAbsentCountsOnlyAfterTheSettlingTime(t *testing.T) {
	for _, outcome := range []fault{slow, lostRequest} {
		t.Run(string(outcome), func(t *testing.T) {
			r := newRig(t)
			id := r.ready()
			r.fail("place", outcome)
			r.key = "one"
			r.expectShopFailure(r.complete(id))
			r.setClock(r.now.Add(settlingTime / 2))
			r.expectShopFailure(r.complete(id))
			r.expectShopFailure(r.update(id, commerce.Change{Lines: lines("ebook", 1), Pix: choosePix.Pix}))
			r.expectOrders()
			r.setClock(r.now.Add(settlingTime / 2))
			r.expect(r.must(r.complete(id)), commerce.Completing)
			r.expectOrders(held)
		})
	}
}

func TestASearchThatLagsBehindALateOrderIsNoDeletion(t *testing.T) {
	r := newRig(t, adapters.OpMarkPaid, adapters.OpOrder)
	r.before["place"] = func() { r.shop.searchableAt = r.now.Add(settlingTime / 2) }
	_, charge := r.charged()
	r.pass(5 * time.Minute)
	r.shop.prices["ebook"]++
	r.psp.pay(charge, 1999)
	r.pass(time.Hour)
	r.expectRefunded(1999)
	r.expectOrders(canceled)
}

func TestAnOrderThatTurnsUpAfterACancellationIsCancelled(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.fail("place", slow)
	r.expectShopFailure(r.complete(id))
	r.expect(r.must(r.cancel(id)), commerce.Canceled)
	r.pass(5 * time.Minute)
	r.expectOrders(canceled)
}

func TestWithoutFindAnUnknownOutcomeWaitsForTheOperator(t *testing.T) {
	r := newRig(t, adapters.OpFind)
	id := r.ready()
	r.fail("place", lostReply)
	r.expect(r.must(r.complete(id)), commerce.Escalated, "order_unconfirmed")
	r.pass(time.Hour)
	r.expect(r.must(r.complete(id)), commerce.Escalated, "order_unconfirmed")
	r.expect(r.must(r.update(id, commerce.Change{Lines: lines("ebook", 2)})), commerce.Escalated, "order_unconfirmed")
	r.expectOrders(held)
	r.expectAttention(kindStalled)
	if len(r.psp.charges) != 0 {
		t.Error("a charge was issued")
	}
}

func TestACallThatDidNothingLeavesNothing(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.key = "one"
	for range 10 {
		r.fail("place", down, misconfigured)
		r.expectShopFailure(r.complete(id))
		r.expectShopFailure(r.complete(id))
	}
	r.pass(time.Hour)
	r.expectOrders()
	r.expect(r.must(r.complete(id)), commerce.Completing)
	r.expectOrders(held)
}

func TestEveryCrashEndsInOnePaidOrder(t *testing.T) {
	for _, operation := range []string{"quote", "place", "create", "read", "order", "mark_paid"} {
		for _, when := range []fault{crashBefore, crashAfter} {
			t.Run(operation+" "+string(when), func(t *testing.T) {
				r := newRig(t)
				id := r.ready()
				r.fail(operation, when)
				r.key = "one"
				view, err := r.complete(id)
				if errors.Is(err, errCrashed) {
					r.pass(3 * time.Minute)
					view, err = r.complete(id)
				}
				r.psp.pay(r.psp.find(r.must(view, err).Charge.ID), 1999)
				r.pass(5 * time.Minute)
				r.expect(r.get(id), commerce.Completed)
				r.expectOrders(paid)
				if len(r.psp.charges) != 1 || len(r.faults[operation]) != 0 {
					t.Errorf("%d charges, and faults left: %v", len(r.psp.charges), r.faults)
				}
			})
		}
	}
}

func TestAPaymentIsNotMarkedTwice(t *testing.T) {
	for _, outcome := range []fault{slow, lostReply, lostRequest} {
		r := newRig(t)
		id, charge := r.charged()
		r.fail("mark_paid", outcome)
		r.psp.pay(charge, 1999)
		r.pass(5 * time.Minute)
		r.expect(r.get(id), commerce.Completed)
		r.expectOrders(paid)
	}
}

func TestARefusalThatMayEchoOurOwnCallRefundsNobody(t *testing.T) {
	r := newRig(t, adapters.OpFind, adapters.OpOrder)
	_, charge := r.charged()
	r.fail("mark_paid", lostReply, down)
	for range 20 {
		r.fail("mark_paid", refused)
	}
	r.psp.pay(charge, 1999)
	r.pass(10 * time.Minute)
	r.expectRefunded(0)
	r.expectOrders(paid)
	r.expectAttention(kindStalled)
}

func TestAChargeIsIssuedWhenThePSPIsBack(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.fail("create", lostReply, down)
	r.expectPSPFailure(r.complete(id))
	r.pass(time.Minute)
	if view := r.get(id); view.Status != commerce.Completing || view.Charge == nil || len(r.psp.charges) != 1 {
		t.Errorf("the checkout is %s with the charge %+v, of %d", view.Status, view.Charge, len(r.psp.charges))
	}
	r.expectOrders(held)
}

func TestAChargeThatThePSPRefusesReleasesTheOrder(t *testing.T) {
	r := newRig(t)
	r.fail("create", refused)
	r.expect(r.must(r.complete(r.ready())), commerce.Ready, commerce.CodePaymentFailed)
	r.expectOrders(canceled)
}

func TestThereIsOneWriter(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.before["place"] = func() {
		if _, err := r.complete(id); !errors.Is(err, ErrBusy) {
			t.Errorf("a second writer got %v; want ErrBusy", err)
		}
	}
	r.must(r.complete(id))
	r.expectOrders(held)
}

func TestAWriterThatLostItsLeaseStops(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.before["quote"] = func() {
		r.setClock(r.now.Add(10 * time.Minute))
		r.expect(r.must(r.cancel(id)), commerce.Canceled)
	}
	if _, err := r.complete(id); !errors.Is(err, store.ErrFenced) {
		t.Errorf("the stalled writer got %v; want ErrFenced", err)
	}
	r.expect(r.get(id), commerce.Canceled)
	r.expectOrders()
}

func TestTheStateOfAQuotePassesToItsOrder(t *testing.T) {
	r := newRig(t)
	id, _ := r.charged()
	r.must(r.update(id, commerce.Change{Buyer: &commerce.Buyer{LastName: "Silva"}, MergeBuyer: true, Pix: choosePix.Pix}))
	// The fake adds a letter for each quote.
	if first, second := r.shop.orders[0].purchase.State.Load(), r.shop.orders[1].purchase.State.Load(); string(first) != "qq" || string(second) != "q" {
		t.Errorf("the orders got the states %q and %q", first, second)
	}
}
