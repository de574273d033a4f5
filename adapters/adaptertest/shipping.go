package adaptertest

import (
	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// checkQuoteShipping relies on Quote.Check to catch shipping that nobody chose.
func checkQuoteShipping(t *trial) {
	t.SkipUnless(!t.shop.NoShipping, "the shop ships nothing")
	state := &adapters.MemoryState{}
	if !t.quote(basketOf(t.Item, 1), state).NeedsShipping {
		t.Complain("%q needs no shipping, so the buyer would never be asked for an address", t.Item)
	}
	basket := t.addressed(basketOf(t.Item, 1), *t.Address)
	unchosen := t.quote(basket, state)
	if len(unchosen.ShippingOptions) == 0 {
		t.Complain("there is no shipping option for the subject's address")
	}
	for _, option := range unchosen.ShippingOptions[:min(3, len(unchosen.ShippingOptions))] {
		basket.ShippingOption = option.ID
		if quote := t.quote(basket, state); option.Title == "" || quote.Shipping != option.Price {
			t.Complain("the option %q is offered as %q for %s, and costs %s once chosen", option.ID, option.Title, option.Price, quote.Shipping)
		}
	}
	for _, choice := range []string{"", "no-such-option"} {
		basket.ShippingOption = choice
		if quote := t.quote(basket, state); quote.Total != unchosen.Total {
			t.Complain("with the shipping option %q the total is %s, and with none it was %s", choice, quote.Total, unchosen.Total)
		}
	}
	if t.Undeliverable == nil {
		return
	}
	quote, err := t.tryQuote(t.addressed(basket, *t.Undeliverable), state)
	if len(quote.ShippingOptions) > 0 || (err != nil && commerce.FailureOf(err).Kind != commerce.Refused) {
		t.Complain("an address to which the shop does not deliver must get no option, or a refusal: %v, %v", quote.ShippingOptions, err)
	}
}

func checkQuoteDigital(t *trial) {
	t.SkipUnless(t.Digital != "", "the subject names nothing Digital")
	if t.quote(basketOf(t.Digital, 1), &adapters.MemoryState{}).NeedsShipping {
		t.Complain("%q needs shipping", t.Digital)
	}
	if t.canPlace() {
		t.place(t.newSale(t.Digital))
	}
}
