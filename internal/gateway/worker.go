package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/alert"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

const kindShopMissing = "shop_not_configured"

// worker hands each job to its shop's gateway.
type worker struct {
	node *Node
}

func (w worker) Reconcile(ctx context.Context, job store.ReconcileJob) error {
	return w.work(ctx, job.ShopID, job.CheckoutID, func(g *Gateway) error { return g.engine.Reconcile(ctx, job) })
}

func (w worker) Wake(ctx context.Context, job store.WakeJob) error {
	return w.work(ctx, job.ShopID, job.CheckoutID, func(g *Gateway) error { return g.engine.Wake(ctx, job) })
}

func (w worker) Deliver(ctx context.Context, job store.DeliverJob) error {
	return w.work(ctx, job.ShopID, job.CheckoutID, func(g *Gateway) error { return g.webhooks.Deliver(ctx, job) })
}

func (w worker) Alert(ctx context.Context, job store.AlertJob) error {
	return w.workOr(ctx, job.ShopID, job.CheckoutID, func(g *Gateway) error { return g.alerts.Send(ctx, job) }, func() error {
		return alert.Defer(ctx, w.node.db.Load().Shop(job.ShopID), job, w.node.logger)
	})
}

func (w worker) work(ctx context.Context, shopID, checkoutID string, do func(*Gateway) error) error {
	return w.workOr(ctx, shopID, checkoutID, do, func() error { return w.waitForShop(ctx, shopID, checkoutID) })
}

func (w worker) workOr(ctx context.Context, shopID, checkoutID string, do func(*Gateway) error, withoutShop func() error) error {
	configurations := w.node.configurations()
	// That is so for a moment at exit, and does not mean that the shop is gone.
	if len(configurations) == 0 {
		return store.Postpone(100 * time.Millisecond)
	}
	g, err := gatewayAmong(ctx, configurations, shopID)
	if errors.Is(err, errNoSuchShop) {
		// Another node may have added it just now.
		if err = w.node.directory.refresh(ctx, w.node.db.Load()); err == nil {
			g, err = gatewayAmong(ctx, configurations, shopID)
		}
	}
	switch t := w.node.directory.tenant(shopID); {
	case isOutage(err):
		return err
	case errors.Is(err, errNoSuchShop) && t != nil && t.State == store.TenantRemoved:
		return nil
	case err != nil:
		return withoutShop()
	}
	err = do(g)
	if errors.Is(err, checkout.ErrBusy) {
		return store.Postpone(time.Second)
	}
	if err != nil && ctx.Err() == nil && !isOutage(err) {
		g.engine.Logger.Error("a job failed and will run again", "checkout", checkoutID, "error", err)
	}
	return err
}

func gatewayAmong(ctx context.Context, configurations []*Shops, shopID string) (g *Gateway, err error) {
	for _, shops := range configurations {
		if g, err = shops.Gateway(ctx, shopID); !errors.Is(err, errNoSuchShop) {
			break
		}
	}
	return g, err
}

// waitForShop keeps the job of a shop that has left the configuration, or cannot be loaded.
func (w worker) waitForShop(ctx context.Context, shopID, checkoutID string) error {
	attention := store.Attention{
		CheckoutID: checkoutID, Kind: kindShopMissing,
		Detail: "This checkout has work to do, and its shop is not in the configuration or cannot be loaded. Put it back, with the id " + shopID + ".",
	}
	shop := w.node.db.Load().Shop(shopID)
	open, err := shop.OpenAttention(ctx)
	if err == nil && !slices.Contains(open, attention) {
		attention.Log(w.node.logger)
		err = shop.Raise(ctx, attention)
	}
	if err != nil {
		return err
	}
	return store.Postpone(30 * time.Second)
}
