package checkout

import (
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
