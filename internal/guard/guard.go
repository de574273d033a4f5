// Package guard stands between the gateway and a shop, so that agents cannot
// take the storefront down: it caps the calls in flight, and pauses them while
// the shop is failing. A call that it turns away has not happened.
package guard

import (
	"context"
	"log/slog"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
)

// guarded is a shop with a lane for each kind of call. Anyone can cause searches
// and quotes, so neither their number nor their failures may hold up an order.
type guarded struct {
	shop                    adapters.Abilities
	catalog, quotes, orders *lane
}

// Protect returns the same abilities, with every call guarded.
func Protect(shop adapters.Abilities, settings config.Calls, logger *slog.Logger) adapters.Abilities {
	all := settings.Concurrency
	forAll, forBrowsing, forCatalog := make(slots, all), make(slots, all-max(1, all/4)), make(slots, all/2)
	g := &guarded{
		shop:    shop,
		catalog: newLane("catalog", settings, logger, forCatalog, forBrowsing, forAll),
		quotes:  newLane("quote", settings, logger, forBrowsing, forAll),
		orders:  newLane("order", settings, logger, forAll),
	}
	protected := adapters.Abilities{Shop: g, Traits: shop.Traits, Notifier: shop.Notifier, Acknowledger: shop.Acknowledger}
	protected.Placer = ifAble[adapters.Placer](shop.Placer, g)
	protected.Finder = ifAble[adapters.Finder](shop.Finder, g)
	protected.PaymentMarker = ifAble[adapters.PaymentMarker](shop.PaymentMarker, g)
	protected.Canceler = ifAble[adapters.Canceler](shop.Canceler, g)
	protected.OrderReader = ifAble[adapters.OrderReader](shop.OrderReader, g)
	protected.RefundRecorder = ifAble[adapters.RefundRecorder](shop.RefundRecorder, g)
	protected.NoteAdder = ifAble[adapters.NoteAdder](shop.NoteAdder, g)
	protected.PixIssuer = ifAble[adapters.PixIssuer](shop.PixIssuer, g)
	protected.CardCharger = ifAble[adapters.CardCharger](shop.CardCharger, g)
	protected.Searcher = ifAble[adapters.Searcher](shop.Searcher, g)
	protected.ProductReader = ifAble[adapters.ProductReader](shop.ProductReader, g)
	protected.CartOpener = ifAble[adapters.CartOpener](shop.CartOpener, g)
	protected.HandOverFinder = ifAble[adapters.HandOverFinder](shop.HandOverFinder, g)
	return protected
}

func ifAble[T comparable](own, guarded T) (none T) {
	if own == none {
		return none
	}
	return guarded
}

func through[In, Out any](ctx context.Context, l *lane, call func(context.Context, In) (Out, error), in In) (out Out, err error) {
	err = l.pass(ctx, func() (err error) {
		out, err = call(ctx, in)
		return err
	})
	return out, err
}

func (g *guarded) Search(ctx context.Context, query adapters.Query) (adapters.Page, error) {
	return through(ctx, g.catalog, g.shop.Searcher.Search, query)
}

func (g *guarded) Products(ctx context.Context, ids []string) ([]commerce.Product, error) {
	return through(ctx, g.catalog, g.shop.ProductReader.Products, ids)
}

func (g *guarded) Quote(ctx context.Context, basket commerce.Basket, state adapters.State) (quote commerce.Quote, err error) {
	err = g.quotes.pass(ctx, func() (err error) {
		quote, err = g.shop.Quote(ctx, basket, state)
		return err
	})
	return quote, err
}

func (g *guarded) OpenCart(ctx context.Context, basket commerce.Basket) (adapters.HandOver, error) {
	return through(ctx, g.quotes, g.shop.CartOpener.OpenCart, basket)
}

func (g *guarded) Place(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, error) {
	return through(ctx, g.orders, g.shop.Placer.Place, purchase)
}

func (g *guarded) Find(ctx context.Context, purchase adapters.Purchase) (order commerce.ShopOrder, found bool, err error) {
	err = g.orders.pass(ctx, func() (err error) {
		order, found, err = g.shop.Finder.Find(ctx, purchase)
		return err
	})
	return order, found, err
}

func (g *guarded) Order(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, error) {
	return through(ctx, g.orders, g.shop.OrderReader.Order, purchase)
}

func (g *guarded) MarkPaid(ctx context.Context, purchase adapters.Purchase) error {
	return g.orders.pass(ctx, func() error { return g.shop.PaymentMarker.MarkPaid(ctx, purchase) })
}

func (g *guarded) Cancel(ctx context.Context, purchase adapters.Purchase) error {
	return g.orders.pass(ctx, func() error { return g.shop.Canceler.Cancel(ctx, purchase) })
}

func (g *guarded) RecordRefund(ctx context.Context, purchase adapters.Purchase, refund commerce.Refund) error {
	return g.orders.pass(ctx, func() error { return g.shop.RefundRecorder.RecordRefund(ctx, purchase, refund) })
}

// AddNote goes with the least urgent calls, so that its failures pause no sale.
func (g *guarded) AddNote(ctx context.Context, purchase adapters.Purchase, note adapters.Note) error {
	return g.catalog.pass(ctx, func() error { return g.shop.NoteAdder.AddNote(ctx, purchase, note) })
}

func (g *guarded) IssuePix(ctx context.Context, purchase adapters.Purchase) (adapters.ShopPix, error) {
	return through(ctx, g.orders, g.shop.PixIssuer.IssuePix, purchase)
}

func (g *guarded) ChargeCard(ctx context.Context, purchase adapters.Purchase, charge adapters.CardCharge) (challenge commerce.Challenge, err error) {
	err = g.orders.pass(ctx, func() (err error) {
		challenge, err = g.shop.CardCharger.ChargeCard(ctx, purchase, charge)
		return err
	})
	return challenge, err
}

func (g *guarded) FindHandedOver(ctx context.Context, purchase adapters.Purchase) (order commerce.ShopOrder, found bool, err error) {
	err = g.quotes.pass(ctx, func() (err error) {
		order, found, err = g.shop.HandOverFinder.FindHandedOver(ctx, purchase)
		return err
	})
	return order, found, err
}
