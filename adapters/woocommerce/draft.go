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
	id, err := s.draftID(ctx, cart.session, purchase.Reference)
	if err == nil && id == 0 {
		id, err = s.coaxDraft(ctx, cart.session, purchase)
	}
	if err != nil {
		return order{}, err
	}
	draft, err := s.readOrder(ctx, idText(id))
	if err != nil {
		return draft, err
	}
	if draft.Status != statusDraft || !sameEmail(draft.Billing.Email, purchase.Basket.Buyer.Email) {
		return draft, misconfigured(errors.New("the shop names an order that is not this cart's draft: exclude the Store API from any page cache"))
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

// draftID brings a cart's draft up to date. Releases before 10.9 also make it; later
// ones answer zero.
func (s *Shop) draftID(ctx context.Context, cart session, reference string) (int64, error) {
	// The reference keeps a page cache from answering with another cart's draft.
	c := get(storeAPI+"checkout", "order_id", referenceField, reference)
	c.header = s.api.cartHeaders(cart).http()
	var checkout struct {
		OrderID int64 `json:"order_id"`
	}
	err := s.api.do(ctx, c, &checkout)
	if aboutStock(codeOf(err)) {
		err = commerce.Refuse(soldOutMeanwhile)
	}
	return checkout.OrderID, err
}

// coaxDraft is for releases that make a draft only in checkout's last step, and keep it
// for the buyer's next try if that step then fails. It is sent without a payment method
// and, since an order that costs nothing needs none, without an e-mail address.
func (s *Shop) coaxDraft(ctx context.Context, cart session, purchase adapters.Purchase) (int64, error) {
	buyer := customerOf(purchase.Basket)
	type withoutEmail struct {
		wholeAddress
		Email string `json:"email"`
	}
	post := func(route, fields string, body any) error {
		return s.api.do(ctx, call{
			method: http.MethodPost, route: storeAPI + route, query: url.Values{"_fields": {fields}}, header: s.api.cartHeaders(cart).http(), body: body,
		}, &struct{}{})
	}
	said := post("checkout", "order_id", struct {
		Billing  withoutEmail `json:"billing_address"`
		Shipping wholeAddress `json:"shipping_address,omitzero"`
	}{withoutEmail{wholeAddress: wholeAddress(buyer.Billing)}, wholeAddress(buyer.Shipping)})
	switch {
	case said == nil:
		return 0, misconfigured(errors.New("the shop has taken an order with no payment method and no e-mail address: cancel it, and look for a plugin that changes checkout"))
	case codeOf(said) == "" || commerce.FailureOf(said).Kind == commerce.NothingHappened:
		return 0, said
	}
	if err := post("cart/update-customer", "errors", buyer); err != nil {
		return 0, err
	}
	id, err := s.draftID(ctx, cart, purchase.Reference)
	switch {
	case err != nil || id != 0:
		return id, err
	case aboutStock(codeOf(said)):
		return 0, commerce.Refuse(soldOutMeanwhile)
	}
	s.host.Logger.WarnContext(ctx, "the shop's checkout starts no order for the gateway, so the buyer is sent there: "+
		"allow guest checkout, and look for required checkout fields and a CAPTCHA", "answer", said)
	return 0, commerce.Refuse(onlyInTheStorefront)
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
