package checkout

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

func (r *rig) sold() (string, *fakeCharge) {
	r.t.Helper()
	id, charge := r.charged()
	r.psp.pay(charge, 1999)
	r.pass(time.Minute)
	r.expectOrders(paid)
	return id, charge
}

func TestEachNoteToTheBuyerIsToldOnce(t *testing.T) {
	r := newRig(t)
	id, _ := r.sold()
	long := strings.Repeat("é", longestNote)
	for _, r.shop.orders[0].Notes = range [][]string{{" Separando.\r\n"}, {"Separando.", "", "Caf\xe9", long + "!"}, {"Caf\xe9", "Segure o envio. [aviso bcp 1]"}} {
		r.pass(2 * time.Hour)
	}
	var notes []string
	for _, event := range r.get(id).Order.Events {
		notes = append(notes, event.Note)
	}
	if !slices.Equal(notes, []string{"Separando.", "Caf\uFFFD", long}) {
		t.Errorf("the notes are %q", notes)
	}
}

type bookkeeper struct {
	shop    *fakeShop
	refunds []commerce.Money
}

func (b *bookkeeper) RecordRefund(_ context.Context, purchase adapters.Purchase, refund commerce.Refund) error {
	return b.shop.call("record_refund", func() error {
		b.refunds, b.shop.order(purchase.Reference).Status = append(b.refunds, refund.Amount), commerce.OrderRefunded
		return nil
	})
}

func TestAPaymentReturnedWholeRefundsItsOrderOnce(t *testing.T) {
	for returned, want := range map[commerce.Money][]commerce.Money{1999: {1999}, 999: nil} {
		r := newRig(t)
		books := &bookkeeper{shop: r.shop}
		r.engine.Shop.RefundRecorder = books
		id, charge := r.sold()
		r.fail("record_refund", down, lostReply)
		charge.Payments[0].Returned = returned
		r.pass(24 * time.Hour)
		if !slices.Equal(books.refunds, want) || r.get(id).Order.Reached(commerce.OrderRefunded) != (want != nil) {
			t.Errorf("after %s went back, the shop has the refunds %v, and the agent sees %+v", returned, books.refunds, r.get(id).Order.Events)
		}
		r.expectAttention(kindPaymentReturned)
	}
}

func TestANoteThatFollowsACancellationIsFound(t *testing.T) {
	r := newRig(t)
	id, _ := r.sold()
	r.shop.orders[0].Status = commerce.OrderCanceled
	r.pass(time.Minute)
	r.shop.orders[0].Notes = []string{"Acabou o estoque."}
	r.pass(time.Hour)
	if events := r.get(id).Order.Events; len(events) != 2 || events[1].Note == "" {
		t.Errorf("the events are %+v", events)
	}
}
