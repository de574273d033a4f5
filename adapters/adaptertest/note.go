package adaptertest

import (
	"context"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

func newNote() adapters.Note {
	id := hosttest.NewID()
	return adapters.Note{ID: id, Text: "Aviso de teste: não é preciso fazer nada. [aviso bcp " + id + "]"}
}

func checkAddNote(t *trial) {
	t.SkipUnless(t.shop.NoteAdder != nil, "the adapter adds no notes")
	t.needPlace()
	s := t.placedSale()
	// Some adapters read notes only once an order is paid.
	if t.MayPay && t.shop.HoldsOrders() {
		t.Must("mark_paid", t.call(t.markingPaid(s)))
		s.closed = true
	}
	t.eachRequest(adapters.OpAddNote, lostReply, func(n int) bool {
		note := newNote()
		add := func(ctx context.Context) error { return t.shop.NoteAdder.AddNote(ctx, s.Purchase, note) }
		struck, err := t.under(hosttest.OnlyAt(n, lostReply.strike), add)
		if err != nil && commerce.FailureOf(err).Kind == commerce.Refused {
			t.Complain("the failure is a refusal: %v", err)
		}
		t.Must("repeating it", t.call(add))
		t.expectOnce(note, s.OrderID)
		t.expectPrivate(note, s.Purchase)
		return struck
	})
}

func (t *trial) expectOnce(note adapters.Note, orderID string) {
	if t.Notes == nil {
		return
	}
	notes, err := t.Notes(orderID)
	t.Must("reading the order's notes", err)
	if times := strings.Count(strings.Join(notes, "\n"), note.ID); times != 1 {
		t.Complain("after adding one note twice, the order has it %d times", times)
	}
}

func (t *trial) expectPrivate(note adapters.Note, purchase adapters.Purchase) {
	if t.shop.OrderReader == nil {
		return
	}
	t.Must("order", t.call(func(ctx context.Context) error {
		order, err := t.shop.OrderReader.Order(ctx, purchase)
		if strings.Contains(strings.Join(order.Notes, "\n"), note.ID) {
			t.Complain("the note is among those for the buyer")
		}
		return err
	}))
}
