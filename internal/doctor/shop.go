package doctor

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// unusedID is a number, since most shops take no other id, and the largest that all can hold.
const unusedID = "2147483647"

func newReference() string {
	var random [16]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

type shopExam struct {
	*Exam
	adapters.Abilities
	name  string
	limit time.Duration
}

func (e *Exam) shopChecks(shop Shop) []check {
	quote, orders := Topic{Shop: shop.Config.ID, Check: CheckShop}, Topic{Shop: shop.Config.ID, Check: CheckOrders}
	if shop.Adapter == nil {
		skip := func(_ context.Context, topic Topic) Finding { return topic.Skip("the shop's adapter cannot be loaded") }
		return []check{single(quote, skip), single(orders, skip)}
	}
	s := shopExam{e, adapters.AbilitiesOf(shop.Adapter), e.serverName(shop, "the shop"), shop.Config.Timeouts.Shop.Std()}
	return []check{single(quote, s.checkQuote), single(orders, s.checkOrders)}
}

func (e *Exam) serverName(shop Shop, role string) string {
	if len(e.Shops) > 1 {
		return role + " of " + shop.Config.ID
	}
	return role
}

func (s shopExam) checkQuote(ctx context.Context, topic Topic) Finding {
	item := s.Item
	if item == "" && s.Searcher != nil {
		if result := s.call(ctx, s.name, s.limit, func(ctx context.Context) error {
			page, err := s.Searcher.Search(ctx, adapters.Query{})
			item = firstInStock(page.Products)
			return err
		}); result.err != nil {
			return topic.Fail(shopCure(result), "reading the catalog: %v", result.err)
		}
	}
	madeUp := item == ""
	if madeUp {
		item = unusedID
	}
	var quote commerce.Quote
	basket := commerce.Basket{Items: []commerce.Item{{ID: item, Quantity: 1}}}
	result := s.call(ctx, s.name, s.limit, func(ctx context.Context) (err error) {
		if quote, err = s.Quote(ctx, basket, new(adapters.MemoryState)); err == nil {
			err = quote.Check(basket)
		}
		return err
	})
	switch {
	case result.err != nil && !isRefusal(result.err):
		return topic.Fail(shopCure(result), "quoting the item %q: %v", item, result.err)
	case result.err == nil && len(quote.Items) > 0:
		return topic.OK("it quotes the item %q at %s", item, quote.Total)
	case madeUp:
		return topic.Warn("Name one that is for sale with --item.", "it answers, but no item in stock is known, so no price was tried")
	}
	return topic.Warn("See why with `caddy bcp adapter try`, or name another with --item.", "it answers, but will not sell the item %q", item)
}

func firstInStock(products []commerce.Product) string {
	for _, product := range products {
		for _, variant := range product.Variants {
			if variant.Available {
				return variant.ID
			}
		}
	}
	return ""
}

func isRefusal(err error) bool { return commerce.FailureOf(err).Kind == commerce.Refused }

// checkOrders asks for an order that does not exist. Quotes often need no credentials.
func (s shopExam) checkOrders(ctx context.Context, topic Topic) Finding {
	if s.Placer == nil {
		return topic.Skip("the adapter places no orders: buyers go to the shop's own checkout")
	}
	purchase := adapters.Purchase{
		Reference: newReference(), CheckoutID: newReference(), Agent: "anonymous", StartedAt: time.Now(),
		Method: adapters.Method{Kind: "pix", Handler: commerce.PixHandlerID}, State: new(adapters.MemoryState),
	}
	var (
		result outcome
		found  bool
	)
	if s.Finder != nil {
		result = s.call(ctx, s.name, s.limit, func(ctx context.Context) (err error) {
			_, found, err = s.Finder.Find(ctx, purchase)
			return err
		})
	}
	if checker, checks := s.Shop.(adapters.AccessChecker); checks && !result.called {
		purchase.OrderID = unusedID
		result = s.call(ctx, s.name, s.limit, func(ctx context.Context) error { return checker.CheckAccess(ctx, purchase) })
		// A mapping need have no rule for a missing order, and a shop looks at credentials first.
		if result.err != nil && (isRefusal(result.err) || (result.status == http.StatusNotFound && !result.page && result.aboutUnused)) {
			result.err = nil
		}
	}
	switch {
	case found:
		return topic.Fail("Have find filter by the reference, and give shop_order a reference. Otherwise a lost reply ties a buyer to another's order.",
			"it finds an order for a reference that none has")
	case !result.called:
		return topic.Skip("the adapter has no request about orders that is free of effect; try one with `caddy bcp buy --order`")
	case result.err != nil:
		return topic.Fail(shopCure(result), "asking about orders: %v", result.err)
	}
	return topic.OK("it takes the credentials for orders")
}

func shopCure(result outcome) string {
	switch status := result.status; {
	case result.timedOut:
		return "The shop is slow, or packets to it are dropped. Look at its load and its firewall before raising timeouts.shop or --timeout."
	case result.called && status == 0:
		return "Start the shop, or check its URL, its certificate and the origin setting."
	case status >= 500:
		return "The shop, or a proxy before it, is down or failing. Look in its log."
	case status == http.StatusTooManyRequests:
		return "Exempt the gateway's address from the shop's rate limit."
	case status/100 == 3:
		return "Put the scheme and host that it redirects to in the shop's URL, or in the origin setting."
	case result.page && status != http.StatusNotFound:
		return "Let the gateway's address through the firewall, or go round it with the origin setting."
	case status == http.StatusNotFound:
		return "Check the shop's URL, and that its API is turned on."
	}
	return "Check the credentials in the shop block, and their permissions. `caddy bcp adapter try` shows each request and reply."
}
