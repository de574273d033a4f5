package records

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

const longestNote = 500

// Case is one that needs attention, or did.
type Case struct {
	ID       string `json:"id"`
	Shop     string `json:"shop"`
	Kind     string `json:"kind"`
	Checkout string `json:"checkout,omitempty"`
	// Subject is an attempt's reference, or the id of a refund or a webhook.
	Subject    string           `json:"subject,omitempty"`
	ShopOrder  string           `json:"shop_order,omitempty"`
	Detail     string           `json:"detail"`
	RaisedAt   time.Time        `json:"raised_at"`
	ResolvedAt time.Time        `json:"resolved_at,omitzero"`
	Notes      []store.CaseNote `json:"notes,omitempty"`
	// Advice is what to do about an open one, and NextTryAt when the gateway tries by itself.
	Advice    string    `json:"advice,omitempty"`
	NextTryAt time.Time `json:"next_try_at,omitzero"`
}

// caseOf takes a nil checkout for one that is gone, or for a case about none.
func caseOf(record store.CaseRecord, c *store.Checkout) Case {
	shown := Case{
		ID: record.ID(), Shop: record.ShopID, Kind: record.Kind, Checkout: record.CheckoutID, Subject: record.Subject,
		Detail: record.Detail, RaisedAt: record.RaisedAt, ResolvedAt: record.ResolvedAt, Notes: record.Notes,
	}
	if c == nil {
		c = &store.Checkout{}
	}
	a := c.Attempt(record.Subject)
	if a != nil {
		shown.ShopOrder = a.ShopOrderLabel
	} else if c.Order != nil {
		shown.ShopOrder = c.Order.Label
	}
	if record.ResolvedAt.IsZero() {
		shown.Advice = adviceOn(shown, checkout.IsUndecided(a))
		if schedule := checkout.ScheduleOf(c, record.Subject, record.Kind); schedule != nil {
			shown.NextTryAt = schedule.DueAt
		}
	}
	return shown
}

// Cases are those of one shop or of all.
type Cases struct {
	DB *store.DB
	// ShopID is empty for all.
	ShopID string
	Now    func() time.Time
}

// CaseFilter narrows a list of cases. Each member may be zero.
type CaseFilter struct {
	// Resolved lists those that were resolved last, instead of the open ones.
	Resolved bool `json:"resolved,omitzero"`
	Limit    int  `json:"limit,omitzero"`
}

// CaseList is some cases, and how many are open in all.
type CaseList struct {
	Cases []Case `json:"cases"`
	Open  int    `json:"open"`
}

// List has the open cases oldest first.
func (cs Cases) List(ctx context.Context, filter CaseFilter) (list CaseList, _ error) {
	limit, err := limitOf(filter.Limit)
	if err != nil {
		return list, err
	}
	records, err := cs.DB.OpenCaseRecords(ctx, cs.ShopID)
	if list.Open = len(records); err == nil && filter.Resolved {
		records, err = cs.DB.ResolvedCaseRecords(ctx, cs.ShopID, limit)
	}
	if err != nil {
		return list, err
	}
	for _, record := range records[:min(len(records), limit)] {
		// A checkout that cannot be read must not hide its case, nor the others.
		c, _ := cs.DB.Shop(record.ShopID).Checkout(ctx, record.CheckoutID)
		list.Cases = append(list.Cases, caseOf(record, c))
	}
	return list, nil
}

// Open finds an open case by its id.
func (cs Cases) Open(ctx context.Context, id string) (store.CaseRecord, error) {
	records, err := cs.DB.OpenCaseRecords(ctx, cs.ShopID)
	if err != nil {
		return store.CaseRecord{}, err
	}
	wanted := "case_" + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(id)), "case_")
	for _, record := range records {
		if record.ID() == wanted {
			return record, nil
		}
	}
	return store.CaseRecord{}, notOpen(id)
}

func notOpen(id string) error {
	return mistakef("no open case has the id %q; it may have closed meanwhile, so see caddy bcp attention --resolved", id)
}

// ResolveWish asks for a case to be closed.
type ResolveWish struct {
	Case string `json:"case"`
	Note string `json:"note"`
}

// Resolution is a case that an operator has closed.
type Resolution struct {
	Case Case `json:"case"`
	// Caveat says where its cause will show if it persists.
	Caveat string `json:"caveat,omitempty"`
}

// Resolve closes a case. It changes nothing of the purchase, and stops no work.
func (cs Cases) Resolve(ctx context.Context, wish ResolveWish) (Resolution, error) {
	note := strings.TrimSpace(wish.Note)
	if note == "" || utf8.RuneCountInString(note) > longestNote {
		return Resolution{}, mistakef("say with --note, in up to %d characters, what was done", longestNote)
	}
	record, err := cs.Open(ctx, wish.Case)
	if err != nil {
		return Resolution{}, err
	}
	shop := Shop{cs.DB.Shop(record.ShopID), cs.Now}
	var resolution Resolution
	resolve := func(c *store.Checkout) (write bool, _ error) {
		// Its checkout would wait for ever, with nothing to show for it.
		if checkout.IsUndecided(c.Attempt(record.Subject)) {
			return false, Refusal("only your verdict ends this case. " + adviceOn(caseOf(record, c), true))
		}
		resolved, err := shop.Store.ResolveWithNote(context.WithoutCancel(ctx), record, note)
		if errors.Is(err, store.ErrNotFound) {
			return false, notOpen(wish.Case)
		}
		resolution = Resolution{caseOf(resolved, c), caveats[record.Kind]}
		schedule := checkout.ScheduleOf(c, record.Subject, record.Kind)
		if schedule != nil {
			// So that the next failure is news, and is told as the first was.
			schedule.Flagged, resolution.Caveat = false, stillTrying
		}
		return schedule != nil, err
	}
	if err = shop.change(ctx, record.CheckoutID, resolve); errors.Is(err, store.ErrNotFound) {
		_, err = resolve(&store.Checkout{}) // the case is about the whole shop
	}
	return resolution, err
}

// OpenOf lists a checkout's open cases.
func (s Shop) OpenOf(ctx context.Context, c *store.Checkout) (open []Case, _ error) {
	records, err := s.Store.CaseRecordsOf(ctx, c.ID)
	for _, record := range records {
		if record.ResolvedAt.IsZero() {
			open = append(open, caseOf(record, c))
		}
	}
	return open, err
}
