package mapping

import (
	"context"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// handOverFinder is find_handed_over.
type handOverFinder struct {
	*orderOperation
	// byReference is false if it goes by what hand_over kept, such as a cart's id.
	byReference bool
}

// compileHandOverFinder returns nil if the file has none.
func compileHandOverFinder(c orderCompiler) *handOverFinder {
	node := c.root.Get(string(adapters.OpFindHandOver))
	if !node.Present() {
		return nil
	}
	if !c.root.Get("hand_over").Present() {
		node.Fail("find_handed_over is of no use without hand_over")
	}
	finder, byKept := &handOverFinder{}, false
	c.scope = c.scope.Watch("reference", &finder.byReference).Watch("kept", &byKept)
	finder.orderOperation = c.compile(adapters.OpFindHandOver)
	switch {
	case !finder.byReference && !byKept:
		node.Fail("find_handed_over must look by reference, or by a value that hand_over keeps; the buyer and the items do not tell one order from another")
	case finder.byReference && !c.reader.reference.Present():
		node.Fail("find_handed_over needs reference in shop_order, or it could take someone else's paid order for this one")
	}
	return finder
}

// FindHandedOver implements [adapters.HandOverFinder].
func (s *Shop) FindHandedOver(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, bool, error) {
	finder := s.handedOver
	if finder == nil {
		return commerce.ShopOrder{}, false, lacking(adapters.OpFindHandOver)
	}
	if !finder.byReference && len(purchase.State.Load()) == 0 {
		// No cart was opened, and a request without its id could list any order.
		return commerce.ShopOrder{}, false, nil
	}
	variables, err := finder.run(ctx, purchaseVariables(purchase), purchase.State)
	if err != nil {
		return commerce.ShopOrder{}, false, err
	}
	orders, err := finder.orders(variables, purchase.Reference)
	if err != nil {
		return commerce.ShopOrder{}, false, unusable(adapters.OpFindHandOver, commerce.Misconfigured, err)
	}
	if purchase.OrderID != "" {
		orders = without(orders, func(order commerce.ShopOrder) bool { return order.ID != purchase.OrderID })
	}
	if len(orders) == 0 {
		return commerce.ShopOrder{}, false, nil
	}
	return slices.MaxFunc(orders, func(a, b commerce.ShopOrder) int { return nearnessToSale(a) - nearnessToSale(b) }), true, nil
}

// orders fails on a list that shows that the shop has ignored its filter.
func (f *handOverFinder) orders(variables expression.Variables, reference string) (orders []commerce.ShopOrder, err error) {
	listed, err := expression.As(f.result, variables, value.List)
	if err != nil {
		return nil, err
	}
	if !f.byReference && len(listed) > 1 {
		return nil, f.result.Errorf("%d orders are listed, where at most one can come from the cart", len(listed))
	}
	for _, entry := range listed {
		order, err := f.reader.read(entry, variables)
		if err != nil {
			return nil, err
		}
		if f.byReference && (order.reference != reference || reference == "") {
			return nil, f.reader.reference.Errorf("an order that was found does not carry the hand-over's reference")
		}
		orders = append(orders, order.ShopOrder)
	}
	return orders, nil
}

func nearnessToSale(order commerce.ShopOrder) int {
	switch {
	case order.Status.Paid():
		return 2
	case order.Status == commerce.OrderHeld:
		return 1
	}
	return 0
}
