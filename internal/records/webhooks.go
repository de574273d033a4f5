package records

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

const longestWait = 600 // seconds

// Webhook is one delivery to a platform.
type Webhook struct {
	// ID is its Webhook-Id.
	ID         string    `json:"id"`
	Checkout   string    `json:"checkout"`
	Platform   string    `json:"platform,omitempty"`
	OccurredAt time.Time `json:"occurred_at"`
	// Status is waiting, failing, abandoned, delivered or superseded.
	Status       string    `json:"status"`
	Tries        int       `json:"tries"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	LastResult   string    `json:"last_result,omitempty"`
}

const (
	waiting = "waiting"
	failing = "failing"
)

func webhookOf(d store.DeliveryRecord) Webhook {
	w := Webhook{
		ID: d.ID, Checkout: d.CheckoutID, OccurredAt: d.OccurredAt, Status: string(d.Status),
		Tries: d.Tries, FailingSince: d.FailingSince, LastResult: d.LastResult,
	}
	if d.Status == store.DeliveryPending {
		if w.Status = failing; d.Tries == 0 {
			w.Status = waiting
		}
	}
	return w
}

// Outcome tells in words of the tries, unless all went well.
func (w Webhook) Outcome() string {
	switch {
	case w.FailingSince.IsZero():
		return ""
	case w.Status == string(store.Delivered):
		return fmt.Sprintf("at try %d", w.Tries)
	}
	return fmt.Sprintf("try %d: %s", w.Tries, w.LastResult)
}

// WebhookFilter bounds a list.
type WebhookFilter struct {
	Limit int `json:"limit,omitzero"`
}

// WebhookList is the oldest of the webhooks that are failing or abandoned, and their counts.
type WebhookList struct {
	Webhooks  []Webhook `json:"webhooks"`
	Failing   int       `json:"failing"`
	Abandoned int       `json:"abandoned"`
	// Waiting have had no try: they are new, or behind one of their order that fails.
	Waiting int `json:"waiting"`
}

// Webhooks lists those that platforms have not taken.
func (s Shop) Webhooks(ctx context.Context, filter WebhookFilter) (list WebhookList, _ error) {
	limit, err := limitOf(filter.Limit)
	if err != nil {
		return list, err
	}
	undelivered, err := s.Store.Undelivered(ctx)
	if err != nil {
		return list, err
	}
	for _, delivery := range undelivered {
		w := webhookOf(delivery)
		switch w.Status {
		case waiting:
			list.Waiting++
			continue
		case failing:
			list.Failing++
		default:
			list.Abandoned++
		}
		if len(list.Webhooks) < limit {
			if w.Platform, err = s.Store.Owner(ctx, w.Checkout); err != nil {
				return list, err
			}
			list.Webhooks = append(list.Webhooks, w)
		}
	}
	return list, nil
}

// ReplayWish asks for one webhook to be sent again, or for all.
type ReplayWish struct {
	ID  string `json:"id,omitempty"`
	All bool   `json:"all,omitzero"`
	// Wait is for how many seconds the report may wait for the tries.
	Wait int `json:"wait,omitzero"`
}

// Replay is how the webhooks that were sent again stand.
type Replay struct {
	Delivered int `json:"delivered"`
	// Superseded were not sent, since their platforms have had later ones.
	Superseded int `json:"superseded"`
	// Failed have failed again, or wait behind one that has. Queued have yet to be tried.
	Failed int `json:"failed"`
	Queued int `json:"queued"`
	// Failures are the first of those that failed again.
	Failures []Webhook `json:"failures"`
}

// Replay has webhooks sent now, each after the earlier ones of its order. The usual jobs
// send them, and so keep that order with any that are added meanwhile.
func (s Shop) Replay(ctx context.Context, wish ReplayWish) (Replay, error) {
	if wish.Wait < 0 || wish.Wait > longestWait {
		return Replay{}, mistakef("the wait must be of 0 to %d seconds", longestWait)
	}
	wanted, err := s.toReplay(ctx, wish)
	if err != nil {
		return Replay{}, err
	}
	var taken []store.DeliveryRecord
	for checkoutID, events := range wanted {
		ofOrder, err := s.Store.Redeliver(ctx, checkoutID, events)
		if err != nil {
			return Replay{}, err
		}
		taken = append(taken, ofOrder...)
	}
	for giveUp := time.Now().Add(time.Duration(wish.Wait) * time.Second); ; {
		undelivered, err := s.Store.Undelivered(ctx)
		if report := replayOf(taken, undelivered); err != nil || report.Queued == 0 || !time.Now().Before(giveUp) {
			return report, err
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return Replay{}, ctx.Err()
		}
	}
}

// toReplay has, by checkout, how many events the last webhook to be sent shows.
func (s Shop) toReplay(ctx context.Context, wish ReplayWish) (map[string]int, error) {
	id := strings.ToLower(strings.TrimSpace(wish.ID))
	if wish.All == (id != "") {
		return nil, Mistake("give either a webhook's id or --all")
	}
	if !wish.All {
		d, err := s.Store.Delivery(ctx, id)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return nil, mistakef("shop %s has no webhook %q", s.Store.ID(), wish.ID)
		case d.Status == store.Delivered || d.Status == store.DeliverySuperseded:
			return nil, Refusal("the platform has taken this webhook, or a later one of its order, so nothing was sent")
		}
		return map[string]int{d.CheckoutID: d.Events}, err
	}
	undelivered, err := s.Store.Undelivered(ctx)
	wanted := map[string]int{}
	for _, d := range undelivered {
		// An order whose webhooks are all new needs no second job.
		if _, troubled := wanted[d.CheckoutID]; troubled || d.Tries > 0 {
			wanted[d.CheckoutID] = max(wanted[d.CheckoutID], d.Events)
		}
	}
	return wanted, err
}

// replayOf takes each order's webhooks in their order.
func replayOf(taken, undelivered []store.DeliveryRecord) (report Replay) {
	left, blocked := map[string]store.DeliveryRecord{}, map[string]bool{}
	for _, d := range undelivered {
		left[d.ID] = d
	}
	for _, before := range taken {
		switch now, isLeft := left[before.ID]; {
		case before.Status == store.DeliverySuperseded:
			report.Superseded++
		case !isLeft:
			report.Delivered++
		case now.Tries > before.Tries:
			report.Failed++
			blocked[now.CheckoutID] = now.Status == store.DeliveryPending
			if len(report.Failures) < usualLimit {
				report.Failures = append(report.Failures, webhookOf(now))
			}
		case blocked[now.CheckoutID]:
			report.Failed++
		default:
			report.Queued++
		}
	}
	return report
}
