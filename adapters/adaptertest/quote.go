package adaptertest

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// unknownIDs name nothing, whether a shop's ids are words or numbers.
var unknownIDs = []string{"no-such-item", "987654321"}

func basketOf(id string, quantity int) commerce.Basket {
	return commerce.Basket{Items: []commerce.Item{{ID: id, Quantity: quantity}}}
}

// addressed gives a basket the buyer, who is also the recipient.
func (t *trial) addressed(basket commerce.Basket, address commerce.Address) commerce.Basket {
	if address.FirstName == "" {
		address.FirstName, address.LastName, address.Phone = t.Buyer.FirstName, t.Buyer.LastName, t.Buyer.Phone
	}
	basket.Buyer, basket.Address = *t.Buyer, &address
	return basket
}

func (t *trial) tryQuote(basket commerce.Basket, state adapters.State) (quote commerce.Quote, err error) {
	t.Helper()
	err = t.call(func(ctx context.Context) (err error) {
		quote, err = t.shop.Quote(ctx, basket, state)
		return err
	})
	if fault := quote.Check(basket); err == nil && fault != nil {
		t.Complain("the quote of %v fails its Check: %v", basket.Items, fault)
	}
	return quote, err
}

func (t *trial) quote(basket commerce.Basket, state adapters.State) commerce.Quote {
	t.Helper()
	quote, err := t.tryQuote(basket, state)
	t.Must(fmt.Sprintf("quoting %v", basket.Items), err)
	return quote
}

func (t *trial) expectItems(quote commerce.Quote, want ...commerce.Item) {
	t.Helper()
	var got []commerce.Item
	for _, item := range quote.Items {
		got = append(got, commerce.Item{ID: item.ID, Quantity: item.Quantity})
		if item.Title == "" {
			t.Complain("the quote's item %q has no title", item.ID)
		}
	}
	if !sameItems(got, want) {
		t.Complain("the quote has the items %v, want %v; its problems are %v", got, want, quote.Problems)
	}
}

func sameItems(got, want []commerce.Item) bool {
	return len(got) == len(want) && !slices.ContainsFunc(want, func(item commerce.Item) bool { return !slices.Contains(got, item) })
}

func explains(problems []commerce.Problem, field commerce.Field, key string) bool {
	return slices.ContainsFunc(problems, func(p commerce.Problem) bool {
		return p.Field == field && p.Key == key && p.Code != "" && p.Message != ""
	})
}

// sellable lists the things that the subject says are for sale.
func (t *trial) sellable() []string {
	return given(t.Item, t.Variant, t.Digital)
}

func given(ids ...string) (distinct []string) {
	for _, id := range ids {
		if id != "" && !slices.Contains(distinct, id) {
			distinct = append(distinct, id)
		}
	}
	return distinct
}

func checkQuote(t *trial) {
	orders, stock := t.orders(), t.stock()
	basket := basketOf(t.Item, 2)
	for _, id := range t.sellable()[1:] {
		basket.Items = append(basket.Items, commerce.Item{ID: id, Quantity: 1})
	}
	quote := t.quote(basket, &adapters.MemoryState{})
	t.expectItems(quote, basket.Items...)
	if slices.ContainsFunc(quote.Problems, func(p commerce.Problem) bool { return p.Blocks() && p.Field == commerce.FieldItem }) {
		t.Complain("the quote objects to items that are for sale: %v", quote.Problems)
	}
	t.newSale(t.Item)
	orders.expect(0, "quotes")
	stock.expect(0, "quotes")
}

// checkQuoteChanged edits one checkout, of which nothing may linger in the shop's cart.
func checkQuoteChanged(t *trial) {
	sale := t.newSale(t.Item, t.Variant)
	t.restart()
	for _, basket := range []commerce.Basket{t.addressed(basketOf(t.Item, 3), *t.Address), basketOf(t.Item, 1)} {
		kept, fresh := t.quote(basket, sale.State), t.quote(basket, &adapters.MemoryState{})
		t.expectItems(kept, basket.Items...)
		if kept.Total != fresh.Total {
			t.Complain("%v costs %s in a checkout that held something else before, and %s in a new one", basket.Items, kept.Total, fresh.Total)
		}
	}
}

func checkQuoteConcurrent(t *trial) {
	var calls sync.WaitGroup
	for quantity := 1; quantity <= 4; quantity++ {
		calls.Go(func() {
			basket := basketOf(t.Item, quantity)
			if quote, err := t.tryQuote(basket, &adapters.MemoryState{}); err != nil {
				t.Complain("quoting beside other checkouts: %v", err)
			} else {
				t.expectItems(quote, basket.Items...)
			}
		})
	}
	calls.Wait()
}

func checkQuoteUnsellable(t *trial) {
	for _, id := range given(slices.Concat(unknownIDs, t.Drafts, []string{t.SoldOut})...) {
		t.During = fmt.Sprintf("with %q, which cannot be bought: ", id)
		basket := basketOf(id, 1)
		alone, err := t.tryQuote(basket, &adapters.MemoryState{})
		if err == nil {
			t.expectItems(alone)
		} else if commerce.FailureOf(err).Kind != commerce.Refused {
			t.Complain("a basket of nothing else must be refused or come back empty: %v", err)
		}
		basket.Items = append(basket.Items, commerce.Item{ID: t.Item, Quantity: 1})
		quote := t.quote(basket, &adapters.MemoryState{})
		t.expectItems(quote, basket.Items[1])
		if !explains(quote.Problems, commerce.FieldItem, id) {
			t.Complain("no problem has the field item, that key, a code and a message: %v", quote.Problems)
		}
	}
}

func checkQuoteCoupon(t *trial) {
	t.SkipUnless(!t.shop.NoCoupons, "the shop has no coupons")
	basket, state := basketOf(t.Item, 1), &adapters.MemoryState{}
	plain := t.quote(basket, state)
	if t.Coupon != "" {
		basket.Coupons = []string{t.Coupon}
		quote := t.quote(basket, state)
		if quote.Total >= plain.Total || !slices.ContainsFunc(quote.Discounts, func(d commerce.Discount) bool { return d.Code != "" && d.Amount > 0 }) {
			t.Complain("with the coupon %q the total goes from %s to %s, and the discounts are %v", t.Coupon, plain.Total, quote.Total, quote.Discounts)
		}
	}
	const unknown = "NoSuchCoupon"
	basket.Coupons = []string{unknown}
	quote := t.quote(basket, state)
	if quote.Total != plain.Total {
		t.Complain("with only an unknown coupon the total is %s, want %s", quote.Total, plain.Total)
	}
	if !explains(quote.Problems, commerce.FieldCoupon, unknown) {
		t.Complain("no problem has the field coupon, the key %q as it was typed, a code and a message: %v", unknown, quote.Problems)
	}
}
