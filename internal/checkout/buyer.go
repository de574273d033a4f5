package checkout

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// ErrStale is returned for a buyer's write whose stamp is not the checkout's.
var ErrStale = errors.New("the checkout has changed since the buyer saw it")

// Wish is what a buyer asks of a checkout in a browser.
type Wish struct {
	// Stamp is that of the Visit which the buyer saw.
	Stamp  string
	Change commerce.Change
	// Approve answers the merchant's rules that call for a review.
	Approve bool
	// Pay starts an attempt with the change's card, or else with Pix.
	Pay bool
	// Witness may be nil, to keep no evidence.
	Witness Witness
}

// Grant carries out a buyer's wish, through the same gate as an agent's.
func (e *Engine) Grant(ctx context.Context, link string, wish Wish) (Visit, error) {
	return e.writeAsBuyer(ctx, link, wish.Stamp, func(r *run) error {
		change := wish.Change
		if wish.Approve {
			r.c.Visit.Approval, r.c.Visit.ApprovedTotal = digestOfOrder(r.termsAfter(change), r.c.Quote.NeedsShipping), r.c.Quote.Total
		}
		if !wish.Pay {
			return r.amend(change)
		}
		if change.Card == nil && change.Pix == nil && len(change.Problems) == 0 {
			change.Pix = &commerce.PixChoice{}
		}
		r.caller.paysByPix, r.witness = change.Pix != nil, wish.Witness
		return r.complete(change)
	})
}

// amend is an update in which choosing Pix starts nothing.
func (r *run) amend(change commerce.Change) error {
	if change.Pix != nil {
		change.Pix, change.Card = nil, &commerce.CardChoice{}
	}
	return r.update(change)
}

// CheckPayment reads the charge, or looks for the shop's order, for a buyer who says
// that it is paid.
func (e *Engine) CheckPayment(ctx context.Context, link, stamp string) (Visit, error) {
	return e.writeAsBuyer(ctx, link, stamp, func(r *run) error {
		r.c.Notices = r.earlierNotices
		if a := unfinished(r.c); a != nil && a.Phase == store.Open && !awaitsCard(a) {
			r.pollCharge(a)
			return r.advance(a)
		}
		if isHandedOver(r.c) {
			r.pollHandOver()
		}
		return nil
	})
}

// BackFromChallenge has the charge of the checkout with the link read at once.
func (e *Engine) BackFromChallenge(ctx context.Context, link string) error {
	c, err := e.Store.CheckoutOfLink(ctx, link)
	if err != nil || unfinished(c) == nil {
		return err
	}
	return e.Store.Wake(ctx, store.SubjectCharge, unfinished(c).Reference)
}

func (e *Engine) writeAsBuyer(ctx context.Context, link, stamp string, operation func(*run) error) (Visit, error) {
	c, err := e.Store.CheckoutOfLink(ctx, link)
	if err != nil {
		return Visit{}, err
	}
	r, err := e.lease(ctx, c.ID)
	if err != nil {
		return Visit{}, err
	}
	r.ctx, r.caller = context.WithoutCancel(ctx), buyerOf(r.c)
	if store.IsCart(c.ID) || !hmac.Equal([]byte(stamp), []byte(e.stamp(r.c))) {
		r.abandon()
		return Visit{}, ErrStale
	}
	before := *r.c
	// Both are set before the write, since any commit on its way may be its last.
	r.c.LastWrite, r.c.Visit.Unseen = "", true
	err = r.perform(operation)
	r.c.Visit.Unseen = before.Visit.Unseen || before.Quote.Total != r.c.Quote.Total || digestOfOrder(before.Terms, true) != digestOfOrder(r.c.Terms, true)
	r.c.Visit.Alone = !r.agentCanFinish()
	visit, viewErr := e.visit(r.c, r.remarks...)
	r.noteWrite(store.BuyerWrote, "", visit.Checkout)
	if err := errors.Join(err, viewErr, r.finish(nil)); err != nil {
		return Visit{}, err
	}
	return visit, nil
}

// showChanges is a read after which the agent may buy what the buyer has changed.
func (e *Engine) showChanges(ctx context.Context, id string) (commerce.Checkout, error) {
	r, err := e.lease(ctx, id)
	if err != nil {
		return commerce.Checkout{}, err
	}
	r.c.Visit.Unseen = false
	if err := r.finish(nil); err != nil {
		return commerce.Checkout{}, err
	}
	return e.view(r.c)
}

func (caller Caller) agent() store.Agent {
	return store.Agent{
		Approved: caller.Approved, CanShip: caller.CanShip, CanSendTaxID: caller.CanSendTaxID, CanPayPix: caller.CanPayPix,
		Cards: caller.Cards, RequiredFields: caller.RequiredFields,
	}
}

// buyerOf is whoever has the link. They gain no budget and skip no field by it.
func buyerOf(c *store.Checkout) Caller {
	return Caller{
		isBuyer: true, Identity: c.Owner, Approved: c.Agent.Approved, Customer: c.Terms.Extras.Customer,
		CanShip: true, CanSendTaxID: true, CanPayPix: true, Cards: c.Agent.Cards, RequiredFields: c.Agent.RequiredFields,
	}
}

func (e *Engine) agentCanPay(c *store.Checkout) bool {
	agent := &run{Engine: e, caller: Caller{Identity: c.Owner, CanPayPix: c.Agent.CanPayPix, Cards: c.Agent.Cards}}
	return slices.ContainsFunc(e.ways(), func(w way) bool { return agent.offered(w) && !slices.Contains(c.HiddenHandlers, w.handler) })
}

// agentCanFinish reports whether the agent could do all that is left, after the buyer's write.
func (r *run) agentCanFinish() bool {
	agent := r.c.Agent
	return r.agentCanPay(r.c) && !slices.ContainsFunc(r.c.Problems, func(p commerce.Problem) bool {
		return p.Blocks() && ((p.Field == commerce.FieldTaxID && !agent.CanSendTaxID) || (p.Field.OfDelivery() && !agent.CanShip))
	})
}

// isApproved holds at a lower total too, as when the buyer then chooses Pix.
func isApproved(visit store.Visit, terms commerce.Terms, quote commerce.Quote) bool {
	return visit.Approval != "" && quote.Total <= visit.ApprovedTotal && visit.Approval == digestOfOrder(terms, quote.NeedsShipping)
}

// digestOfOrder may differ between releases, which only has a buyer approve again.
func digestOfOrder(terms commerce.Terms, shipped bool) string {
	basket, _ := essence(terms, shipped)
	hash := sha256.New()
	_ = json.MarshalWrite(hash, basket, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // plain data, into a hash
	return hex.EncodeToString(hash.Sum(nil))
}
