// Package alert tells a merchant of stuck money, failing credentials and a certificate
// near its end. It opens and closes the cases of the last two.
package alert

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/inert"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Sender delivers one shop's alerts.
type Sender struct {
	Engine *checkout.Engine
	// Announce emits the event. It and Webhook may be nil.
	Announce func(Message) error
	Webhook  *Webhook
}

type channel struct {
	bit  store.Channel
	name string
	send func(context.Context) error
}

// Send tries once each channel that has yet to take the alert. A channel's failure is no error here.
func (s *Sender) Send(ctx context.Context, job store.AlertJob) error {
	shop, logger := s.Engine.Store, s.Engine.Logger
	alert, attempt, err := s.read(ctx, job)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil || !concernsMoney(alert.Kind, attempt) {
		return err
	}
	message, now := messageOf(job, alert, attempt, s.Engine.Config), s.Engine.Now()
	var again bool
	for _, c := range s.channels(message, attempt) {
		if alert.Done&c.bit != 0 {
			continue
		}
		failure := c.send(ctx)
		switch result := resultOf(job, failure, now); {
		case failure != nil && ctx.Err() != nil:
			return ctx.Err()
		case result == metrics.Failed:
			again = true
			report(logger, job, c.name, result, failure)
		default:
			if err := shop.AlertDone(context.WithoutCancel(ctx), job, c.bit); err != nil {
				return err
			}
			report(logger, job, c.name, result, failure)
		}
	}
	if !again {
		return nil
	}
	return shop.RetryAlert(context.WithoutCancel(ctx), job, nextTry(job, s.Engine.Now()))
}

// read gives no attempt for a case of the whole shop, or one that has left no trace.
func (s *Sender) read(ctx context.Context, job store.AlertJob) (store.Alert, *store.Attempt, error) {
	alert, err := s.Engine.Store.Alert(ctx, job)
	if err != nil || job.CheckoutID == "" {
		return alert, nil, err
	}
	c, err := s.Engine.Store.Checkout(ctx, job.CheckoutID)
	if err != nil {
		return alert, nil, err
	}
	return alert, attemptOf(c, job.Subject), nil
}

func (s *Sender) channels(message Message, attempt *store.Attempt) (all []channel) {
	if s.Announce != nil {
		all = append(all, channel{store.ByEvent, metrics.ByEvent, func(context.Context) error { return s.Announce(message) }})
	}
	if s.Webhook != nil {
		all = append(all, channel{store.ByWebhook, metrics.ByWebhook, func(ctx context.Context) error { return s.Webhook.post(ctx, message) }})
	}
	if s.Engine.Shop.NoteAdder != nil && attempt != nil && attempt.ShopOrderID != "" && message.Kind != "order_missing" {
		key := store.AttemptKey{CheckoutID: message.Checkout, Reference: attempt.Reference}
		all = append(all, channel{store.ByNote, metrics.ByNote, func(ctx context.Context) error {
			return s.Engine.AddNote(ctx, key, adapters.Note{ID: message.ID, Text: message.note()})
		}})
	}
	return all
}

// Defer stands in for Send while the shop cannot be loaded.
func Defer(ctx context.Context, shop *store.Shop, job store.AlertJob, logger *slog.Logger) error {
	now := time.Now()
	if isLastTry(job, now) {
		logger.Error("alert given up", "shop", job.ShopID, "kind", job.CaseKind, "checkout", job.CheckoutID, "error", "the shop is not configured, or cannot be loaded")
		return nil
	}
	if _, err := shop.Alert(ctx, job); errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return shop.RetryAlert(ctx, job, nextTry(job, now))
}

// The pause after a failure doubles from the first to the longest.
const (
	firstPause   = 2 * time.Second
	longestPause = time.Hour
	persistFor   = 3 * 24 * time.Hour
	// leastTries is for a gateway that was switched off meanwhile.
	leastTries = 10
)

func isLastTry(job store.AlertJob, now time.Time) bool {
	return job.Tries >= leastTries && now.Sub(time.UnixMilli(job.Ticket)) > persistFor
}

func nextTry(job store.AlertJob, now time.Time) time.Time {
	pause := min(firstPause<<min(job.Tries, 20), longestPause)
	return now.Add(pause + rand.N(pause/4))
}

func resultOf(job store.AlertJob, failure error, now time.Time) string {
	switch {
	case failure == nil:
		return metrics.Delivered
	case isLastTry(job, now) || commerce.FailureOf(failure).Kind == commerce.Refused:
		return metrics.Abandoned
	}
	return metrics.Failed
}

func report(logger *slog.Logger, job store.AlertJob, channel, result string, failure error) {
	metrics.Alert(channel, result)
	logger = logger.With("alert", idOf(job), "kind", job.CaseKind, "checkout", job.CheckoutID, "channel", channel)
	switch result {
	case metrics.Delivered:
		logger.Info("alert sent")
	case metrics.Failed:
		logger.Warn("alert not delivered", "tries", job.Tries+1, "error", brief(failure))
	default:
		logger.Error("alert given up", "tries", job.Tries+1, "error", brief(failure))
	}
}

func brief(failure error) string { return inert.Brief(failure, 500) }
