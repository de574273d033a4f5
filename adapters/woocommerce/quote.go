package woocommerce

import (
	"context"
	"errors"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// Quote implements [adapters.Shop]. Once the shop's nonce is known it takes one request,
// unless the basket has more than 24 lines, coupons and choices, or has to be cut down.
func (s *Shop) Quote(ctx context.Context, basket commerce.Basket, _ adapters.State) (commerce.Quote, error) {
	_, quote, err := s.price(ctx, basket)
	return quote, err
}

// mostRounds leaves room to mend the buyer, the address, a short line, which
// takes two rounds, and a coupon that then stops being valid.
const mostRounds = 6

// price makes a cart that holds all that the shop will sell of a basket, and
// nothing that it should not.
func (s *Shop) price(ctx context.Context, basket commerce.Basket) (filled, commerce.Quote, error) {
	b := newBargain(basket)
	for range mostRounds {
		f, err := s.fill(ctx, b.basket)
		if err != nil {
			return f, commerce.Quote{}, err
		}
		again, err := b.mend(f)
		if err != nil {
			return f, commerce.Quote{}, err
		}
		if !again {
			quote, err := f.quote(b.basket)
			quote.Problems = slices.Concat(b.problems, b.shortfalls(f), quote.Problems)
			return f, quote, err
		}
	}
	return filled{}, commerce.Quote{}, commerce.Fail(commerce.NothingHappened, errors.New("the shop changes the cart each time that it is priced"))
}
