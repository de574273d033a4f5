package gateway

import (
	"context"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/alert"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// observer passes what one shop does on to the metrics, and to its cases of misconfiguration.
type observer struct {
	abilities adapters.Abilities
	shop, psp alert.Watch
}

func (n *Node) newObserver(shop Shop, records *store.Shop) *observer {
	return &observer{
		abilities: shop.guarded,
		shop:      alert.Watch{Store: records, Kind: store.KindShopMisconfigured, Logger: shop.Logger, Go: n.inBackground},
		psp:       alert.Watch{Store: records, Kind: store.KindPSPMisconfigured, Logger: shop.Logger, Go: n.inBackground},
	}
}

func (*observer) Stored(c *store.Checkout, entry store.Entry, earlier []store.Entry) {
	metrics.Journal(c, entry, earlier)
}

func (o *observer) Called(party checkout.Party, operation string, took time.Duration, failure *checkout.CallError) {
	name, watch := metrics.Shop, &o.shop
	if party == checkout.ThePSP {
		name, watch = metrics.PSP, &o.psp
	}
	if failure == nil {
		metrics.Call(name, operation, took, nil)
		watch.Saw(operation, nil)
		return
	}
	metrics.Call(name, operation, took, failure.Failure)
	if failure.Kind == commerce.Misconfigured && !o.mayBeOneOrders(adapters.Operation(operation)) {
		watch.Saw(operation, failure)
	}
}

// mayBeOneOrders is true where a shop fails like that for an order that was deleted. If
// the credentials are at fault, the Find that follows a read says so.
func (o *observer) mayBeOneOrders(operation adapters.Operation) bool {
	return operation == adapters.OpAddNote || (operation == adapters.OpOrder && o.abilities.Finder != nil)
}

// catalog is the shop for the catalog, whose calls do not go through the engine.
func (o *observer) catalog() adapters.Abilities {
	observed := o.abilities
	if observed.Searcher != nil {
		observed.Searcher = o
	}
	if observed.ProductReader != nil {
		observed.ProductReader = o
	}
	return observed
}

func (o *observer) Search(ctx context.Context, query adapters.Query) (adapters.Page, error) {
	began := time.Now()
	page, err := o.abilities.Searcher.Search(ctx, query)
	o.browsed(adapters.OpSearch, began, err)
	return page, err
}

func (o *observer) Products(ctx context.Context, ids []string) ([]commerce.Product, error) {
	began := time.Now()
	products, err := o.abilities.ProductReader.Products(ctx, ids)
	o.browsed(adapters.OpLookup, began, err)
	return products, err
}

func (o *observer) browsed(operation adapters.Operation, began time.Time, err error) {
	var failure *checkout.CallError
	if err != nil {
		failure = &checkout.CallError{Party: checkout.TheShop, Operation: string(operation), Failure: commerce.FailureOf(err)}
	}
	o.Called(checkout.TheShop, string(operation), time.Since(began), failure)
}
