package store

import (
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, entry := range list {
		converted[i] = convert(entry)
	}
	return converted
}

func (c *Checkout) document() checkoutDoc {
	problems := func(p commerce.Problem) problemDoc { return problemDoc(p) }
	doc := checkoutDoc{
		versioned: versioned{documentVersion},
		Platform:  platformDoc(c.Platform),
		Lines:     each(c.Terms.Lines, func(l commerce.Line) lineDoc { return lineDoc(l) }),
		Coupons:   c.Terms.Coupons,
		Buyer:     buyerDoc(c.Terms.Buyer),
		Destinations: each(c.Terms.Delivery.Destinations, func(d commerce.Destination) destinationDoc {
			return destinationDoc{d.ID, addressDoc(d.Address)}
		}),
		DestinationID:  c.Terms.Delivery.DestinationID,
		ShippingOption: c.Terms.Delivery.ShippingOption,
		Quote:          quoteDocument(c.Quote),
		Problems:       each(c.Problems, problems),
		Notices:        each(c.Notices, problems),
		ShopState:      c.ShopState,
		Canceled:       c.Canceled,
		LastWrite:      c.LastWrite,
		Cart:           cartDoc(c.Cart),
		Pickup:         c.Terms.Delivery.Pickup,
		Extras:         extrasDocument(c.Terms.Extras),
		Grants:         each(c.Grants, func(g commerce.Grant) grantDoc { return grantDoc(g) }),
		HiddenHandlers: c.HiddenHandlers,
		Declined:       c.Declined,
		CardHandlerID:  c.Terms.Card.HandlerID,
		CardID:         c.Terms.Card.ID,
		Agent:          agentDoc(c.Agent),
		Visit:          visitDoc(c.Visit),
		HandOver:       c.HandOver.document(),
		CardBrand:      c.Terms.CardBrand,
		NeedsApproval:  c.Terms.NeedsApproval,
		Authenticates:  c.Terms.Authenticates,
		Mandate:        mandateDocument(c.Mandate),
		Journal:        each(c.Journal, entryDocument),
		KeptFor:        int64(c.KeptFor),
		ErasedAt:       toMillis(c.ErasedAt),
	}
	if o := c.Order; o != nil {
		doc.Order = &orderDoc{o.ID, o.Label, o.URL, each(o.Events, eventDocument)}
	}
	return doc
}

func (c *Checkout) fill(doc checkoutDoc) {
	problems := func(p problemDoc) commerce.Problem { return commerce.Problem(p) }
	c.Platform = Platform(doc.Platform)
	c.Terms = commerce.Terms{
		Lines:   each(doc.Lines, func(l lineDoc) commerce.Line { return commerce.Line(l) }),
		Coupons: doc.Coupons,
		Buyer:   commerce.Buyer(doc.Buyer),
		Delivery: commerce.Delivery{
			Destinations: each(doc.Destinations, func(d destinationDoc) commerce.Destination {
				return commerce.Destination{ID: d.ID, Address: commerce.Address(d.Address)}
			}),
			DestinationID:  doc.DestinationID,
			ShippingOption: doc.ShippingOption,
			Pickup:         doc.Pickup,
		},
		Extras: doc.Extras.extras(),
		Card:   commerce.Instrument{HandlerID: doc.CardHandlerID, ID: doc.CardID},

		CardBrand: doc.CardBrand, NeedsApproval: doc.NeedsApproval, Authenticates: doc.Authenticates,
	}
	c.Mandate, c.Journal = doc.Mandate.mandate(), each(doc.Journal, entryDoc.entry)
	c.KeptFor, c.ErasedAt = time.Duration(doc.KeptFor), doc.ErasedAt.time()
	c.Quote = doc.Quote.quote()
	c.Problems = each(doc.Problems, problems)
	c.Notices = each(doc.Notices, problems)
	c.ShopState = doc.ShopState
	c.Canceled = doc.Canceled
	c.LastWrite = doc.LastWrite
	c.Cart = Cart(doc.Cart)
	c.Agent, c.Visit, c.HandOver = Agent(doc.Agent), Visit(doc.Visit), doc.HandOver.handOver()
	c.Grants = each(doc.Grants, func(g grantDoc) commerce.Grant { return commerce.Grant(g) })
	c.HiddenHandlers, c.Declined = doc.HiddenHandlers, doc.Declined
	if o := doc.Order; o != nil {
		c.Order = &Order{o.ID, o.Label, o.URL, each(o.Events, eventDoc.event)}
	}
}

