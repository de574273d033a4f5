package gateway

import (
	"context"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/feed"
	"github.com/caddybcp/caddy-bcp/translate/acp"
)

// FeedWish asks for the catalog as an ACP product feed.
type FeedWish struct {
	// Check also holds each price against the checkout's.
	Check bool `json:"check,omitzero"`
}

// Feed reads the shop itself, past the catalog's cache but within its cap on calls.
func (o Operator) Feed(ctx context.Context, wish FeedWish, emit func(feed.Line) error) error {
	settings := o.engine.Config
	source := feed.Source{
		ID: settings.ID, Shop: o.engine.Shop, Seller: acp.Seller{Name: settings.Pages.Name},
		Timeout: settings.Timeouts.Shop.Std(), Pause: time.Second, MostLines: settings.Limits.Lines, Now: o.engine.Now,
	}
	for _, link := range settings.Links {
		source.Seller.Links = append(source.Seller.Links, acp.Link(link))
	}
	if err := source.Run(ctx, wish.Check, emit); err != nil {
		return &OperatorError{Denied, err}
	}
	return nil
}
