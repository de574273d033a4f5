package checkout

import (
	"cmp"
	"context"
	"slices"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/policy"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// price asks the shop for a quote and makes it, with the terms and all that is
// wrong with them, the checkout's. After an error the checkout is as it was.
func (r *run) price(terms commerce.Terms) error {
	granted, discount := r.Policy.Grants(terms.Extras.Claims), r.Config.PixDiscount
	// A buyer who only fills in a form may be leaving the payment to an agent that has no Pix.
	mayPayByPix := !r.caller.isBuyer || r.caller.paysByPix || r.c.Agent.CanPayPix
	if w, takesPix := r.wayNamed(commerce.PixHandlerID); discount == nil || !takesPix || !r.offered(w) || !mayPayByPix || terms.Card.HandlerID != "" || store.IsCart(r.c.ID) {
		return r.priceWith(terms, granted)
	}
	before := *r.c
	forPix := commerce.Grant{Title: cmp.Or(discount.Title, "Desconto no Pix"), Coupon: discount.Coupon, Verified: true}
	if err := r.priceWith(terms, append(slices.Clip(granted), forPix)); err != nil || !slices.Contains(r.c.HiddenHandlers, commerce.PixHandlerID) {
		return err
	}
	err := r.priceWith(terms, granted)
	if err != nil {
		r.c.Terms, r.c.Quote, r.c.Problems, r.c.Grants, r.c.HiddenHandlers = before.Terms, before.Quote, before.Problems, before.Grants, before.HiddenHandlers
	}
	return err
}

func (r *run) priceWith(terms commerce.Terms, offered []commerce.Grant) error {
	asked, typed := basketOf(terms)
	asked, reserved := r.withoutReserved(asked)
	typed = append(typed, reserved...)
	offered = slices.DeleteFunc(slices.Clone(offered), func(g commerce.Grant) bool { return hasCoupon(r.c.Declined, g.Coupon) })
	basket := withGrants(asked, offered)
	quote, err := r.quote(basket)
	if err != nil && !failedAs(err, commerce.Refused) {
		return err
	}
	review := review{problems: slices.Clone(quote.Problems)}
	if err != nil {
		// The shop has said nothing of shipping, and the address may be at fault.
		quote = commerce.Quote{NeedsShipping: len(terms.Delivery.Destinations) > 0}
		review.problems = slices.Clone(refusal(err))
	} else {
		review.items(basket, quote)
	}
	sale := policy.Sale{Basket: asked, Quote: quote, Platform: r.caller.Identity, Approved: r.caller.Approved}
	r.c.Grants = r.reviewClaims(&review, offered, sale)
	review.typed(typed, quote.NeedsShipping)
	if !store.IsCart(r.c.ID) {
		r.reviewSale(&review, terms, sale, err == nil)
	}
	quote.Problems, quote.Taxes = nil, r.Policy.Taxes(quote)
	r.c.Terms, r.c.Quote, r.c.Problems, r.c.Visit.Alone = terms, quote, review.problems, false
	return nil
}

// reviewSale adds what a sale needs and a cart does not.
func (r *run) reviewSale(review *review, terms commerce.Terms, sale policy.Sale, priced bool) {
	basket, quote := sale.Basket, sale.Quote
	if len(basket.Items) == 0 {
		review.add(commerce.Problem{Code: commerce.CodeMissing, Field: commerce.FieldItem, Message: "Inclua ao menos um item."})
	}
	required := slices.Concat(r.Config.Require, r.Shop.Requires)
	review.buyer(basket.Buyer, required, r.caller)
	if quote.NeedsShipping && priced {
		review.delivery(terms.Delivery, basket, quote, required, r.caller)
	}
	for _, name := range r.caller.RequiredFields {
		if terms.Extras.Fields[name] == "" {
			review.add(commerce.Problem{Code: commerce.CodeMissing, Field: commerce.FieldExtension, Key: name, Message: "Informe " + name + ", que a loja exige."})
		}
	}
	verdict, err := r.Policy.Judge(sale)
	if err != nil {
		r.Logger.ErrorContext(r.ctx, "a rule cannot be applied", "checkout", r.c.ID, "error", err)
	}
	if terms.NeedsApproval {
		verdict.Problems = append(verdict.Problems, approvalPending)
	}
	for _, problem := range verdict.Problems {
		approved := problem.Code == commerce.CodeReviewRequired && isApproved(r.c.Visit, terms, quote)
		if !approved && !slices.Contains(review.problems, problem) {
			review.problems = append(review.problems, problem)
		}
	}
	r.c.HiddenHandlers = nil
	payable := false
	for _, w := range r.ways() {
		if slices.Contains(verdict.Hidden, w.handler) || !r.suits(w, terms.Buyer, quote.Total) {
			r.c.HiddenHandlers = append(r.c.HiddenHandlers, w.handler)
			continue
		}
		payable = true
		review.need(commerce.FieldTaxID, w.NeedsTaxID && w.handler == terms.HandlerID() && quote.Total > 0, terms.Buyer.TaxID,
			"Informe o CPF ou CNPJ do comprador, que o banco da loja exige.")
	}
	if r.Shop.Placer == nil || (!payable && (quote.Total > 0 || r.Sandbox != nil)) {
		review.add(finishInShop)
	}
}

func (r *run) quote(basket commerce.Basket) (quote commerce.Quote, err error) {
	if len(basket.Items) == 0 {
		return quote, nil
	}
	state := &adapters.MemoryState{Data: r.c.ShopState}
	err = r.call(TheShop, "quote", func(ctx context.Context) (err error) {
		if quote, err = r.Shop.Quote(ctx, basket, state); err != nil {
			return err
		}
		if err := quote.Check(basket); err != nil {
			return commerce.Fail(commerce.Misconfigured, err)
		}
		return nil
	})
	r.c.ShopState = state.Data
	return quote, err
}