// quoteDocument leaves out the quote's problems: they are among the checkout's.
func quoteDocument(q commerce.Quote) quoteDoc {
	return quoteDoc{
		Items:           each(q.Items, func(i commerce.QuotedItem) quotedItemDoc { return quotedItemDoc(i) }),
		Discounts:       each(q.Discounts, func(d commerce.Discount) discountDoc { return discountDoc(d) }),
		NeedsShipping:   q.NeedsShipping,
		ShippingOptions: each(q.ShippingOptions, func(o commerce.ShippingOption) optionDoc { return optionDoc(o) }),
		Shipping:        q.Shipping,
		Tax:             q.Tax,
		IncludedTax:     q.IncludedTax,
		Taxes:           each(q.Taxes, func(t commerce.ItemTax) itemTaxDoc { return itemTaxDoc(t) }),
		Fees:            each(q.Fees, func(f commerce.Fee) feeDoc { return feeDoc(f) }),
		Total:           q.Total,
	}
}

func (q quoteDoc) quote() commerce.Quote {
	return commerce.Quote{
		Items:           each(q.Items, func(i quotedItemDoc) commerce.QuotedItem { return commerce.QuotedItem(i) }),
		Discounts:       each(q.Discounts, func(d discountDoc) commerce.Discount { return commerce.Discount(d) }),
		NeedsShipping:   q.NeedsShipping,
		ShippingOptions: each(q.ShippingOptions, func(o optionDoc) commerce.ShippingOption { return commerce.ShippingOption(o) }),
		Shipping:        q.Shipping,
		Tax:             q.Tax,
		IncludedTax:     q.IncludedTax,
		Taxes:           each(q.Taxes, func(t itemTaxDoc) commerce.ItemTax { return commerce.ItemTax(t) }),
		Fees:            each(q.Fees, func(f feeDoc) commerce.Fee { return commerce.Fee(f) }),
		Total:           q.Total,
	}
}

func (a *Attempt) document() attemptDoc {
	return attemptDoc{
		versioned:      versioned{documentVersion},
		Deadline:       toMillis(a.Deadline),
		QuietSince:     toMillis(a.QuietSince),
		CompleteCalled: a.CompleteCalled,
		InstrumentID:   a.InstrumentID,
		PlaceFirst:     a.PlaceFirst,
		OrderState:     a.OrderState,
		OrderLabel:     a.ShopOrderLabel,
		OrderURL:       a.ShopOrderURL,
		ShopState:      a.ShopState,
		UnsureUntil:    toMillis(a.UnsureUntil),
		Stuck:          a.Stuck,
		Returned:       a.Returned,
		ChargeState:    a.ChargeState,
		Code:           a.Code,
		PaymentID:      a.PaymentID,
		Work:           a.Work.document(),
		ChargePoll:     a.ChargePoll.document(),
		OrderPoll:      a.OrderPoll.document(),
		Card:           cardDoc{a.Card.HandlerID, a.Card.Digest, a.Card.Sent, toMillis(a.Card.UnsureUntil), a.Card.Challenge.URL, a.Card.Challenge.Form, a.Card.Reported},
		Test:           a.Test,
		HandedOver:     a.HandedOver,
		ShopRefunded:   a.ShopRefunded,
		Honoured:       a.Honoured,
	}
}

func (a *Attempt) fill(doc attemptDoc) {
	a.Deadline = doc.Deadline.time()
	a.QuietSince = doc.QuietSince.time()
	a.CompleteCalled = doc.CompleteCalled
	a.InstrumentID = doc.InstrumentID
	a.PlaceFirst = doc.PlaceFirst
	a.OrderState = doc.OrderState
	a.ShopOrderLabel = doc.OrderLabel
	a.ShopOrderURL = doc.OrderURL
	a.ShopState = doc.ShopState
	a.UnsureUntil = doc.UnsureUntil.time()
	a.Stuck = doc.Stuck
	a.Returned = doc.Returned
	a.ChargeState = doc.ChargeState
	a.Code = doc.Code
	a.PaymentID = doc.PaymentID
	a.Work = doc.Work.schedule()
	a.ChargePoll = doc.ChargePoll.schedule()
	a.OrderPoll = doc.OrderPoll.schedule()
	card := doc.Card
	a.Card = Card{card.HandlerID, card.Digest, card.Sent, card.UnsureUntil.time(), commerce.Challenge{URL: card.ChallengeURL, Form: card.ChallengeForm}, card.Reported}
	a.Test, a.HandedOver = doc.Test, doc.HandedOver
	a.ShopRefunded, a.Honoured = doc.ShopRefunded, doc.Honoured
}

func (s Schedule) document() scheduleDoc {
	return scheduleDoc{toMillis(s.DueAt), s.Failures, s.Flagged}
}

func (s scheduleDoc) schedule() Schedule {
	return Schedule{s.DueAt.time(), s.Failures, s.Flagged}
}
