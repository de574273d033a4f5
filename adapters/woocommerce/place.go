package woocommerce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// Place implements [adapters.Placer]. No call of WooCommerce's takes an
// idempotency key, so the order starts as a draft, which has no effect and
// supplies the id that is saved before anything does.
func (s *Shop) Place(ctx context.Context, purchase adapters.Purchase) (commerce.ShopOrder, error) {
	release, err := s.takeTurn(ctx, purchase.Basket)
	if err != nil {
		return commerce.ShopOrder{}, err
	}
	defer release()
	cart, err := s.agreedCart(ctx, purchase)
	if err != nil {
		return commerce.ShopOrder{}, err
	}
	account, err := s.accountOf(ctx, purchase.Basket)
	if err != nil {
		return commerce.ShopOrder{}, err
	}
	draft, err := s.draft(ctx, cart, purchase)
	if err == nil && purchase.Test {
		err = s.noteTest(ctx, draft)
	}
	if err != nil {
		return commerce.ShopOrder{}, err
	}
	p := &placement{Order: draft.ID, Account: account, Counted: cart.counted()}
	var held order
	if purchase.Method.InShop {
		held, err = s.checkOut(ctx, purchase, p, cart.session, draft)
	} else {
		held, err = s.hold(ctx, purchase, p, draft.ID, particulars(purchase, draft))
	}
	if err != nil {
		return commerce.ShopOrder{}, err
	}
	order, err := s.keepIfInStock(ctx, purchase, p, held, false)
	if err != nil {
		return order, commerce.Fail(commerce.UnknownOutcome, err)
	}
	return order, nil
}

// agreedCart does the checking that the shop leaves out for a draft, which it
// makes even with no shipping rate or with a line that is sold out.
func (s *Shop) agreedCart(ctx context.Context, purchase adapters.Purchase) (filled, error) {
	cart, quote, err := s.price(ctx, purchase.Basket)
	_, shipped := quote.Option(purchase.Basket.ShippingOption)
	switch {
	case err != nil:
		return cart, err
	case slices.ContainsFunc(quote.Problems, commerce.Problem.Blocks):
		return cart, commerce.Refuse(quote.Problems...)
	case quote.NeedsShipping && !shipped:
		return cart, commerce.Refuse(shippingGone)
	case quote.Total != purchase.Quote.Total:
		return cart, commerce.Refuse(totalChanged(purchase.Quote.Total, quote.Total))
	}
	return cart, s.checkCouponUse(ctx, quote.Discounts, purchase.Basket.Buyer.Email)
}

// hold makes a draft an order that has its stock. It goes by way of pending, or
// the merchant would get no e-mail of a new order.
func (s *Shop) hold(ctx context.Context, purchase adapters.Purchase, p *placement, id int64, first ...update) (order, error) {
	// The reference is in both, as the second takes effect even if the first fails.
	updates := append(slices.Clip(first), update{ID: id, Status: statusOnHold, Customer: p.Account, Meta: metadata{}.with(referenceField, purchase.Reference)})
	if err := p.save(ctx, purchase.State, s.host.Now()); err != nil {
		return order{}, err
	}
	c := change(http.MethodPost, restAPI+"orders/batch", struct {
		Update []update `json:"update"`
	}{updates})
	var answer struct {
		Update []struct {
			order
			Error *objection `json:"error"`
		} `json:"update"`
	}
	if err := s.api.do(ctx, c, &answer); err != nil {
		return order{}, err
	}
	if len(answer.Update) != len(updates) {
		return order{}, c.fail(commerce.UnknownOutcome, errors.New("the shop does not answer every update"))
	}
	for _, entry := range answer.Update {
		if entry.Error != nil {
			return order{}, c.fail(commerce.UnknownOutcome, fmt.Errorf("order %d: %w", id, entry.Error))
		}
	}
	return answer.Update[len(updates)-1].order, nil
}

// methodTitles has what the back office calls each kind of payment.
var methodTitles = map[string]string{"pix": "Pix", "card": "Cartão", "none": "Sem cobrança"}

// particulars are what an order says beyond its cart.
func particulars(purchase adapters.Purchase, draft order) update {
	kind, lines := cmp.Or(purchase.Method.Kind, "pix"), linesApart(purchase.Basket, draft)
	return update{
		ID: draft.ID, Status: statusPending, PaymentMethod: "bcp_" + kind, PaymentMethodTitle: cmp.Or(methodTitles[kind], kind),
		Billing: lines, Shipping: lines, Note: textField(purchase.Basket.Extras, notesField), Meta: customFields(purchase),
	}
}

func customFields(purchase adapters.Purchase) metadata {
	fields := append(brazilianFields(purchase.Basket), extraFields(purchase)...).
		with(referenceField, purchase.Reference).with("bcp_checkout", purchase.CheckoutID).with("bcp_agent", purchase.Agent)
	if purchase.Test {
		fields = fields.with("bcp_test", "yes")
	}
	return fields
}
