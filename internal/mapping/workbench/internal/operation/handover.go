package operation

import (
	"context"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

func handOver(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	basket := c.Basket
	basket.HandOver = c.Reference
	opened, err := shop.CartOpener.OpenCart(ctx, basket)
	if err == nil && opened.State != nil {
		c.HandOverState = opened.State
	}
	return ofHandOver(opened), err
}

func findHandedOver(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	purchase := c.Purchase
	purchase.OrderID, purchase.State = "", &adapters.MemoryState{Data: c.HandOverState}
	purchase.Method = adapters.Method{Kind: "shop", InShop: true}
	order, found, err := shop.HandOverFinder.FindHandedOver(ctx, purchase)
	c.HandOverState = purchase.State.Load()
	if err != nil || !found {
		return ofNoOrder(), err
	}
	c.OrderID, c.Method = order.ID, purchase.Method
	return ofFound(order), c.State.Save(ctx, c.HandOverState)
}
