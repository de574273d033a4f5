package checkout

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// gate is the only way to start an attempt. It prices the terms afresh, and
// goes on only if the total is the one that the caller was last shown.
func (r *run) gate(terms commerce.Terms, change commerce.Change, completing bool) error {
	if r.Suspended {
		return ErrSuspended
	}
	shown := r.c.Quote.Total
	if err := r.price(terms); err != nil {
		return err
	}
	total := r.c.Quote.Total
	_, configured := r.wayNamed(terms.HandlerID())
	switch {
	case r.closed(): // it expired during the quote, and an attempt would reopen it
		return r.refuseChange(nil)
	case blocked(r.c.Problems):
		return nil
	case len(unverified(r.c.Grants)) > 0:
		r.remark(unverified(r.c.Grants)...)
		return nil
	case total > 0 && (!configured || slices.Contains(r.c.HiddenHandlers, terms.HandlerID())):
		r.remark(handlerHidden)
		return nil
	case r.c.Visit.Unseen && !r.caller.isBuyer:
		r.remark(changedByBuyer)
		return nil
	// Choosing Pix may earn its discount, and the buyer sees the amount before paying it.
	case total != shown && (total > shown || total == 0 || !r.caller.isBuyer || change.Pix == nil):
		r.remark(totalChanged(shown, total))
		r.mandated(terms) // for its remark
		return nil
	case !r.mandated(terms):
		return nil
	case total == 0 && !completing:
		return nil // nothing to pay, and not yet asked to buy
	}
	a, err := r.begin(change, completing)
	if errors.Is(err, errMandateSpent) {
		r.remark(mandateSpent)
		return nil
	}
	if errors.Is(err, store.ErrOverBudget) {
		r.Logger.WarnContext(r.ctx, "a limit on attempts sent a buyer to the shop's own checkout", "checkout", r.c.ID, "limit", err.Error())
		r.c.Problems = append(r.c.Problems, limitReached)
		return nil
	}
	if err != nil {
		return err
	}
	if err := r.advance(a); err != nil || a.Phase != store.Void {
		if err == nil {
			err = r.presentCard(a, change.Card)
		}
		return err
	}
	// The shop would not sell at these terms after all. Show how it stands now.
	if err := r.price(terms); err != nil {
		return err
	}
	// A shop that quotes one total and places another would do so every time.
	if r.c.Quote.Total == a.Amount && hasProblem(r.c.Notices, commerce.FieldTotal, "") {
		r.c.Problems = append(r.c.Problems, shopRefused)
	}
	r.c.Notices = slices.DeleteFunc(r.c.Notices, func(notice commerce.Problem) bool {
		return hasProblem(r.c.Problems, notice.Field, notice.Key)
	})
	return nil
}

// overBudget names the limit that was reached.
type overBudget string

func (o overBudget) Error() string { return string(o) }
func (o overBudget) Unwrap() error { return store.ErrOverBudget }

// begin stores a new attempt, if the budgets have room for it.
func (r *run) begin(change commerce.Change, completing bool) (*store.Attempt, error) {
	if len(r.c.Attempts) >= r.Config.Limits.AttemptsPerCheckout {
		return nil, overBudget("limits.attempts_per_checkout")
	}
	now := r.Now()
	a := &store.Attempt{
		Reference:      r.NewID(),
		Number:         len(r.c.Attempts) + 1,
		Amount:         r.c.Quote.Total,
		StartedAt:      now,
		Deadline:       calendar.Earliest(now.Add(r.Config.Lifetimes.Pix.Std()), r.c.ExpiresAt),
		CompleteCalled: completing,
		Test:           r.Sandbox != nil,
		Approved:       r.caller.Approved,
		BuyerKey:       BuyerKey(r.c.Terms.Buyer.Email),
		PlaceFirst:     r.Shop.HoldsOrders(),
		ShopState:      r.c.ShopState,
	}
	for _, line := range r.c.Terms.Lines {
		a.Units += line.Quantity
	}
	if w, _ := r.wayNamed(r.c.Terms.HandlerID()); a.Amount > 0 {
		a.Account = w.ID
		if change.Card != nil {
			a.Card = store.Card{HandlerID: w.handler, Digest: digestOf(a, change.Card.Card)}
		} else if change.Pix != nil {
			a.InstrumentID = change.Pix.InstrumentID
		}
	}
	a.PlaceFirst = a.PlaceFirst || inShop(a)
	if err := r.record(a, store.StepStart, change.Card); err != nil {
		return nil, err
	}
	earlierMandate, earlierNotes := r.c.Mandate, r.notes
	a.OpenMandate = r.acceptMandate()
	r.enter(a, store.Starting)
	r.c.Attempts, r.c.ShopState, r.c.Notices = append(r.c.Attempts, a), nil, nil

	var refusal error
	r.pending.Admit = func(usage store.Usage) bool {
		if refusal = nil; usage.MandateSpent {
			refusal = errMandateSpent
		} else if limit := r.limitReachedBy(a, usage); limit != "" {
			refusal = limit
		}
		return refusal == nil
	}
	err := r.save()
	if errors.Is(err, store.ErrOverBudget) {
		r.c.Attempts, r.c.ShopState, r.pending.Admit = r.c.Attempts[:len(r.c.Attempts)-1], a.ShopState, nil
		r.c.Mandate, r.pending.Evidence, r.notes = earlierMandate, nil, earlierNotes
		return nil, refusal
	}
	return a, err
}

// limitReachedBy names the setting that has no room for the attempt, if any.
func (r *run) limitReachedBy(a *store.Attempt, usage store.Usage) overBudget {
	budget := r.Config.Strangers
	switch {
	case usage.BuyerUnpaid >= r.Config.Limits.AttemptsPerEmail:
		return "limits.attempts_per_email"
	case a.Approved:
		return ""
	case usage.Unpaid >= budget.OpenOrders:
		return "strangers.open_orders"
	case usage.UnitsHeld+a.Units > budget.UnitsHeld:
		return "strangers.units_held"
	case usage.LastHour >= budget.PlacementsPerHour:
		return "strangers.placements_per_hour"
	}
	return ""
}

// BuyerKey is what attempts keep of an e-mail address. It is the same for the addresses
// that differ only in a "+tag", since they fill the same mailbox.
func BuyerKey(email string) string {
	local, domain, _ := strings.Cut(email, "@")
	local, _, _ = strings.Cut(local, "+")
	sum := sha256.Sum256([]byte(local + "@" + domain))
	return hex.EncodeToString(sum[:16])
}
