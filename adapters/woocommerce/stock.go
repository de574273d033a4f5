package woocommerce

import (
	"context"
	"maps"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// unlimited is the most that a cart takes of something whose stock is not
// counted, or may go below zero.
const unlimited = 9999

func (c cart) counted() (ids []int64) {
	for _, line := range c.Items {
		if line.Limits.Maximum < unlimited || line.Quantity > unlimited/2 {
			ids = append(ids, line.ID)
		}
	}
	return ids
}

// keepIfInStock cancels an order that has taken units which were not there. The
// shop holds it regardless, so only the stock that is left can tell.
func (s *Shop) keepIfInStock(ctx context.Context, purchase adapters.Purchase, p *placement, o order, atWork bool) (commerce.ShopOrder, error) {
	left, err := s.stockLeft(ctx, o, p.Counted)
	if err != nil {
		return commerce.ShopOrder{}, err
	}
	for _, line := range o.Lines {
		units, counted := left[line.item()]
		// The status is stored before the stock is taken.
		if counted && atWork && line.Meta.text("_reduced_stock") == "" {
			return commerce.ShopOrder{}, errAtWork
		}
		p.Oversold = p.Oversold || units < 0
	}
	if p.Oversold {
		s.host.Logger.WarnContext(ctx, "cancelling an order whose last units went to another buyer", "shop_order", o.ID)
		if err := p.save(ctx, purchase.State, s.host.Now()); err != nil {
			return commerce.ShopOrder{}, err
		}
		if o, err = s.move(ctx, o, update{Status: statusCancelled}); err != nil {
			return commerce.ShopOrder{}, err
		}
	}
	return s.shopOrder(o)
}

// stockLeft has the units of those of an order's items that may not be oversold.
func (s *Shop) stockLeft(ctx context.Context, o order, counted []int64) (map[int64]int, error) {
	byRoute := map[string][]int64{}
	for _, line := range o.Lines {
		route := restAPI + "products"
		if line.Variation != 0 {
			route += "/" + idText(line.Product) + "/variations"
		}
		if slices.Contains(counted, line.item()) {
			byRoute[route] = append(byRoute[route], line.item())
		}
	}
	left := map[int64]int{}
	for _, route := range slices.Sorted(maps.Keys(byRoute)) {
		stocks, err := byID[struct {
			ID         int64 `json:"id"`
			Units      *int  `json:"stock_quantity"`
			Backorders bool  `json:"backorders_allowed"`
		}](ctx, s.api, get(route, "id,stock_quantity,backorders_allowed"), byRoute[route])
		if err != nil {
			return nil, err
		}
		for _, stock := range stocks {
			if stock.Units != nil && !stock.Backorders {
				left[stock.ID] = *stock.Units
			}
		}
	}
	return left, nil
}
