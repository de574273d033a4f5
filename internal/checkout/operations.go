package checkout

import (
	"context"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Create prices a new checkout. It never places an order: the agent has not yet
// been shown a total to agree to.
func (e *Engine) Create(ctx context.Context, request Request, change commerce.Change) (store.Reply, error) {
	return e.createCheckout(ctx, request, checkoutPrefix+e.newName(), apply(commerce.Terms{}, change), change)
}

func (e *Engine) createCheckout(ctx context.Context, request Request, id string, terms commerce.Terms, change commerce.Change) (store.Reply, error) {
	if e.Suspended {
		return store.Reply{}, ErrSuspended
	}
	r := e.create(ctx, request, id, e.Config.Lifetimes.Checkout.Std())
	r.c.Mandate.Intent, r.c.ExpiresAt = change.Intent, calendar.Earliest(r.c.ExpiresAt, change.Intent.ExpiresAt)
	if err := r.price(apply(terms, commerce.Change{Extras: commerce.Extras{Customer: request.Caller.Customer}})); err != nil {
		return store.Reply{}, err
	}
	r.remark(change.Problems...)
	if change.Pix != nil && !blocked(r.c.Problems) {
		r.remark(r.pixNotStarted())
	}
	return r.answer(request)
}

func (r *run) pixNotStarted() commerce.Problem {
	if r.c.Mandate.Required {
		return pixAwaitsMandate
	}
	return chooseAgain
}

// Update changes a checkout. If the change chooses Pix and leaves the checkout
// ready at the total last shown, an attempt starts, unless it needs a mandate.
func (e *Engine) Update(ctx context.Context, request Request, id string, change commerce.Change) (store.Reply, error) {
	return e.writeCheckout(ctx, request, id, func(r *run) error { return r.update(r.amended(request, change)) })
}

func (r *run) update(change commerce.Change) error {
	if open, err := r.catchUp(); err != nil || !open {
		return r.refuseChange(err)
	}
	if a := unfinished(r.c); a != nil && isCompleting(a) && r.caller.FreezesOnComplete {
		r.remark(beingCompleted)
		return nil
	}
	r.remark(change.Problems...)
	terms := r.termsAfter(change)
	if r.caller.RejectsUnknownDestination && choosesUnknownDestination(change, terms, r.c.Quote) {
		r.remark(noSuchDestination)
		return nil
	}
	if kept, err := r.keepAttempt(terms); err != nil || kept {
		return err
	}
	if r.Suspended && change.Pix != nil && !r.c.Mandate.Required {
		return ErrSuspended // as the gate would say, but with the open attempt kept
	}
	if open, err := r.clearTheWay(); err != nil || !open {
		return r.refuseChange(err)
	}
	if change.Pix != nil && r.c.Mandate.Required {
		r.remark(pixAwaitsMandate)
	}
	if change.Pix == nil || r.c.Mandate.Required {
		return r.price(terms)
	}
	return r.gate(terms, change, false)
}

// Complete starts an attempt if none is under way, and reports on it. The
// checkout is completed only once the shop has taken the payment.
func (e *Engine) Complete(ctx context.Context, request Request, id string, change commerce.Change) (store.Reply, error) {
	return e.writeCheckout(ctx, request, id, func(r *run) error {
		err := r.complete(r.amended(request, change))
		if last := lastAttempt(r.c); err == nil && last != nil && isCard(last) && !isLive(last) {
			last.Card.Reported = true
		}
		return err
	})
}

func (r *run) complete(change commerce.Change) error {
	if open, err := r.catchUp(); err != nil || !open {
		return r.reportClosed(err)
	}
	terms := r.termsAfter(change)
	// Before anything else, so that a bad mandate voids no attempt.
	if !r.mandated(terms) {
		return nil
	}
	if spent, err := r.spentElsewhere(); err != nil || spent {
		return err
	}
	if change.Card != nil && change.Card.Authentication.Failed() {
		return r.declineUnauthenticated(change.Card.Authentication)
	}
	if !r.caller.isBuyer && r.reportFallenThrough(change) {
		return nil
	}
	if change.Pix == nil && change.Card == nil && r.c.Quote.Total > 0 {
		r.remark(change.Problems...)
		return nil
	}
	if !bringsAnotherCard(unfinished(r.c), change.Card) {
		kept, err := r.keepAttempt(terms)
		if err != nil {
			return err
		}
		if kept {
			return r.checkPayment(unfinished(r.c), change.Card)
		}
	}
	if change.Card != nil && change.Card.Token == "" && r.c.Quote.Total > 0 {
		r.remark(tokenMissing)
		return nil
	}
	if r.Suspended {
		return ErrSuspended // as the gate would say, but with the open attempt kept
	}
	if open, err := r.clearTheWay(); err != nil || !open {
		return r.reportClosed(err)
	}
	return r.gate(terms, change, true)
}

// Cancel ends a checkout that has not been paid.
func (e *Engine) Cancel(ctx context.Context, request Request, id string) (store.Reply, error) {
	return e.writeCheckout(ctx, request, id, func(r *run) error {
		if r.closed() {
			return r.refuseChange(nil)
		}
		_, err := r.clearTheWay()
		if isHandedOver(r.c) {
			r.pollHandOver()
		}
		if isPaid(r.c) {
			return r.refuseChange(err)
		}
		// Once the charge is gone nobody can pay; a job sees to the shop's order.
		if a := unfinished(r.c); a != nil && a.Phase != store.Releasing {
			return err
		}
		r.c.Canceled, r.c.Terms.Extras.Signals, r.c.HandOver.Poll = true, nil, store.Schedule{}
		return nil
	})
}

// closed reports whether the checkout is beyond the agent's changes.
func (r *run) closed() bool { return isPaid(r.c) || isOver(r.c, r.Now()) }

// catchUp finishes an attempt that is ending or should be, which a job would
// otherwise do, and reports whether the checkout can then be changed.
func (r *run) catchUp() (open bool, err error) {
	if r.closed() || isHandedOver(r.c) {
		return false, nil
	}
	a := unfinished(r.c)
	if a == nil || (isLive(a) && r.Now().Before(a.Deadline) && !a.Stuck) {
		return true, nil
	}
	if isLive(a) && !a.Stuck {
		r.end(a, expired(a))
	}
	err = r.advance(a)
	return err == nil && !r.closed() && !a.Stuck, err
}

// clearTheWay voids the attempt under way, if any, and reports whether the
// checkout can then be changed. It cannot if the charge turns out to be paid.
func (r *run) clearTheWay() (open bool, err error) {
	a := unfinished(r.c)
	if a == nil {
		return true, nil
	}
	if isLive(a) {
		r.end(a)
	}
	err = r.advance(a)
	return err == nil && !r.closed() && !a.Stuck, err
}

// keepAttempt takes terms that leave the order as it is, and reports whether
// the attempt under way is still so. The shop is not asked for a new price: the
// order has fixed it, and may itself hold the last unit.
func (r *run) keepAttempt(terms commerce.Terms) (bool, error) {
	a := unfinished(r.c)
	if a == nil || !sameOrder(r.c.Terms, terms, r.c.Quote.NeedsShipping) {
		return false, nil
	}
	r.c.Terms = terms
	err := r.advance(a)
	return unfinished(r.c) != nil || isPaid(r.c), err
}

// reportFallenThrough answers the first call to complete an attempt that has been
// cancelled or refunded meanwhile. An agent that chose Pix earlier means "the
// buyer has paid" by it, not "order again".
// So does one that comes back with the same card after its challenge.
func (r *run) reportFallenThrough(change commerce.Change) bool {
	a, notices := lastAttempt(r.c), slices.Concat(r.c.Notices, r.earlierNotices)
	if a == nil {
		return false
	}
	if isCard(a) {
		unheard := a.Phase == store.Void && a.Card.Sent && !a.Card.Reported && len(notices) > 0
		if unheard = unheard && change.Card != nil && !bringsAnotherCard(a, change.Card); unheard {
			r.c.Notices = notices[:1]
		}
		return unheard
	}
	i := slices.IndexFunc(notices, func(notice commerce.Problem) bool {
		return notice == wrongAmount || notice == paymentReturned || notice == orderCanceled
	})
	if a.Phase != store.Void || a.CompleteCalled || i < 0 || change.Card != nil {
		return false
	}
	a.CompleteCalled, r.c.Notices = true, notices[i:i+1]
	return true
}

// checkPayment reads the charge for an agent that says it is time.
func (r *run) checkPayment(a *store.Attempt, card *commerce.CardChoice) error {
	if a == nil {
		return nil
	}
	if !isCompleting(a) {
		if err := r.record(a, store.StepComplete, card); err != nil {
			return err
		}
	}
	if awaitsCard(a) {
		if card == nil || card.Token == "" {
			r.remark(tokenMissing)
		}
		return r.presentCard(a, card)
	}
	if a.Phase == store.Open {
		// A PSP that cannot be read now is no reason to withhold the charge.
		r.pollCharge(a)
		if err := r.advance(a); err != nil {
			return err
		}
	}
	// Set last, so that the retry of a call that failed is still the first call.
	a.CompleteCalled, r.c.Visit.Alone = true, false
	return nil
}

// refuseChange says why a change was not made, unless err already does.
func (r *run) refuseChange(err error) error {
	switch {
	case err != nil:
		return err
	case r.c.Order != nil:
		r.remark(alreadyCompleted)
	case isPaid(r.c):
		r.remark(alreadyPaid)
	case isOver(r.c, r.Now()):
		r.remark(alreadyCanceled)
	}
	return nil
}

// reportClosed is refuseChange for a call to complete, to which a payment is
// the very thing asked for.
func (r *run) reportClosed(err error) error {
	if isPaid(r.c) {
		return err
	}
	return r.refuseChange(err)
}
