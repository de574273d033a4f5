package checkout

import (
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
)

// isPaid reports whether the checkout has its money. It is then beyond update,
// cancellation and expiry.
func isPaid(c *store.Checkout) bool {
	a := unfinished(c)
	return c.Order != nil || (a != nil && a.Phase == store.Paid)
}

// isOver reports whether the checkout is cancelled or expired. Expiry takes no
// write and no job, but waits for a charge that may yet prove paid.
func isOver(c *store.Checkout, now time.Time) bool {
	if c.Canceled {
		return true
	}
	a := unfinished(c)
	return c.Order == nil && !now.Before(c.ExpiresAt) && (a == nil || a.Phase == store.Releasing)
}

// view is the checkout as its agent may see it now.
func (e *Engine) view(c *store.Checkout, remarks ...commerce.Problem) (commerce.Checkout, error) {
	view := commerce.Checkout{ID: c.ID, Terms: c.Terms, Quote: c.Quote, ExpiresAt: c.ExpiresAt, Order: c.PlacedOrder(), Problems: remarks}
	view.Grants, view.HiddenHandlers, view.Mandate = c.Grants, c.HiddenHandlers, c.Mandate
	if !store.IsCart(c.ID) || e.Shop.CartOpener != nil {
		view.Link = c.Link
	}
	// The page shows its host the id, and an anonymous checkout's id is its key.
	view.Embeddable = c.Owner != "" && c.Link != "" && !store.IsCart(c.ID)
	a, now := unfinished(c), e.Now()
	add := func(problems ...commerce.Problem) { view.Problems = slices.Concat(view.Problems, problems) }
	for _, attempt := range c.Attempts {
		for _, refund := range attempt.Refunds {
			if !ofOrder(attempt, refund) {
				add(moneyBack(refund))
			}
		}
	}
	switch {
	case c.Order != nil:
		view.Status = commerce.Completed
		return view, nil
	case isOver(c, now):
		view.Status = commerce.Canceled
		if !c.Canceled {
			add(checkoutExpired)
		}
		return view, nil
	case isPaid(c):
		view.Status = commerce.Completing
		add(paymentReceived)
		return view, nil
	case isHandedOver(c):
		view.Status = commerce.Escalated
		add(handedOver)
		return view, nil
	}
	add(c.Notices...)
	add(c.Problems...)
	if c.Visit.Alone {
		add(buyerAtWork)
	}
	if a != nil && a.Stuck {
		add(orderUnconfirmed)
	}
	waiting := a != nil && isLive(a) && now.Before(a.Deadline)
	if a != nil && isLive(a) && !waiting {
		add(expired(a)) // a job is about to say so too
	}
	if waiting && a.Card.Challenge.URL != "" {
		add(cardChallenged)
	} else if waiting && a.Card.Sent {
		add(cardProcessing)
	}
	switch {
	case slices.ContainsFunc(view.Problems, commerce.Problem.Escalates):
		view.Status = commerce.Escalated
	case blocked(c.Problems):
		view.Status = commerce.Incomplete
	case waiting && isCompleting(a):
		view.Status = commerce.Completing
	default:
		view.Status = commerce.Ready
	}
	if _, takesPix := e.wayNamed(commerce.PixHandlerID); takesPix && view.Status == commerce.Ready && !c.Agent.CanPayPix && !store.IsCart(c.ID) {
		view.BuyerMayPix = !c.Mandate.Required && !slices.Contains(e.reviewedForBuyer(c).HiddenHandlers, commerce.PixHandlerID)
	}
	if !waiting || a.Phase != store.Open || isCard(a) {
		return view, nil
	}
	add(awaitingPayment)
	image, err := brcode.PNG(a.Code)
	view.Charge = &commerce.PixCharge{
		InstrumentID: a.InstrumentID, ID: a.ChargeID, Code: a.Code, QRCode: image, Amount: a.Amount, ExpiresAt: a.Deadline,
	}
	return view, err
}
