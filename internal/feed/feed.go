// Package feed turns a shop's catalog into an ACP product feed, one page at a time, and
// holds the feed's prices against the checkout's.
package feed

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/translate/acp"
)

// Source is a shop whose feed can be made.
type Source struct {
	// ID names the feed.
	ID     string
	Shop   adapters.Abilities
	Seller acp.Seller
	// Timeout is for each call, and Pause the least wait before one is repeated.
	Timeout, Pause time.Duration
	// MostLines is how many a checkout may have.
	MostLines int
	Now       func() time.Time
}

// Line has one member. Only a whole feed ends in a summary.
type Line struct {
	Product  jsontext.Value `json:"product,omitzero"`
	Finding  *Finding       `json:"finding,omitzero"`
	Progress *Counts        `json:"progress,omitzero"`
	Summary  *Summary       `json:"summary,omitzero"`
}

// Finding is something wrong with a product or a variant.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Product string `json:"product"`
	Variant string `json:"variant,omitempty"`
	// FeedPrice is there for a variant, and CheckoutPrice if that differs.
	FeedPrice     *commerce.Money `json:"feed_price,omitzero"`
	CheckoutPrice *commerce.Money `json:"checkout_price,omitzero"`
	Detail        string          `json:"detail"`
}

// Kind is what a finding says.
type Kind string

// The kinds of finding. Only a skipped product is left out of the feed.
const (
	Skipped      Kind = "skipped"
	PriceDiffers Kind = "price_differs"
	NotForSale   Kind = "not_for_sale"
)

// Counts is how far a feed has come.
type Counts struct {
	Products int `json:"products"`
	Variants int `json:"variants"`
	Skipped  int `json:"skipped"`
	// Checked is how many variants were quoted, and Differ how many of those have a finding.
	Checked int `json:"checked"`
	Differ  int `json:"differ"`
}

// Summary ends a feed.
type Summary struct {
	Counts
	Metadata jsontext.Value `json:"metadata"`
}

// run is the making of one feed.
type run struct {
	Source
	emit   func(Line) error
	counts Counts
}

// Run emits the feed. With check, it also quotes each variant that is available.
func (s Source) Run(ctx context.Context, check bool, emit func(Line) error) error {
	if s.Shop.Searcher == nil {
		return errors.New("the shop's adapter has no search, so its products cannot be listed")
	}
	// No product is older than the feed says.
	metadata, err := acp.RenderFeedMetadata(s.ID, s.Now())
	if err != nil {
		return err
	}
	r := &run{Source: s, emit: emit}
	err = s.eachPage(ctx, func(products []commerce.Product) error {
		offers, err := r.list(products)
		if err == nil && check {
			err = r.check(ctx, offers)
		}
		if err != nil {
			return err
		}
		return emit(Line{Progress: new(r.counts)})
	})
	if err != nil {
		return err
	}
	if r.counts.Products == 0 {
		return errors.New("the shop lists no product that can be shown, and an empty feed would withdraw them all")
	}
	return emit(Line{Summary: &Summary{r.counts, metadata}})
}

// list emits the products that can be shown, and returns what they have for sale.
func (r *run) list(products []commerce.Product) (offers []offer, err error) {
	for _, product := range products {
		if broken := product.Check(); broken != nil {
			r.counts.Skipped++
			if err := r.emit(Line{Finding: &Finding{Kind: Skipped, Product: product.ID, Detail: broken.Error()}}); err != nil {
				return nil, err
			}
			continue
		}
		written, err := r.Seller.RenderFeedProduct(product)
		if err != nil {
			return nil, fmt.Errorf("product %q: %w", product.ID, err)
		}
		if err := r.emit(Line{Product: written}); err != nil {
			return nil, err
		}
		r.counts.Products++
		r.counts.Variants += len(product.Variants)
		for _, variant := range product.Variants {
			if variant.Available {
				offers = append(offers, offer{product.ID, variant.ID, variant.Price})
			}
		}
	}
	return offers, nil
}
