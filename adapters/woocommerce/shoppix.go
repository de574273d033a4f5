package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// IssuePix implements [adapters.PixIssuer]. It only reads: the plugin has made its
// charge while the order was placed, and is never asked twice.
func (s *Shop) IssuePix(ctx context.Context, purchase adapters.Purchase) (adapters.ShopPix, error) {
	o, err := s.ownOrder(ctx, purchase.OrderID, purchase)
	if err != nil {
		return adapters.ShopPix{}, err
	}
	p, _ := decoded[placement](purchase.State.Load())
	code, elsewhere := s.pixCode(o), fieldWithPix(o)
	switch {
	case s.statusOf(o).Undone():
		err = fmt.Errorf("order %d is %s", o.ID, o.Status)
	case looksLikePix(code):
		return adapters.ShopPix{Code: code, ExpiresAt: instant(o.Meta.text(s.pix.ExpiryField))}, nil
	case elsewhere != "":
		err = fmt.Errorf("pix_code_field: order %d has its Pix in the field %q, and not in %q", o.ID, elsewhere, s.pix.CodeField)
	case code != "":
		err = fmt.Errorf(`pix_code_field: the field %q of order %d holds no "copia e cola"`, s.pix.CodeField, o.ID)
	case !p.Declined && p.mayBeAtWork(s.host.Now()):
		waiting := *errAtWork
		waiting.Err = fmt.Errorf("pix_code_field: the field %q of order %d is empty, and %w", s.pix.CodeField, o.ID, waiting.Err)
		return adapters.ShopPix{}, &waiting
	default:
		err = fmt.Errorf("the payment method %q has left no Pix in the field %q of order %d: check pix_code_field, and see the order's notes", s.pix.Method, s.pix.CodeField, o.ID)
	}
	return adapters.ShopPix{}, commerce.Fail(commerce.Refused, err)
}

func (s *Shop) pixCode(o order) string { return strings.TrimSpace(o.Meta.text(s.pix.CodeField)) }

// looksLikePix tells a BR Code from an image, a link or an id. The gateway checks the rest.
func looksLikePix(text string) bool {
	return strings.HasPrefix(text, "000201") && strings.Contains(strings.ToLower(text), "br.gov.bcb.pix")
}

// fieldWithPix names a custom field that holds a BR Code, if any does.
func fieldWithPix(o order) string {
	for _, field := range o.Meta {
		if looksLikePix(strings.TrimSpace(o.Meta.text(field.Key))) {
			return field.Key
		}
	}
	return ""
}

// instant is zero unless the text says one for sure, as a date with no zone does not.
func instant(text string) time.Time {
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && len(text) == len("1700000000") {
		return time.Unix(seconds, 0)
	}
	at, _ := time.Parse(time.RFC3339, text)
	return at
}

// checkOut takes a draft through the storefront's last step, which alone runs a
// payment plugin. Paying for an order that is already placed would count its own use
// of a coupon against it.
func (s *Shop) checkOut(ctx context.Context, purchase adapters.Purchase, p *placement, cart session, draft order) (order, error) {
	// The plugin reads the CPF from the order, and Find the reference.
	if _, err := s.amend(ctx, draft, update{Meta: customFields(purchase)}); err != nil {
		return order{}, err
	}
	if err := p.save(ctx, purchase.State, s.host.Now()); err != nil {
		return order{}, err
	}
	said := s.submit(ctx, cart, purchase.Basket, draft)
	if said != nil && commerce.FailureOf(said).Kind == commerce.UnknownOutcome {
		return order{}, said
	}
	o, err := s.readOrder(ctx, idText(draft.ID))
	switch {
	case err != nil:
	case o.Status == statusDraft && said != nil:
		s.discard(ctx, o)
		return order{}, refusedCheckout(said)
	case o.Status == statusDraft:
		err = fmt.Errorf("the shop has checked out another order than draft %d", o.ID)
	case said != nil && s.pixCode(o) == "":
		s.host.Logger.WarnContext(ctx, "the shop's payment method has declined an order", "shop_order", o.ID, "error", said)
		p.Declined = true
		err = p.save(ctx, purchase.State, s.host.Now())
	case o.Status == statusPending || (o.Status == statusOnHold && p.Account != 0):
		// Some plugins take no stock until they are paid.
		o, err = s.hold(ctx, purchase, p, o.ID)
	}
	if err != nil {
		return order{}, commerce.Fail(commerce.UnknownOutcome, err)
	}
	return o, nil
}

// reservationPause is how long releases before 9.2 take a draft's own reservation for a
// want of stock.
const reservationPause = 1100 * time.Millisecond

func (s *Shop) submit(ctx context.Context, cart session, basket commerce.Basket, draft order) error {
	buyer := customerOf(basket)
	if lines := linesApart(basket, draft); lines != nil {
		buyer.Billing.Line1, buyer.Billing.Line2 = lines.Line1, lines.Line2
		buyer.Shipping.Line1, buyer.Shipping.Line2 = lines.Line1, lines.Line2
	}
	c := change(http.MethodPost, storeAPI+"checkout", struct {
		Billing  wholeAddress `json:"billing_address"`
		Shipping wholeAddress `json:"shipping_address,omitzero"`
		Method   string       `json:"payment_method"`
		// This step would clear a note that was written to the draft.
		Note string `json:"customer_note,omitempty"`
	}{wholeAddress(buyer.Billing), wholeAddress(buyer.Shipping), s.pix.Method, textField(basket.Extras, notesField)})
	c.header, c.query = s.api.cartHeaders(cart).http(), url.Values{"_fields": {"order_id"}}
	err := s.api.do(ctx, c, &struct{}{})
	if codeOf(err) != "woocommerce_product_not_enough_stock" {
		return err
	}
	select {
	case <-time.After(reservationPause):
		return s.api.do(ctx, c, &struct{}{})
	case <-ctx.Done():
		return c.fail(commerce.NothingHappened, ctx.Err())
	}
}

// wholeAddress has every member that may differ from the cart's, or an empty one would keep what the cart had.
type wholeAddress struct {
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Company   string `json:"company,omitempty"`
	Line1     string `json:"address_1"`
	Line2     string `json:"address_2"`
	City      string `json:"city"`
	State     string `json:"state"`
	Postcode  string `json:"postcode"`
	Country   string `json:"country"`
	Phone     string `json:"phone"`
	Email     string `json:"email,omitempty"`
}

func refusedCheckout(said error) error {
	o, ok := errors.AsType[*objection](said)
	if !ok {
		return said
	}
	wrong, _ := decoded[struct {
		Params map[string]scalar `json:"params"`
	}](o.Data)
	switch code := o.Code; {
	case aboutStock(code):
		return commerce.Refuse(soldOutMeanwhile)
	case strings.Contains(code, "payment_method") || wrong.Params["payment_method"] != "":
		return misconfigured(fmt.Errorf("pix_method: the shop does not offer that payment method for this cart: %w", o))
	case code == "rest_invalid_param" || strings.Contains(code, "address"):
		return commerce.Refuse(checkoutWantsMore)
	case strings.Contains(code, "coupon") || strings.Contains(code, "cart"):
		return commerce.Refuse(cartProblem(*o))
	}
	return said
}
