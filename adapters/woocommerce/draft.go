package woocommerce

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

func (s *Shop) draft(ctx context.Context, cart filled, purchase adapters.Purchase) (order, error) {
	// The reference keeps a page cache from answering with another cart's draft.
	c := get(storeAPI+"checkout", "order_id", referenceField, purchase.Reference)
	c.header = s.api.cartHeaders(cart.session).http()
	var checkout struct {
		OrderID int64 `json:"order_id"`
	}
	if err := s.api.do(ctx, c, &checkout); aboutStock(codeOf(err)) {
		return order{}, commerce.Refuse(soldOutMeanwhile)
	} else if err != nil {
		return order{}, err
	}
	draft, err := s.readOrder(ctx, idText(checkout.OrderID))
	if err != nil {
		return draft, err
	}
	if draft.Status != statusDraft || !sameEmail(draft.Billing.Email, purchase.Basket.Buyer.Email) {
		return draft, c.fail(commerce.Misconfigured, errors.New("the shop names an order that is not this cart's draft: exclude the Store API from any page cache"))
	}
	total, err := draft.total()
	if err == nil && total != purchase.Quote.Total {
		// A new draft lacks the tax of a negative fee, until something has it added up again.
		if draft, err = s.amend(ctx, draft, update{Fees: []struct{}{}}); err == nil {
			total, err = draft.total()
		}
	}
	if err == nil && total != purchase.Quote.Total {
		s.discard(ctx, draft)
		err = commerce.Refuse(totalChanged(purchase.Quote.Total, total))
	}
	return draft, err
}

// discard frees the stock that releases before 9.2 reserve for a draft.
func (s *Shop) discard(ctx context.Context, draft order) {
	c := change(http.MethodDelete, orderRoute(idText(draft.ID)), nil)
	c.query = url.Values{"force": {"true"}, "_fields": {"id"}}
	if err := s.api.do(ctx, c, &struct{}{}); err != nil {
		s.host.Logger.WarnContext(ctx, "a draft order is left for the shop to delete", "shop_order", draft.ID, "error", err)
	}
}

// amend changes a draft, which has no effect yet.
func (s *Shop) amend(ctx context.Context, draft order, u update) (amended order, err error) {
	c := call{method: http.MethodPost, route: orderRoute(idText(draft.ID)), query: url.Values{"_fields": {orderFields}}, body: u}
	err = s.api.do(ctx, c, &amended)
	return amended, err
}

// noteTest warns whoever would pack the order.
func (s *Shop) noteTest(ctx context.Context, draft order) error {
	return s.api.do(ctx, call{method: http.MethodPost, route: orderRoute(idText(draft.ID)) + "/notes", query: url.Values{"_fields": {"id"}}, body: struct {
		Note string `json:"note"`
	}{"Pedido de teste, sem pagamento real. Não envie nem emita nota fiscal."}}, &identified{})
}
