package adaptertest

import (
	"context"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// sale is a purchase, as the gateway keeps it between calls.
type sale struct {
	adapters.Purchase
	// closed says that there is nothing left to cancel.
	closed bool
}

// newSale goes through a checkout for one of each item, up to where it is placed.
func (t *trial) newSale(ids ...string) *sale {
	t.Helper()
	s := &sale{Purchase: adapters.Purchase{
		Reference: hosttest.NewID(), CheckoutID: "chk_" + hosttest.NewID(), Agent: "https://agent.example/contract-suite",
		StartedAt: t.Host.Now(), Basket: commerce.Basket{Buyer: *t.Buyer}, State: &adapters.MemoryState{},
	}}
	for _, id := range given(ids...) {
		s.Basket.Items = append(s.Basket.Items, commerce.Item{ID: id, Quantity: 1})
	}
	if ids[0] != t.Digital && !t.shop.NoShipping {
		s.Basket = t.addressed(s.Basket, *t.Address)
	}
	if len(ids) > 1 && !t.shop.NoCoupons {
		s.Basket.Coupons = given(t.Coupon)
	}
	s.Quote = t.quote(s.Basket, s.State)
	if options := s.Quote.ShippingOptions; s.Quote.NeedsShipping && len(options) > 0 {
		// Shops choose the first by themselves, so only another shows that the choice is sent.
		s.Basket.ShippingOption = options[len(options)-1].ID
		s.Quote = t.quote(s.Basket, s.State)
	}
	s.Quote.Problems = nil
	if !t.shop.HoldsOrders() {
		s.pay()
	}
	return s
}

func (s *sale) pay() *sale {
	s.Payment = &commerce.Payment{Method: "pix", ID: "E" + s.Reference[1:], Amount: s.Quote.Total, PaidAt: s.StartedAt}
	return s
}

// copy has a state of its own.
func (s *sale) copy() *sale {
	copied := *s
	copied.State = &adapters.MemoryState{Data: slices.Clone(s.State.Load())}
	return &copied
}

func (t *trial) canPlace() bool {
	return t.shop.HoldsOrders() || (t.shop.Placer != nil && t.MayPay)
}

func (t *trial) needPlace() {
	t.Helper()
	t.SkipUnless(t.shop.Placer != nil, "the adapter places no orders")
	t.SkipUnless(t.canPlace(), "the adapter places only paid orders, and the subject lacks MayPay")
}

// placing is the call of Place. Whatever order comes back is cancelled in the end.
func (t *trial) placing(s *sale, order *commerce.ShopOrder) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		if *order, err = t.shop.Placer.Place(ctx, s.Purchase); err == nil {
			t.adopt(s, *order)
		}
		return err
	}
}

func (t *trial) place(s *sale) (order commerce.ShopOrder) {
	t.Helper()
	t.Must("placing", t.call(t.placing(s, &order)))
	want := commerce.OrderHeld
	if s.Payment != nil {
		want = commerce.OrderPaid
	}
	t.expectOrder("Place", order, s, want)
	return order
}

func (t *trial) placedSale() *sale {
	t.Helper()
	s := t.newSale(t.Item)
	t.place(s)
	return s
}

func (t *trial) adopt(s *sale, order commerce.ShopOrder) {
	if s.OrderID == "" {
		t.Cleanup(func() { t.release(s) })
	}
	s.OrderID = order.ID
}

// release cancels the sale's order if it is still unpaid.
func (t *trial) release(s *sale) {
	if s.closed || s.OrderID == "" || !t.shop.HoldsOrders() {
		return
	}
	s.closed, s.Payment = true, nil
	if err := t.call(t.canceling(s)); err != nil {
		t.Errorf("order %s is left in the shop: cancelling it: %v", s.OrderID, err)
	}
}

func (t *trial) expectOrder(from string, order commerce.ShopOrder, s *sale, want commerce.OrderStatus) {
	t.Helper()
	if order.ID == "" || order.ID != s.OrderID || !reached(order, want) {
		t.Complain("%s returns the order %q as %q, want %q as %q", from, order.ID, order.Status, s.OrderID, want)
	}
	// Some shops empty an order that they cancel.
	if order.Total != s.Quote.Total && want != commerce.OrderCanceled {
		t.Complain("%s returns a total of %s, and the quote's was %s", from, order.Total, s.Quote.Total)
	}
}

// reached allows for a shop that delivers digital goods as they are paid.
func reached(order commerce.ShopOrder, status commerce.OrderStatus) bool {
	return order.Status == status || (status == commerce.OrderPaid && order.Status.Paid())
}

// find looks for the sale's order. One that is expected has the shop's settling
// time to show.
func (t *trial) find(s *sale, expected bool) (order commerce.ShopOrder, found bool) {
	t.Helper()
	purchase := s.Purchase
	if purchase.Basket.HandOver == "" {
		purchase.OrderID = ""
	}
	for deadline := time.Now().Add(t.shop.SettlingTime); ; time.Sleep(min(t.shop.SettlingTime/10, time.Second)) {
		t.Must("finding", t.call(func(ctx context.Context) (err error) {
			order, found, err = t.shop.Finder.Find(ctx, purchase)
			return err
		}))
		if found || !expected || time.Now().After(deadline) {
			return order, found
		}
	}
}

// read reads the order as the gateway does, if the adapter can.
func (t *trial) read(s *sale) (order commerce.ShopOrder, able bool) {
	t.Helper()
	switch {
	case t.shop.OrderReader != nil:
		t.Must("reading the order", t.call(func(ctx context.Context) (err error) {
			order, err = t.shop.OrderReader.Order(ctx, s.Purchase)
			return err
		}))
	case t.shop.Finder != nil:
		order, _ = t.find(s, true)
	default:
		return order, false
	}
	return order, true
}
