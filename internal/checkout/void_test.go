package checkout

import (
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestAnUpdateThatChangesNothingKeepsTheAttempt(t *testing.T) {
	r := newRig(t)
	whole := commerce.Change{Lines: lines("vase", 1), Buyer: &ana, Delivery: shipTo(paulista, "pac")}
	id := r.must(r.create(whole)).ID
	first := r.must(r.update(id, choosePix)).Charge

	retyped := paulista
	retyped.State, retyped.PostalCode, retyped.City = "sp", "01310-100", " São  Paulo\r\n"
	whole.Delivery, whole.Buyer = shipTo(retyped, "pac"), &commerce.Buyer{FirstName: "Ana", Email: "ANA@example.com"}
	view := r.must(r.update(id, whole))
	r.expect(view, commerce.Ready)
	if view.Charge == nil || view.Charge.ID != first.ID {
		t.Errorf("the charge is %+v; want the first", view.Charge)
	}
	r.expectOrders(held)
}

func TestAnUpdateThatChangesTheOrderVoidsTheAttemptBeforePricing(t *testing.T) {
	r := newRig(t)
	id := r.must(r.create(commerce.Change{Lines: lines("vase", 1), Buyer: &ana, Delivery: shipTo(paulista, "pac")})).ID
	r.must(r.complete(id))
	moved := paulista
	moved.Line1 = "Av. Paulista, 2000"
	view := r.must(r.update(id, commerce.Change{Delivery: shipTo(moved, "pac")}))
	// Had the first order still held the only vase, it would be out of stock.
	r.expect(view, commerce.Ready)
	if view.Charge != nil || !r.psp.charges[0].Closed {
		t.Error("the old charge is still there")
	}
	r.expectOrders(canceled)
}

func TestAnInvalidValueVoidsTheAttemptToo(t *testing.T) {
	r := newRig(t)
	id, _ := r.charged()
	view := r.must(r.update(id, commerce.Change{Buyer: &commerce.Buyer{Phone: "12"}, MergeBuyer: true}))
	r.expect(view, commerce.Incomplete, "invalid_phone")
	r.expectOrders(canceled)
}

func TestAVoidThatFindsTheChargePaidSettlesIt(t *testing.T) {
	voids := map[string]func(*rig, string){
		"update": func(r *rig, id string) {
			r.expect(r.must(r.update(id, commerce.Change{Lines: lines("ebook", 2)})), commerce.Completed, "checkout_completed")
		},
		"cancel": func(r *rig, id string) { r.expect(r.must(r.cancel(id)), commerce.Completed, "checkout_completed") },
		"expiry": func(r *rig, _ string) { r.pass(time.Hour) },
	}
	for name, void := range voids {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			id, charge := r.charged()
			r.before["remove"] = func() { r.psp.pay(charge, 1999) }
			void(r, id)
			if view := r.get(id); view.Status != commerce.Completed || view.Terms.Lines[0].Quantity != 1 {
				t.Errorf("the checkout is %s with %+v", view.Status, view.Terms.Lines)
			}
			r.expectOrders(paid)
			r.expectRefunded(0)
		})
	}
}

func TestAnOrderIsKeptWhileItsChargeMayBePaid(t *testing.T) {
	for _, operation := range []string{"read", "remove"} {
		t.Run(operation, func(t *testing.T) {
			r := newRig(t)
			id, _ := r.charged()
			r.fail(operation, down, down)
			r.expectPSPFailure(r.cancel(id))
			r.expectOrders(held)
			if view := r.get(id); view.Charge != nil || view.Status.Final() {
				t.Errorf("the checkout is %s with the charge %+v", view.Status, view.Charge)
			}
			r.pass(time.Minute)
			r.expectOrders(canceled)
			r.expect(r.must(r.cancel(id)), commerce.Canceled)
		})
	}
}

func TestACancellationDoesNotWaitForTheShop(t *testing.T) {
	r := newRig(t)
	id, _ := r.charged()
	r.fail("cancel", slow)
	r.expect(r.must(r.cancel(id)), commerce.Canceled)
	r.expect(r.must(r.cancel(id)), commerce.Canceled, "checkout_canceled")
	r.pass(5 * time.Minute)
	r.expectOrders(canceled)
}

func TestAnOrderThatTheMerchantTookAsPaidIsNotCancelled(t *testing.T) {
	r := newRig(t)
	r.charged()
	r.shop.orders[0].Status = commerce.OrderShipped
	r.pass(time.Hour)
	r.expectOrders(commerce.OrderShipped)
	r.expectAttention(kindOrderLeft)
}

func TestTheChargeOfAnOrderThatTheShopCancelsIsRemoved(t *testing.T) {
	r := newRig(t)
	id, charge := r.charged()
	r.shop.cancel(r.shop.orders[0])
	r.pass(time.Minute)
	r.expect(r.get(id), commerce.Ready, commerce.CodePaymentFailed)
	if !charge.Closed {
		t.Error("the charge can still be paid")
	}
	r.expectOrders(canceled)
}

func TestAChargeExpiresByOurClock(t *testing.T) {
	r := newRig(t)
	id, charge := r.charged()
	r.pass(30*time.Minute - time.Second)
	if r.get(id).Charge == nil {
		t.Fatal("the charge went early")
	}
	r.setClock(r.now.Add(time.Second))
	if view := r.get(id); view.Charge != nil {
		t.Error("an expired charge is shown before its job has run")
	}
	r.pass(time.Second)
	r.expect(r.get(id), commerce.Ready, commerce.CodePaymentExpired)
	if !charge.Closed {
		t.Error("the charge was not removed")
	}
	view := r.must(r.complete(id))
	r.expect(view, commerce.Completing)
	if view.Charge.ID == charge.ID {
		t.Error("the new attempt has the old charge")
	}
	r.expectOrders(canceled, held)
}

func TestACheckoutExpiresWithNoJob(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	if !r.stored(id).JobAt.IsZero() {
		t.Error("a quote has a job")
	}
	r.pass(6 * time.Hour)
	r.expect(r.get(id), commerce.Canceled)
	r.expect(r.must(r.complete(id)), commerce.Canceled, "checkout_canceled")
	r.expectOrders()
}

func TestAChargeDoesNotOutliveItsCheckout(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.pass(6*time.Hour - time.Minute)
	view := r.must(r.complete(id))
	if !view.Charge.ExpiresAt.Equal(view.ExpiresAt) {
		t.Errorf("the charge ends at %v and the checkout at %v", view.Charge.ExpiresAt, view.ExpiresAt)
	}
	// Paid in time, and found only when the checkout has expired.
	r.psp.pay(r.psp.charges[0], 1999)
	r.setClock(r.now.Add(time.Hour))
	if status := r.get(id).Status; status.Final() {
		t.Errorf("the checkout is %s before its charge has been read", status)
	}
	r.pass(time.Second)
	r.expect(r.get(id), commerce.Completed)
}
