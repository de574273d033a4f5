package checkout

import (
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestACartRepeatsOnlyWhatWasRejectedOfItsItems(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	rejected := []commerce.Problem{{Code: "other_unit", Field: commerce.FieldItem, Key: "cafe"}, {Code: commerce.CodePaymentFailed, Field: commerce.FieldPayment}}
	created := r.newCart(commerce.Change{Lines: lines("ebook", 1), Problems: rejected})
	updated := r.must(r.updateCart(created.ID, commerce.Change{Problems: rejected}))
	for _, cart := range []commerce.Checkout{created, updated} {
		if !slices.Equal(cart.Problems, rejected[:1]) || len(cart.Terms.Lines) != 1 {
			t.Errorf("the cart has %+v, with %+v", cart.Terms.Lines, cart.Problems)
		}
	}
}
