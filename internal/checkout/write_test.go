package checkout

import (
	"errors"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func TestAKeylessRepeatIsAnsweredUntilALaterWriteOvertakesIt(t *testing.T) {
	for name, how := range map[string][]fault{"that worked": nil, "that failed": {down}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.shop.prices["other"], r.shop.stock["other"] = 1999, 5
			id := r.ready()
			put := func(item string, pix *commerce.PixChoice) (commerce.Checkout, error) {
				return r.send("update", func(q Request) (store.Reply, error) {
					q.Claim = &store.Claim{Owner: r.caller.Identity, Operation: "update", Keys: []string{item}, Fingerprint: item, Inferred: true}
					return r.engine.Update(t.Context(), q, id, commerce.Change{Lines: lines(item, 1), Pix: pix})
				})
			}
			r.must(put("ebook", nil))
			r.must(put("ebook", nil))

			r.faults["create"] = how
			if _, err := put("other", choosePix.Pix); (err != nil) != (how != nil) {
				t.Fatalf("the later write gave %v", err)
			}
			if _, err := put("ebook", nil); !errors.Is(err, ErrOvertaken) {
				t.Errorf("the repeat gave %v; want %v", err, ErrOvertaken)
			}
		})
	}
}
