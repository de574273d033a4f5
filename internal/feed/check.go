package feed

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// batchSize is small, since some adapters make a request for each item within one timeout.
const batchSize = 10

// offer is a variant that the feed says can be bought.
type offer struct {
	product, variant string
	price            commerce.Money
}

func (r *run) check(ctx context.Context, offers []offer) error {
	for batch := range slices.Chunk(offers, max(1, min(batchSize, r.MostLines))) {
		if err := r.checkBatch(ctx, batch); err != nil {
			return err
		}
		r.counts.Checked += len(batch)
	}
	return nil
}

// checkBatch reports only what a variant's own quote shows: in a basket, its neighbours
// may be to blame.
func (r *run) checkBatch(ctx context.Context, batch []offer) error {
	quote, objection, err := r.quote(ctx, batch)
	if err != nil {
		return err
	}
	for _, o := range batch {
		switch finding := o.judge(quote, objection); {
		case finding == nil:
		case len(batch) > 1:
			err = r.checkBatch(ctx, []offer{o})
		default:
			r.counts.Differ++
			err = r.emit(Line{Finding: finding})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// quote prices one of each. An objection is why no checkout could be made of them.
func (r *run) quote(ctx context.Context, batch []offer) (quote commerce.Quote, objection string, err error) {
	var basket commerce.Basket
	for _, o := range batch {
		if item := (commerce.Item{ID: o.variant, Quantity: 1}); !slices.Contains(basket.Items, item) {
			basket.Items = append(basket.Items, item)
		}
	}
	quote, err = call(ctx, r.Source, func(ctx context.Context) (commerce.Quote, error) {
		return r.Shop.Quote(ctx, basket, &adapters.MemoryState{})
	})
	if err == nil {
		if fault := quote.Check(basket); fault != nil {
			return quote, "the shop's quote is not a possible one: " + fault.Error(), nil
		}
		return quote, "", nil
	}
	failure := commerce.FailureOf(err)
	if failure.Kind != commerce.Refused {
		return quote, "", fmt.Errorf("quoting a batch that begins with %q: %w", batch[0].variant, err)
	}
	if len(failure.Problems) > 0 {
		objection = failure.Problems[0].Message
	}
	return quote, cmp.Or(objection, "the shop refuses to quote it"), nil
}

func (o offer) judge(quote commerce.Quote, objection string) *Finding {
	finding := &Finding{Kind: NotForSale, Product: o.product, Variant: o.variant, FeedPrice: &o.price}
	item := slices.IndexFunc(quote.Items, func(item commerce.QuotedItem) bool { return item.ID == o.variant })
	problem := slices.IndexFunc(quote.Problems, func(p commerce.Problem) bool {
		return p.Blocks() && p.Field == commerce.FieldItem && (p.Key == o.variant || p.Key == "")
	})
	switch {
	case objection != "":
		finding.Detail = objection
	case problem >= 0:
		finding.Detail = cmp.Or(quote.Problems[problem].Message, quote.Problems[problem].Code)
	case item < 0:
		finding.Detail = "the shop leaves it out of the quote"
	case quote.Items[item].Subtotal != o.price:
		finding.Kind, finding.CheckoutPrice = PriceDiffers, &quote.Items[item].Subtotal
		finding.Detail = fmt.Sprintf("%s in the feed, %s at checkout", o.price, *finding.CheckoutPrice)
	default:
		return nil
	}
	return finding
}
