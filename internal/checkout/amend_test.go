package checkout

import (
	"errors"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestAChangeIsAmendedUnderTheLease(t *testing.T) {
	for _, operation := range []string{"update", "complete"} {
		r := newRig(t)
		id, write := r.ready(), r.engine.Update
		if operation == "complete" {
			write = r.engine.Complete
		}
		view := r.must(r.send(operation, func(q Request) (store.Reply, error) {
			q.Amend = func(c commerce.Checkout, change commerce.Change) commerce.Change {
				if _, err := r.engine.Store.Lease(t.Context(), id, r.now); !errors.Is(err, store.ErrLeased) {
					t.Errorf("%s: another writer gets %v", operation, err)
				}
				change.Buyer = &commerce.Buyer{FirstName: c.Terms.Buyer.FirstName + " Maria", Email: ana.Email}
				return change
			}
			return write(t.Context(), q, id, choosePix)
		}))
		if got := view.Terms.Buyer.FirstName; got != "Ana Maria" {
			t.Errorf("%s: the buyer is %q", operation, got)
		}
	}
}
