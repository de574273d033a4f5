package checkout

import (
	"errors"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestNothingIsChargedUnseen(t *testing.T) {
	for _, price := range []commerce.Money{1500, 2500} {
		t.Run("the quote changes to "+price.String(), func(t *testing.T) {
			r := newRig(t)
			id := r.ready()
			r.shop.prices["ebook"] = price
			view := r.must(r.complete(id))
			r.expect(view, commerce.Ready, "total_changed")
			r.expectOrders()
			if view = r.must(r.complete(id)); view.Charge.Amount != price {
				t.Errorf("the charge is for %s", view.Charge.Amount)
			}
		})
		t.Run("the order is placed at "+price.String(), func(t *testing.T) {
			r := newRig(t)
			id := r.ready()
			r.before["place"] = func() { r.shop.prices["ebook"] = price }
			view := r.must(r.complete(id))
			r.expect(view, commerce.Ready, "total_changed")
			r.expectOrders(canceled)
			if view.Quote.Total != price || len(r.psp.charges) != 0 {
				t.Errorf("the total shown is %s, with %d charges", view.Quote.Total, len(r.psp.charges))
			}
		})
	}
	t.Run("in a create", func(t *testing.T) {
		r := newRig(t)
		r.expect(r.must(r.create(commerce.Change{Lines: lines("ebook", 1), Buyer: &ana, Pix: choosePix.Pix})), commerce.Ready)
		r.expectOrders()
	})
	t.Run("in the update that changes the total", func(t *testing.T) {
		r := newRig(t)
		r.expect(r.must(r.update(r.ready(), commerce.Change{Lines: lines("ebook", 2), Pix: choosePix.Pix})), commerce.Ready, "total_changed")
		r.expectOrders()
	})
	t.Run("after a reply that failed", func(t *testing.T) {
		r := newRig(t)
		id := r.ready()
		r.before["place"] = func() {
			r.shop.prices["ebook"] = 2500
			r.fail("quote", down)
		}
		r.expectShopFailure(r.complete(id))
		r.expect(r.must(r.complete(id)), commerce.Ready, "total_changed")
		r.expectOrders(canceled)
	})
}

func TestAShopThatNeverPlacesWhatItQuotesGetsTheBuyer(t *testing.T) {
	r := newRig(t)
	r.shop.surcharge = 100
	r.expect(r.must(r.complete(r.ready())), commerce.Escalated, "total_changed", "shop_refused")
	r.expectOrders(canceled)
}

func TestARefusalReachesTheAgentOnce(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.before["place"] = func() { r.shop.stock["ebook"] = 0 }
	r.expect(r.must(r.complete(id)), commerce.Incomplete, commerce.CodeOutOfStock)
}

func TestAttemptsAreCapped(t *testing.T) {
	overLimit := func(r *rig, id string) {
		r.t.Helper()
		orders := len(r.shop.orders)
		r.expect(r.must(r.complete(id)), commerce.Escalated, "limit_reached")
		if len(r.shop.orders) != orders {
			r.t.Error("an order was placed past the limit")
		}
	}
	t.Run("per checkout", func(t *testing.T) {
		r := newRig(t)
		id := r.ready()
		for range 5 {
			r.must(r.complete(id))
			r.pass(31 * time.Minute)
		}
		overLimit(r, id)
	})
	t.Run("per mailbox, unless paid", func(t *testing.T) {
		r := newRig(t)
		r.engine.Config.Limits.AttemptsPerEmail = 1
		_, charge := r.charged()
		tagged := r.must(r.create(commerce.Change{Lines: lines("ebook", 1), Buyer: &commerce.Buyer{FirstName: "A", Email: "Ana+2@example.com"}})).ID
		overLimit(r, tagged)
		r.psp.pay(charge, 1999)
		r.pass(time.Minute)
		r.expect(r.must(r.complete(tagged)), commerce.Completing)
	})
	t.Run("open orders, for strangers together", func(t *testing.T) {
		r := newRig(t)
		r.engine.Config.Strangers.OpenOrders = 1
		r.caller.Approved = true
		r.charged()
		r.charged()
		r.caller.Approved = false
		r.charged()
		r.caller.Identity = "https://another.example/profile"
		id := r.ready()
		overLimit(r, id)
		r.pass(time.Hour)
		r.expect(r.must(r.complete(id)), commerce.Completing)
	})
	t.Run("units held", func(t *testing.T) {
		r := newRig(t)
		r.charged()
		overLimit(r, r.must(r.create(commerce.Change{Lines: lines("ebook", 200), Buyer: &ana})).ID)
		r.expect(r.must(r.complete(r.must(r.create(commerce.Change{Lines: lines("ebook", 199), Buyer: &ana})).ID)), commerce.Completing)
	})
	t.Run("placements per hour", func(t *testing.T) {
		r := newRig(t)
		r.engine.Config.Strangers.PlacementsPerHour = 1
		first, _ := r.charged()
		r.must(r.cancel(first))
		id := r.ready()
		overLimit(r, id)
		r.pass(time.Hour)
		r.expect(r.must(r.complete(id)), commerce.Completing)
	})
}

func TestACheckoutExistsOnlyForItsOwner(t *testing.T) {
	r := newRig(t)
	id, charge := r.charged()
	r.psp.pay(charge, 1999)
	orderID := r.must(r.complete(id)).Order.ID
	if _, err := r.engine.Order(t.Context(), r.caller, orderID); err != nil {
		t.Fatal(err)
	}
	for _, r.caller.Identity = range []string{"https://another.example/profile", ""} {
		_, getErr := r.engine.Get(t.Context(), r.caller, id)
		_, orderErr := r.engine.Order(t.Context(), r.caller, orderID)
		_, updateErr := r.update(id, choosePix)
		_, completeErr := r.complete(id)
		_, cancelErr := r.cancel(id)
		for i, err := range []error{getErr, orderErr, updateErr, completeErr, cancelErr} {
			if !errors.Is(err, store.ErrNotFound) {
				t.Errorf("operation %d by %q gave %v; want ErrNotFound", i, r.caller.Identity, err)
			}
		}
	}
}
