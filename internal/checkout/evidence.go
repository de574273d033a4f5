package checkout

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Witness tells what only a request's own layer knows of it: how it came, and how it
// shows a checkout. It is asked only if the request starts or completes an attempt.
type Witness func(shown commerce.Checkout) (store.Evidence, error)

// record keeps the evidence of a step with the next commit, and so before its effects.
func (r *run) record(a *store.Attempt, step store.Step, card *commerce.CardChoice) error {
	if r.witness == nil {
		return nil
	}
	shown, err := r.view(r.c)
	if err != nil {
		return err
	}
	shown.Link, shown.Charge = "", nil // evidence goes to third parties
	evidence, err := r.witness(shown)
	if err != nil {
		return err
	}
	if evidence.Reference, evidence.Step = a.Reference, step; evidence.TakenAt.IsZero() {
		evidence.TakenAt = r.Now()
	}
	evidence.KeepUntil = evidence.TakenAt.Add(r.Config.Lifetimes.Evidence.Std())
	extras := r.c.Terms.Extras
	evidence.Identity, evidence.CustomerID, evidence.Signals, evidence.Consent = r.c.Owner, extras.Customer.ID, extras.Signals, extras.Consent.Granted
	evidence.Approved = isApproved(r.c.Visit, r.c.Terms, r.c.Quote)
	if !r.c.Mandate.Required {
		evidence.Mandate = store.SeenMandate{} // it was not held against the terms
	}
	if card != nil {
		said := card.Authentication
		evidence.Authentication = store.SeenAuthentication{Outcome: said.Outcome, ECI: said.ECI, TransactionID: said.TransactionID}
	}
	r.pending.Evidence = append(r.pending.Evidence, evidence)
	return nil
}
