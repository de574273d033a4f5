package guard_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/guard"
)

// shop answers every call with its one function.
type shop struct {
	answer func(context.Context) error
	calls  atomic.Int32
}

func (s *shop) call(ctx context.Context) error {
	s.calls.Add(1)
	return s.answer(ctx)
}

func (s *shop) Quote(ctx context.Context, _ commerce.Basket, _ adapters.State) (commerce.Quote, error) {
	return commerce.Quote{Total: 7}, s.call(ctx)
}

func (s *shop) Search(ctx context.Context, _ adapters.Query) (adapters.Page, error) {
	return adapters.Page{}, s.call(ctx)
}

func (s *shop) MarkPaid(ctx context.Context, _ adapters.Purchase) error { return s.call(ctx) }

var settings = config.Calls{Concurrency: 4, Failures: 3, Pause: config.Duration(10 * time.Second)}

type rig struct {
	*shop
	guarded adapters.Abilities
	log     bytes.Buffer
}

func newRig(answer func(context.Context) error) *rig {
	r := &rig{shop: &shop{answer: answer}}
	r.guarded = guard.Protect(adapters.AbilitiesOf(r.shop), settings, slog.New(slog.NewTextHandler(&r.log, nil)))
	return r
}

func within20s(call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	return call(ctx)
}

func (r *rig) quoteIn(ctx context.Context) error {
	_, err := r.guarded.Quote(ctx, commerce.Basket{}, nil)
	return err
}

func (r *rig) quote() error { return within20s(r.quoteIn) }

func (r *rig) search() error {
	return within20s(func(ctx context.Context) error {
		_, err := r.guarded.Searcher.Search(ctx, adapters.Query{})
		return err
	})
}

func (r *rig) markPaid() error {
	return within20s(func(ctx context.Context) error { return r.guarded.PaymentMarker.MarkPaid(ctx, adapters.Purchase{}) })
}

func always(err error) func(context.Context) error { return func(context.Context) error { return err } }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func wantTurnedAway(t *testing.T, err error, wait time.Duration, cause string) {
	t.Helper()
	if err == nil {
		t.Fatal("the call went through")
	}
	if f := commerce.FailureOf(err); f.Kind != commerce.NothingHappened || f.RetryAfter != wait || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, to be retried after %s; want %q and %s", err, f.RetryAfter, cause, wait)
	}
}

func TestEveryAbilityIsGuardedAndNoneIsAdded(t *testing.T) {
	type everything struct {
		adapters.Shop
		adapters.Placer
		adapters.Finder
		adapters.PaymentMarker
		adapters.Canceler
		adapters.OrderReader
		adapters.RefundRecorder
		adapters.NoteAdder
		adapters.Searcher
		adapters.ProductReader
		adapters.CartOpener
		adapters.Notifier
	}
	for _, able := range []adapters.Shop{&everything{}, &shop{}} {
		own := adapters.AbilitiesOf(able)
		protected := reflect.ValueOf(guard.Protect(own, settings, slog.Default()))
		for field, before := range reflect.ValueOf(own).Fields() {
			after := protected.FieldByIndex(field.Index)
			switch {
			case field.Type.Kind() != reflect.Interface:
			case before.IsNil() != after.IsNil():
				t.Errorf("%T: %s is %v", able, field.Name, after)
			case !before.IsNil() && before.Equal(after) != (field.Name == "Notifier"):
				t.Errorf("%T: %s is not guarded, or need not be", able, field.Name)
			}
		}
	}
}

func TestAFloodOfSearchesAndQuotesLeavesRoomForOrders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(hang)
		var flood sync.WaitGroup
		for _, wave := range []struct {
			call     func() error
			inFlight int32
		}{{r.search, 2}, {r.quote, 3}, {r.markPaid, 4}} {
			for range 50 {
				flood.Go(func() { _ = wave.call() })
			}
			if synctest.Wait(); r.calls.Load() != wave.inFlight {
				t.Errorf("%d calls are in flight; want %d", r.calls.Load(), wave.inFlight)
			}
		}
		began := time.Now()
		wantTurnedAway(t, r.quote(), 2*time.Second, "calls.concurrency (4)")
		if waited := time.Since(began); waited != 5*time.Second {
			t.Errorf("it waited %s of its 20s", waited)
		}
		flood.Wait()
		r.answer = always(nil)
		for range 10 {
			if err := errors.Join(r.search(), r.quote(), r.markPaid()); err != nil {
				t.Fatalf("a slot was not given back: %v", err)
			}
		}
	})
}

func TestABurstWaitsItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(func(context.Context) error { time.Sleep(100 * time.Millisecond); return nil })
		var burst sync.WaitGroup
		for range 100 {
			burst.Go(func() {
				if err := r.quote(); err != nil {
					t.Error(err)
				}
			})
		}
		burst.Wait()
	})
}

func TestAFailingShopIsLeftAloneAndTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(hang)
		for range settings.Failures {
			if err := r.quote(); commerce.FailureOf(err).Kind != commerce.UnknownOutcome || !strings.Contains(err.Error(), "timeouts.shop") {
				t.Fatalf("got %v", err)
			}
		}
		time.Sleep(4 * time.Second)
		wantTurnedAway(t, r.quote(), 6*time.Second, "paused, after: unknown outcome: the shop did not answer")

		time.Sleep(7 * time.Second)
		go func() { _ = r.quote() }()
		synctest.Wait()
		wantTurnedAway(t, r.quote(), time.Second, "whether the shop is back")
		time.Sleep(21 * time.Second)
		wantTurnedAway(t, r.quote(), 9*time.Second, "paused")
		if r.calls.Load() != 4 {
			t.Errorf("the shop got %d calls; want three and a trial", r.calls.Load())
		}

		r.answer = always(nil)
		if err := errors.Join(r.markPaid(), r.search()); err != nil {
			t.Errorf("failing quotes held up other calls: %v", err)
		}
		time.Sleep(10 * time.Second)
		if quote, err := r.guarded.Quote(t.Context(), commerce.Basket{}, nil); err != nil || quote.Total != 7 {
			t.Errorf("got %v, %v", quote, err)
		}
		if log := r.log.String(); strings.Count(log, "keeps failing") != 2 || strings.Count(log, "answers again") != 1 {
			t.Errorf("the log is\n%s", log)
		}
	})
}

func TestAnswersAndCallersWhoLeaveCauseNoPause(t *testing.T) {
	for _, answer := range []error{commerce.Refuse(), commerce.Fail(commerce.Misconfigured, errors.New("HTTP 404"))} {
		r := newRig(always(answer))
		for range 10 {
			if err := r.quote(); !errors.Is(err, answer) {
				t.Fatalf("got %v; want %v", err, answer)
			}
		}
	}
	r := newRig(nil)
	for range 10 {
		ctx, leave := context.WithCancel(t.Context())
		r.answer = func(context.Context) error { leave(); return context.Canceled }
		if err := r.quoteIn(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
}

func TestRetryAfterIsHeededForAMinuteAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(always(&commerce.Failure{Kind: commerce.NothingHappened, RetryAfter: time.Hour, Err: errors.New("HTTP 429")}))
		wantTurnedAway(t, r.quote(), time.Hour, "HTTP 429")
		r.answer = always(nil)
		wantTurnedAway(t, r.quote(), time.Minute, "HTTP 429")
		time.Sleep(time.Minute)
		if err := r.quote(); err != nil || r.calls.Load() != 2 {
			t.Errorf("got %v after %d calls", err, r.calls.Load())
		}
	})
}
