package records

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// ForgetWish asks what erasing a person would do or, with Erase, for that to be done.
type ForgetWish struct {
	Person
	Erase bool `json:"erase,omitzero"`
}

// Forgetting is what was erased, or would be.
type Forgetting struct {
	// DryRun is true if nothing was changed.
	DryRun bool    `json:"dry_run"`
	Erased []Found `json:"erased"`
	// Held cannot be erased yet, and the command must be run again for them.
	Held []Found `json:"held"`
	// Replies counts the stored replies to idempotent requests that are erased.
	Replies int    `json:"replies"`
	Kept    []Kept `json:"kept"`
	// Elsewhere tells of the copies that the gateway cannot reach.
	Elsewhere []string `json:"elsewhere"`
}

// Found is a checkout or a cart with some of the person's data.
type Found struct {
	Purchase
	Role Role `json:"role"`
	// Name and Email show whose it is, since a phone or a CNPJ may be shared. They are empty
	// of somebody else's.
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
	// Why is what it is held for, and Until is zero if nobody can tell how long that lasts.
	Why   string    `json:"why,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// Kept is something that no erasure removes.
type Kept struct {
	What string `json:"what"`
	Why  string `json:"why"`
	// Until is when it is deleted, or zero if it never is.
	Until time.Time `json:"until,omitzero"`
}

const (
	underWay  = "the sale's contract is still being carried out (LGPD art. 7, V)"
	forProof  = "it defends the seller in a dispute or a lawsuit (LGPD art. 7, VI, and art. 16, I)"
	forBooks  = "they are the seller's accounts (LGPD art. 16, I), and refunds need them"
	bookWhat  = "each sale's items, amounts and dates, and the numbers of its order, payments, refunds, parcels and invoice"
	theirOwn  = "The shop, the PSP and the agents' platforms have their own copies, which this does not touch. Ask each of them too."
	inBackups = "Backups made before the erasure still hold the data."
)

var remains = map[store.Remains]string{
	store.InSlack:    "SQLite has overwritten the data and emptied its log. Fragments can stay in unused parts of the file until a VACUUM.",
	store.InLog:      "SQLite's log was being read, so the data stays in its -wal file for now. Run this again to empty it.",
	store.InPostgres: "PostgreSQL keeps the old rows until it vacuums them, and in its write-ahead log and any archive of that.",
}

// Forget erases a person wherever that harms no sale. Repeating it is safe.
func (s Shop) Forget(ctx context.Context, wish ForgetWish) (Forgetting, error) {
	report := Forgetting{DryRun: !wish.Erase, Elsewhere: []string{theirOwn, inBackups}}
	p, err := wish.tidy()
	if err != nil {
		return report, err
	}
	holdings, err := s.holdings(ctx, p)
	if err != nil {
		return report, err
	}
	if report.Kept, err = s.kept(ctx, p, holdings); err != nil {
		return report, err
	}
	// Once a checkout is erased, nothing leads from the person to its replies.
	ctx = context.WithoutCancel(ctx)
	for _, h := range holdings {
		found, err := s.forgetOne(ctx, p, h, wish.Erase)
		switch {
		case err != nil:
			return report, err
		case found.Why != "":
			report.Held = append(report.Held, found)
		case found.Role != "":
			report.Erased = append(report.Erased, found)
		}
	}
	if report.Replies, err = s.forgetReplies(ctx, p, report); err != nil || report.DryRun {
		return report, err
	}
	for _, email := range p.Emails {
		if err := s.Store.EraseBuyerKey(ctx, checkout.BuyerKey(email)); err != nil {
			return report, err
		}
	}
	where, err := s.Store.FlushErased(ctx)
	report.Elsewhere = append(report.Elsewhere, remains[where])
	return report, err
}

func (s Shop) kept(ctx context.Context, p Person, holdings []holding) (kept []Kept, _ error) {
	proofs, err := s.proofs(ctx, p, holdings)
	for _, proof := range proofs {
		kept = append(kept, Kept{
			What: "the evidence of sale " + proof.reference + ", which has the name, contacts, address and signals that it was made with",
			Why:  forProof, Until: proof.steps[len(proof.steps)-1].KeepUntil,
		})
	}
	if slices.ContainsFunc(holdings, func(h holding) bool {
		return slices.ContainsFunc(h.Attempts, func(a *store.Attempt) bool { return len(a.Payments) > 0 || a.Phase == store.Settled })
	}) {
		kept = append(kept, Kept{What: bookWhat, Why: forBooks})
	}
	return kept, err
}

// forgetOne returns a zero Found for a checkout that has lost the person since the search.
func (s Shop) forgetOne(ctx context.Context, p Person, h holding, erase bool) (found Found, err error) {
	if found, err = s.judge(ctx, h); err != nil || !erase || found.Why != "" {
		return found, err
	}
	err = s.change(ctx, h.ID, func(c *store.Checkout) (write bool, err error) {
		fresh := holding{c, p.partIn(c)}
		if fresh.role == "" && isNameless(h.Checkout) && isNameless(c) && h.role == Buyer && c.Cart == h.Cart && c.Cart.CheckoutID != "" {
			fresh.role = Buyer
		}
		if fresh.role == "" {
			found = Found{}
			return false, nil
		}
		if found, err = s.judge(ctx, fresh); err != nil || found.Why != "" {
			return false, err
		}
		if fresh.role == Mentioned {
			checkout.EraseMentions(c, fresh.destinations, fresh.fields)
			return true, nil
		}
		return true, s.Store.EraseBeside(ctx, c.ID, checkout.Erase(c, s.Now()))
	})
	switch {
	case errors.Is(err, errBusy):
		found.Why, err = "a request or a job is at work on it", nil
	case errors.Is(err, store.ErrNotFound):
		err = nil // retention has just deleted it
	}
	return found, err
}

// judge says why a holding must stay, if it must.
func (s Shop) judge(ctx context.Context, h holding) (Found, error) {
	found := Found{Purchase: purchaseOf(h.Checkout, s.Now()), Role: h.role}
	if h.role == Buyer {
		found.Name, found.Email = h.Terms.Buyer.Name(), h.Terms.Buyer.Email
	}
	open, err := s.OpenOf(ctx, h.Checkout)
	switch business, until := checkout.Business(h.Checkout, s.Now()); {
	case business != "":
		found.Why, found.Until = business+", so "+underWay, until
	case len(open) > 0:
		found.Why = open[0].ID + " is open, so " + underWay
	case h.role == Mentioned && !checkout.StatusOf(h.Checkout, s.Now()).Final():
		found.Why, found.Until = "another buyer is still making this purchase (LGPD art. 7, IX)", h.ExpiresAt
	}
	return found, err
}

// forgetReplies also finds replies by their content: a checkout may since have got another buyer.
func (s Shop) forgetReplies(ctx context.Context, p Person, report Forgetting) (count int, _ error) {
	isErased, isHeld, mayHave := containsAny(idsOf(report.Erased)), containsAny(idsOf(report.Held)), p.sieve()
	replies, err := s.Store.SearchReplies(ctx, func(body []byte) bool {
		return !isHeld(body) && (isErased(body) || (mayHave(body) && p.isIn(body, ofAnybody)))
	})
	if err != nil || report.DryRun {
		return len(replies), err
	}
	for _, reply := range replies {
		// An erased checkout is over, so these can only tell how it ended. Any other might start a new one.
		operation, _, _ := strings.Cut(reply.Operation, " ")
		harmless := isErased(reply.Body) &&
			slices.Contains([]protocol.Operation{protocol.UpdateCheckout, protocol.CompleteCheckout, protocol.CancelCheckout}, protocol.Operation(operation))
		if err := s.Store.EraseReply(ctx, reply, harmless); err != nil {
			return 0, err
		}
	}
	return len(replies), nil
}

func idsOf(found []Found) (ids []string) {
	for _, f := range found {
		ids = append(ids, f.ID)
	}
	return ids
}
