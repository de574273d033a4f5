package checkout

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/policy"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Visit is a checkout as whoever has its link finds it. The buyer can send all that an
// agent can, so less may be in the way than the agent is told.
type Visit struct {
	// Checkout is as the agent would get it.
	commerce.Checkout
	Stage Stage
	// Obstacles stand between the buyer and a sale, and Notices are all else to tell.
	Obstacles, Notices []commerce.Problem
	// Stamp stands for what is to be bought and its price. A write must bring it back,
	// and nobody can make it up.
	Stamp string
	At    time.Time

	Owner    string
	Platform store.Platform
	Agent    store.Agent
	// TakesPix is true if the buyer may pay with Pix, and TakesCard with a card of the agent's.
	TakesPix, TakesCard bool
	// AgentCanPay is true if the agent has a way to pay it.
	AgentCanPay bool
	// OpensCart is true if the shop's own pages can start from the basket.
	OpensCart bool
	// Challenge is zero unless the stage is Challenged.
	Challenge commerce.Challenge
	HandOver  store.HandOver
}

// Stage is what a checkout has for its buyer to do.
type Stage string

// The stages. Each of Cart and Over has nothing else in its Visit to rely on.
const (
	// Deciding has no payment under way.
	Deciding Stage = "deciding"
	// Paying has a Pix charge that can still be paid.
	Paying     Stage = "paying"
	Challenged Stage = "challenged"
	// Waiting is for the shop to take the order or the PSP to decide on a card.
	Waiting Stage = "waiting"
	// Unconfirmed may have an order in the shop, which only the merchant can tell.
	Unconfirmed Stage = "unconfirmed"
	HandedOver  Stage = "handed_over"
	// Paid has the money, and Done also the order.
	Paid Stage = "paid"
	Done Stage = "done"
	Over Stage = "over"
	// Cart is no checkout: OpenCart has where its link leads.
	Cart Stage = "cart"
)

// Visit reads the checkout that has a link. It calls nobody and writes nothing.
func (e *Engine) Visit(ctx context.Context, link string) (Visit, error) {
	c, err := e.Store.CheckoutOfLink(ctx, link)
	if err != nil {
		return Visit{}, err
	}
	if store.IsCart(c.ID) {
		return Visit{Stage: Cart}, nil
	}
	return e.visit(c)
}

func (e *Engine) visit(c *store.Checkout, remarks ...commerce.Problem) (Visit, error) {
	view, err := e.view(c, remarks...)
	visit := Visit{
		Checkout: view, Stage: stageOf(c, view, e.Now()), Stamp: e.stamp(c), At: e.Now(),
		Owner: c.Owner, Platform: c.Platform, Agent: c.Agent, OpensCart: e.Shop.CartOpener != nil, HandOver: c.HandOver,
	}
	if visit.Stage == Challenged {
		visit.Challenge = unfinished(c).Card.Challenge
	}
	told := []commerce.Problem{buyerAtWork, handedOver, cardChallenged, orderUnconfirmed}
	for _, problem := range view.Problems {
		obstacle := problem.Blocks() && (slices.Contains(c.Problems, problem) || problem.Field == commerce.FieldClaim)
		if !obstacle && problem.Severity != commerce.Info && !slices.Contains(told, problem) {
			visit.Notices = append(visit.Notices, problem)
		}
	}
	if view.Status.Final() {
		return visit, err
	}
	forBuyer := e.reviewedForBuyer(c)
	visit.Obstacles = slices.DeleteFunc(forBuyer.Problems, func(p commerce.Problem) bool { return !p.Blocks() })
	visit.Obstacles = append(visit.Obstacles, unverified(c.Grants)...)
	for _, w := range e.ways() {
		switch {
		// The platform has the link too, so the page must not be a way around a mandate.
		case slices.Contains(forBuyer.HiddenHandlers, w.handler), c.Mandate.Required:
		case w.handler == commerce.PixHandlerID:
			visit.TakesPix = true
		default:
			visit.TakesCard = true
		}
	}
	visit.AgentCanPay = e.agentCanPay(forBuyer)
	return visit, err
}

func stageOf(c *store.Checkout, view commerce.Checkout, now time.Time) Stage {
	switch a := unfinished(c); {
	case view.Status == commerce.Completed:
		return Done
	case view.Status == commerce.Canceled:
		return Over
	case isPaid(c):
		return Paid
	case isHandedOver(c):
		return HandedOver
	case view.Charge != nil:
		return Paying
	case a != nil && a.Stuck:
		return Unconfirmed
	case a == nil || !isLive(a) || !now.Before(a.Deadline) || awaitsCard(a):
		return Deciding
	case a.Card.Challenge.URL != "":
		return Challenged
	}
	return Waiting
}

// reviewedForBuyer is a copy of a checkout with the problems and handlers that the
// buyer's own write would find at the same quote.
func (e *Engine) reviewedForBuyer(c *store.Checkout) *store.Checkout {
	r := &run{Engine: new(*e), c: new(*c), caller: buyerOf(c)}
	r.Logger = slog.New(slog.DiscardHandler) // the write has logged it all, and reads have no limit
	review := review{problems: slices.DeleteFunc(slices.Clone(c.Problems), func(p commerce.Problem) bool {
		return p == finishInShop || p == addressByBuyer || p == taxIDByBuyer
	})}
	basket, _ := basketOf(c.Terms)
	basket, _ = e.withoutReserved(basket)
	r.reviewSale(&review, c.Terms, policy.Sale{Basket: basket, Quote: c.Quote, Platform: c.Owner, Approved: c.Agent.Approved}, len(c.Quote.Items) > 0)
	r.c.Problems = review.problems
	return r.c
}

// stamp has a key, or the page would let its reader guess at what it masks.
func (e *Engine) stamp(c *store.Checkout) string {
	mac := hmac.New(sha256.New, e.StampKey)
	fmt.Fprintf(mac, "%s %s %d %+v", c.Link, digestOfOrder(c.Terms, true), int64(c.Quote.Total), c.Terms.Delivery)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}
