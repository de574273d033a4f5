package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/psp"
)

// A card's attempt is a Pix's, but for how its charge is made. No token is stored,
// so only a request that brings one can make the charge, and never a job. Until
// then the attempt is open, with its order held.

const (
	// cardAwaited is how long an order is held for the retry of a request that broke off.
	cardAwaited = 2 * time.Minute
	// cardSettlingTime is how long a PSP may take to show a charge whose reply was lost.
	cardSettlingTime = time.Minute
)

func awaitsCard(a *store.Attempt) bool { return isCard(a) && a.Phase == store.Open && !a.Card.Sent }

// digestOf tells one token from another, or from itself once it is authenticated. It is
// of no use outside its attempt.
func digestOf(a *store.Attempt, card commerce.Card) string {
	sum := sha256.Sum256([]byte(a.Reference + string(card.Token) + string(card.Authentication.Cryptogram)))
	return hex.EncodeToString(sum[:8])
}

// bringsAnotherCard reports whether a choice is a new try, and not a repetition.
func bringsAnotherCard(a *store.Attempt, choice *commerce.CardChoice) bool {
	return a != nil && choice != nil && choice.Token != "" && a.Card.Digest != digestOf(a, choice.Card)
}

// presentCard charges the card, if the attempt waits for it, and goes on from there.
func (r *run) presentCard(a *store.Attempt, choice *commerce.CardChoice) error {
	if !awaitsCard(a) || choice == nil || choice.Token == "" {
		return nil
	}
	w, configured := r.wayOf(a)
	if !configured {
		r.end(a, cardNotCharged)
		return r.advance(a)
	}
	a.ChargeState, a.Card.Sent = store.Requested, true
	a.Card.UnsureUntil = r.Now().Add(r.Config.Timeouts.PSP.Std() + cardSettlingTime)
	r.enter(a, store.Open)
	var (
		charge psp.Charge
		err    error
	)
	if processor, own := w.provider.(card.Processor); own {
		charge, err = r.chargeAtPSP(a, processor, choice.Card)
	} else {
		charge, err = r.chargeInShop(a, choice.Card)
	}
	switch {
	case r.broken != nil:
		return r.broken
	case err == nil:
		a.ChargeState, a.Card.UnsureUntil = store.Exists, time.Time{}
		if r.takeIn(a, charge); inShop(a) {
			r.pollCharge(a)
		}
	case failedAs(err, commerce.Refused):
		a.Card.UnsureUntil = time.Time{}
		r.end(a, declined(reasonOf(err)))
	case failedAs(err, commerce.UnknownOutcome):
		r.pollCharge(a)
	default:
		a.Card.Sent, a.Card.UnsureUntil = false, time.Time{}
		r.enter(a, store.Open)
		return err
	}
	if err := r.advance(a); a.Phase != store.Voiding && a.Phase != store.Releasing || r.broken != nil {
		return err
	}
	return nil // the decline is the answer, and a job sees to the order
}

func (r *run) chargeAtPSP(a *store.Attempt, processor card.Processor, given commerce.Card) (charge psp.Charge, err error) {
	if err := r.save(); err != nil {
		return charge, err
	}
	request := card.ChargeRequest{
		Reference: a.Reference, Amount: a.Amount, Card: given, Description: r.description(), Payer: r.c.Terms.Buyer,
		BuyerIP: r.c.Terms.Extras.Signals[commerce.SignalBuyerIP], ReturnURL: r.ReturnURL(r.c.Link),
		SaveID: func(id string) error {
			a.ChargeID = id
			return r.save()
		},
	}
	err = r.callPSP(a, "charge card", func(ctx context.Context, _ psp.Provider) (err error) {
		charge, err = processor.CreateCharge(ctx, request)
		return err
	})
	if err == nil {
		a.ChargeID = charge.ID
	}
	return charge, err
}

func (r *run) chargeInShop(a *store.Attempt, given commerce.Card) (charge psp.Charge, err error) {
	if r.Shop.CardCharger == nil {
		return charge, lacks(adapters.OpChargeCard)
	}
	a.Card.UnsureUntil = r.Now().Add(r.Config.Timeouts.Shop.Std() + r.Shop.SettlingTime)
	err = r.affect(a, adapters.OpChargeCard, func(ctx context.Context, purchase adapters.Purchase) (err error) {
		charge.Challenge, err = r.Shop.CardCharger.ChargeCard(ctx, purchase, adapters.CardCharge{Card: given, ReturnURL: r.ReturnURL(r.c.Link)})
		return err
	})
	return charge, err
}

// declineUnauthenticated answers a card whose 3-D Secure has failed at the platform. It is
// not sent, and the challenge that asked for it is over.
func (r *run) declineUnauthenticated(result commerce.Authentication) error {
	if a := unfinished(r.c); a != nil && a.Card.Challenge.URL != "" {
		if open, err := r.clearTheWay(); err != nil || !open {
			return r.reportClosed(err)
		}
	}
	r.remark(unauthenticated(result.Outcome))
	return nil
}

// followCard acts on a card's charge that is still open, as it was read at a time.
func (r *run) followCard(a *store.Attempt, charge psp.Charge, readAt time.Time) {
	// Not every PSP repeats a challenge when the charge is read.
	if charge.Challenge.URL != "" {
		a.Card.Challenge = charge.Challenge
	}
	switch {
	case charge.Challenge.URL != "" && !isWebAddress(charge.Challenge.URL):
		r.Logger.ErrorContext(r.ctx, "a card's challenge is not at a web address", "checkout", r.c.ID)
		r.end(a, cardNotCharged)
	case charge.Challenge.URL != "":
		a.ChargeState, a.Card.UnsureUntil = store.Exists, time.Time{}
	case a.Card.Sent && a.ChargeState == store.Requested && !readAt.Before(a.Card.UnsureUntil):
		r.end(a, cardNotCharged)
	}
}

// reasonOf is what the buyer may be told of a refusal.
func reasonOf(err error) string {
	for _, problem := range commerce.FailureOf(err).Problems {
		if problem.Blocks() {
			return problem.Message
		}
	}
	return ""
}
