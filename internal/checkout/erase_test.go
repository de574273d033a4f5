package checkout

import (
	"encoding/json/v2"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

var zuleidesVase = commerce.Change{
	Lines: lines("vase", 1), Delivery: shipTo(paulista, "pac"),
	Buyer: &commerce.Buyer{FirstName: "Zuleide", LastName: "Quaresma", Email: "zq@example.com", Phone: "11987654321", TaxID: "11144477735", TaxIDKind: commerce.CPF},
}

func (r *rig) erase(id string) {
	r.t.Helper()
	c, err := r.engine.Store.Lease(r.t.Context(), id, r.now.Add(time.Minute))
	if err == nil {
		Erase(c, r.now)
		err = r.engine.Store.Commit(r.t.Context(), c, store.Commit{})
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

func TestAnErasedOrderIsFollowedWithoutItsBuyerComingBack(t *testing.T) {
	r := newRig(t)
	id := r.must(r.create(zuleidesVase)).ID
	r.psp.pay(r.psp.find(r.must(r.complete(id)).Charge.ID), 11500)
	r.pass(time.Minute)
	order := r.shop.orders[0]
	order.Status, order.Notes = commerce.OrderShipped, []string{"Zuleide, deixamos com o porteiro."}
	order.Shipments = []commerce.Shipment{{TrackingNumber: "AA1BR", TrackingURL: "https://rastreio.example/?nome=Zuleide"}}
	order.Invoice = commerce.Invoice{AccessKey: strings.Repeat("1", 44), DANFEURL: "https://nfe.example/Zuleide"}
	order.Returns = []commerce.Return{{ID: "1", Status: commerce.ReturnPending, Reason: "Zuleide não gostou"}, {ID: "2", Reason: "defect"}}
	r.pass(10 * time.Minute)
	before := len(r.stored(id).Order.Events)

	r.erase(id)
	if r.pass(10 * time.Minute); len(r.stored(id).Order.Events) != before || before != 5 {
		t.Errorf("%d events have become %+v", before, r.stored(id).Order.Events)
	}
	order.Status, order.Notes = commerce.OrderDelivered, append(order.Notes, "Obrigado, Zuleide!")
	r.pass(time.Hour)
	if _, err := r.engine.Refund(t.Context(), RefundOrder{CheckoutID: id, Key: "k"}); err != nil {
		t.Fatal(err)
	}
	r.expectRefunded(11500)
	r.expectAttention()
	r.expect(r.must(r.complete(id)), commerce.Completed)
	r.must(r.update(id, zuleidesVase))

	c := r.stored(id)
	c.KeptFor = 0 // JSON has no form for it
	text, err := json.Marshal(c, json.OmitZeroStructFields(true))
	for _, part := range []string{"Zuleide", "Quaresma", "zq@", "987654321", "11144477735", "Paulista", "01310100"} {
		if err != nil || strings.Contains(string(text), part) {
			t.Errorf("%v: %s is in %s", err, part, text)
		}
	}
	if !c.PlacedOrder().Reached(commerce.OrderDelivered) || len(r.shop.orders) != 1 {
		t.Errorf("the events are %+v, of %d orders", c.Order.Events, len(r.shop.orders))
	}
}

func TestAnErasedCheckoutBuysNothingAndReturnsALatePayment(t *testing.T) {
	r := newRig(t)
	id, charge := r.charged()
	r.pass(time.Hour)
	r.erase(id)
	r.expect(r.must(r.complete(id)), commerce.Canceled, alreadyCanceled.Code)
	r.psp.pay(charge, 1999)
	r.pass(5 * time.Hour)
	r.expectOrders(canceled)
	r.expectRefunded(1999)
}

func TestAnErasedCustomersCheckoutIsNoOtherCustomers(t *testing.T) {
	r := newRig(t)
	r.caller.Customer.ID = "zuleide"
	id := r.ready()
	r.erase(id)
	r.caller.Customer.ID = "rui"
	if _, err := r.engine.Get(t.Context(), r.caller, id); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("another customer got %v", err)
	}
}

func TestAnAdaptersStateLosesOnlyTheBuyer(t *testing.T) {
	m := maskOf(tidy(apply(commerce.Terms{}, zuleidesVase)))
	for state, want := range map[string]string{
		`{"kept":{"quote":1000,"cpf":11144477735,"to":["Sra. QUARESMA","x"]},"cookies":{"u":"zq%40example.com","zuleide":"a1"}}`: `{"kept":{"quote":1000,"cpf":0,"to":["","x"]},"cookies":{"u":"","zuleide":"a1"}}`,
		`{"order":9007199254740993,"token":"xzuleidex"}`: `{"order":9007199254740993,"token":"xzuleidex"}`,
		"draft 77":                  "draft 77",
		"draft 77 of 11 98765-4321": "",
		"":                          "",
	} {
		if got := string(m.applyToState([]byte(state))); got != want {
			t.Errorf("%s became %s; want %s", state, got, want)
		}
	}
}

func TestAJobThatOutlivesItsCheckoutEnds(t *testing.T) {
	if err := newRig(t).engine.Reconcile(t.Context(), store.ReconcileJob{CheckoutID: "chk_deleted", Ticket: 1}); err != nil {
		t.Error(err)
	}
}

func TestACheckoutIsKeptForItsShopsLifetime(t *testing.T) {
	r := newRig(t)
	r.engine.Config.Lifetimes.Abandoned *= 2
	if kept := r.stored(r.ready()).KeptFor; kept != 60*24*time.Hour {
		t.Errorf("it is kept for %s", kept)
	}
}
