package checkout

import (
	"errors"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestAMandateGetsNoReceiptForWhatTheBuyerOrdersInTheShop(t *testing.T) {
	r, _ := rigWithStorefront(t)
	r.caller.UsesMandates = true
	id := r.ready()
	charged := r.must(r.send("complete", func(q Request) (store.Reply, error) {
		q.Mandate = &Mandate{Reference: "m1", Objection: func(commerce.Checkout) *commerce.Problem { return nil }}
		return r.engine.Complete(t.Context(), q, id, choosePix)
	}))
	r.expectHandOver(id, ebookInShop)
	if before, after := charged.Mandate.Reference, r.get(id).Mandate.Reference; before != "m1" || after != "" {
		t.Errorf("receipts name %q before the hand-over, and %q after it", before, after)
	}
}

var byCard = commerce.Change{Card: &commerce.CardChoice{Instrument: commerce.Instrument{HandlerID: "card"}, Card: commerce.Card{Token: "good"}}}

func (r *rig) completeUnder(openMandate, id string, change commerce.Change) commerce.Checkout {
	r.t.Helper()
	return r.must(r.send("complete", func(q Request) (store.Reply, error) {
		q.Mandate = &Mandate{Open: openMandate, Objection: func(commerce.Checkout) *commerce.Problem { return nil }}
		return r.engine.Complete(r.t.Context(), q, id, change)
	}))
}

func TestASpentMandateLeavesAnOpenPixAsItIs(t *testing.T) {
	r := newCardRig(t)
	r.caller.UsesMandates = true
	r.expect(r.completeUnder("spent", r.ready(), byCard), commerce.Completed)
	id := r.ready()
	pix := r.psp.find(r.completeUnder("own", id, choosePix).Charge.ID)

	refused := r.completeUnder("spent", id, byCard)
	r.expectOrders(paid, held)
	if r.expect(refused, commerce.Completing, commerce.CodeMandateMismatch); pix.Closed {
		t.Fatal("the Pix can no longer be paid")
	}
	// The mandate that the Pix itself holds is free once that is void.
	r.expect(r.completeUnder("own", id, byCard), commerce.Completed)
	r.expectOrders(paid, canceled, paid)
}

func TestASuspendedShopLeavesAnOpenPixAsItIs(t *testing.T) {
	r := newCardRig(t)
	id, pix := r.charged()
	r.engine.Suspended = true
	_, ofCard := r.completeByCard(id, "good")
	_, ofNewPix := r.update(id, commerce.Change{Lines: lines("ebook", 2), Pix: choosePix.Pix})
	if r.expectOrders(held); !errors.Is(ofCard, ErrSuspended) || !errors.Is(ofNewPix, ErrSuspended) || pix.Closed {
		t.Errorf("a card gets %v and a new Pix %v; the open one is closed: %t", ofCard, ofNewPix, pix.Closed)
	}
}
