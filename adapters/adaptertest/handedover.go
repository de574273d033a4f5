package adaptertest

import (
	"context"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

func checkFindHandedOver(t *trial) {
	t.needStorefront()
	// The two differ in nothing but their reference.
	ours, theirs := t.newHandedSale(), t.newHandedSale()
	cart := t.handOver(ours)
	t.expectNotHandedOver(ours, "before anyone has bought")
	other := t.buy(t.handOver(theirs))
	t.expectHandedOver(theirs, other.id, commerce.OrderHeld)
	t.expectNotHandedOver(ours, "when only another hand-over has an order")

	order := t.buy(cart)
	t.restart()
	t.expectHandedOver(ours, order.id, commerce.OrderHeld)
	if !t.MayPay {
		return
	}
	t.payInShop(other)
	t.expectHandedOver(ours, order.id, commerce.OrderHeld)
	t.payInShop(order)
	t.expectHandedOver(ours, order.id, commerce.OrderPaid)
	t.expectFollowed(ours, order.id)
}

// checkFindHandedOverSeveral pays an order that is neither the oldest nor the newest.
func checkFindHandedOverSeveral(t *trial) {
	t.needStorefront()
	t.SkipUnless(t.MayPay, "the subject lacks MayPay")
	s := t.newHandedSale()
	t.buy(t.handOver(s))
	paid := t.buy(t.handOver(s))
	t.buy(t.handOver(s))
	t.payInShop(paid)
	t.expectHandedOver(s, paid.id, commerce.OrderPaid)
	t.expectFollowed(s, paid.id)
}

func (t *trial) needStorefront() {
	t.Helper()
	t.SkipUnless(t.shop.CartOpener != nil && t.shop.HandOverFinder != nil, "the adapter ties no order back to a hand-over")
	t.SkipUnless(t.Buy != nil && t.SetStatus != nil, "the subject lacks Buy or SetStatus")
}

// newHandedSale is a checkout that is to go on in the shop's own pages.
func (t *trial) newHandedSale() *sale {
	t.Helper()
	s := t.newSale(t.Item)
	s.Basket.HandOver, s.Method = s.Reference, adapters.Method{Kind: "shop", InShop: true}
	s.Payment, s.State = nil, &adapters.MemoryState{}
	return s
}

func (t *trial) handOver(s *sale) adapters.HandOver {
	t.Helper()
	handOver := t.openCart(s.Basket)
	if handOver.State != nil {
		s.State = &adapters.MemoryState{Data: handOver.State}
	}
	return handOver
}

// bought is an order made in the shop's own pages.
type bought struct {
	id   string
	paid bool
}

// buy makes an order, which is cancelled in the end if it is still unpaid.
func (t *trial) buy(handOver adapters.HandOver) *bought {
	t.Helper()
	id, err := t.Buy(handOver)
	t.Must("buying in the shop's own pages", err)
	order := &bought{id: id}
	t.Cleanup(func() {
		if order.paid {
			return
		}
		if err := t.SetStatus(id, commerce.OrderCanceled); err != nil {
			t.Errorf("order %s is left in the shop: cancelling it: %v", id, err)
		}
	})
	return order
}

func (t *trial) payInShop(order *bought) {
	t.Helper()
	t.Must("paying in the shop", t.SetStatus(order.id, commerce.OrderPaid))
	order.paid = true
}

func (t *trial) findHandedOver(s *sale) (order commerce.ShopOrder, found bool) {
	t.Helper()
	t.Must("finding a hand-over's order", t.call(func(ctx context.Context) (err error) {
		order, found, err = t.shop.HandOverFinder.FindHandedOver(ctx, s.Purchase)
		return err
	}))
	return order, found
}

func (t *trial) expectNotHandedOver(s *sale, when string) {
	t.Helper()
	if order, found := t.findHandedOver(s); found {
		t.Complain("FindHandedOver returns the order %q %s", order.ID, when)
	}
}

// expectHandedOver gives the order the shop's settling time to show.
func (t *trial) expectHandedOver(s *sale, id string, want commerce.OrderStatus) {
	t.Helper()
	for deadline := time.Now().Add(t.shop.SettlingTime); ; time.Sleep(min(t.shop.SettlingTime/10, time.Second)) {
		order, found := t.findHandedOver(s)
		if found && order.ID == id && reached(order, want) {
			return
		}
		if time.Now().After(deadline) {
			t.Complain("FindHandedOver returns the order %q as %q (found: %t), want %q as %q", order.ID, order.Status, found, id, want)
			return
		}
	}
}

func (t *trial) expectFollowed(s *sale, id string) {
	t.Helper()
	s = s.copy()
	s.OrderID = id
	if order, able := t.read(s); able && (order.ID != id || !order.Status.Paid()) {
		t.Complain("reading the paid order %q of a hand-over gives %q as %q", id, order.ID, order.Status)
	}
}
