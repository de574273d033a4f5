package adaptertest

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// operation is a call of the adapter, ready to be made while no request gets through.
type operation struct {
	name adapters.Operation
	run  func(context.Context) error
}

// operations lists all that the adapter can do.
func (t *trial) operations() []operation {
	shop, unplaced := t.shop, t.newSale(t.Item)
	var list []operation
	add := func(name adapters.Operation, able bool, run func(context.Context) error) {
		if able {
			list = append(list, operation{name, run})
		}
	}
	add("quote", true, func(ctx context.Context) error {
		return errorOf(shop.Quote(ctx, unplaced.Basket, &adapters.MemoryState{}))
	})
	add(adapters.OpSearch, shop.Searcher != nil, func(ctx context.Context) error {
		return errorOf(shop.Searcher.Search(ctx, adapters.Query{}))
	})
	add(adapters.OpLookup, shop.ProductReader != nil, func(ctx context.Context) error {
		return errorOf(shop.ProductReader.Products(ctx, []string{t.Item}))
	})
	add(adapters.OpHandOver, shop.CartOpener != nil, func(ctx context.Context) error {
		return errorOf(shop.CartOpener.OpenCart(ctx, unplaced.Basket))
	})
	if shop.CartOpener != nil && shop.HandOverFinder != nil {
		handed := t.newHandedSale()
		t.handOver(handed)
		add(adapters.OpFindHandOver, true, func(ctx context.Context) error {
			_, _, err := shop.HandOverFinder.FindHandedOver(ctx, handed.copy().Purchase)
			return err
		})
	}
	add(adapters.OpPlace, shop.Placer != nil, func(ctx context.Context) error {
		return errorOf(shop.Placer.Place(ctx, unplaced.copy().Purchase))
	})
	if !t.canPlace() {
		return list
	}
	placed := t.placedSale()
	paid := func() adapters.Purchase { return placed.copy().pay().Purchase }
	add(adapters.OpFind, shop.Finder != nil, func(ctx context.Context) error {
		_, _, err := shop.Finder.Find(ctx, placed.copy().Purchase)
		return err
	})
	add(adapters.OpOrder, shop.OrderReader != nil, func(ctx context.Context) error {
		return errorOf(shop.OrderReader.Order(ctx, placed.copy().Purchase))
	})
	add(adapters.OpMarkPaid, shop.HoldsOrders(), func(ctx context.Context) error { return shop.PaymentMarker.MarkPaid(ctx, paid()) })
	add(adapters.OpCancel, shop.Canceler != nil, func(ctx context.Context) error { return shop.Canceler.Cancel(ctx, placed.copy().Purchase) })
	add(adapters.OpRecordRefund, shop.RefundRecorder != nil, func(ctx context.Context) error {
		return shop.RefundRecorder.RecordRefund(ctx, paid(), newRefund())
	})
	add(adapters.OpAddNote, shop.NoteAdder != nil, func(ctx context.Context) error {
		return shop.NoteAdder.AddNote(ctx, placed.copy().Purchase, newNote())
	})
	return list
}

func errorOf[T any](_ T, err error) error { return err }

var (
	retryable = []commerce.FailureKind{commerce.NothingHappened}
	// A page does not prove that a call with an effect had none.
	retryableOrUnsure = []commerce.FailureKind{commerce.NothingHappened, commerce.UnknownOutcome}
	// A refusal would be told to the buyer as the shop's word, or refund a payment.
	noRefusal = []commerce.FailureKind{commerce.NothingHappened, commerce.UnknownOutcome, commerce.Misconfigured}
)

var outages = []struct {
	name   string
	strike hosttest.Fault
	kinds  []commerce.FailureKind
	wait   time.Duration
}{
	{"the shop is unreachable", hosttest.Unreachable, retryable, 0},
	{"the shop answers 429", hosttest.Answer(http.StatusTooManyRequests, "application/json", `{"code":"too_many_requests","message":"Slow down.","data":{"status":429}}`), retryable, hosttest.RetryAfter},
	{"a proxy answers 429", hosttest.Page(http.StatusTooManyRequests, "Too Many Requests"), retryableOrUnsure, hosttest.RetryAfter},
	{"the shop hangs up", hosttest.HangUp, noRefusal, 0},
	{"the shop answers 503", hosttest.Page(http.StatusServiceUnavailable, "Em manutenção"), noRefusal, 0},
	{"a firewall answers 403", hosttest.Page(http.StatusForbidden, "Access denied"), noRefusal, 0},
	{"a bot check answers 200 with HTML", hosttest.Page(http.StatusOK, "Just a moment"), noRefusal, 0},
}

func checkOutages(t *trial) {
	for _, operation := range t.operations() {
		for _, outage := range outages {
			t.During = fmt.Sprintf("%s, when %s: ", operation.name, outage.name)
			struck, err := t.under(hosttest.Always(outage.strike), operation.run)
			switch {
			case !struck:
			case err == nil:
				t.Complain("the call succeeds")
			case !slices.Contains(outage.kinds, commerce.FailureOf(err).Kind):
				t.Complain("the failure's kind must be one of %q: %v", outage.kinds, err)
			case commerce.FailureOf(err).RetryAfter < outage.wait:
				t.Complain("the failure's RetryAfter is %s, and the shop asked for %s", commerce.FailureOf(err).RetryAfter, outage.wait)
			}
		}
	}
}

// checkDeadlines ends each call's context while the shop keeps silent.
func checkDeadlines(t *trial) {
	for _, operation := range t.operations() {
		t.During = fmt.Sprintf("%s, when its context ends: ", operation.name)
		var ignored atomic.Bool
		struck, err := t.under(hosttest.Always(hosttest.GiveUpAndWatch(min(t.Timeout, 5*time.Second), &ignored)), operation.run)
		switch {
		case ignored.Load():
			t.Fatalf("%sthe request goes on", t.During)
		case struck && (err == nil || commerce.FailureOf(err).Kind == commerce.Refused):
			t.Complain("the call must fail, and not as a refusal: %v", err)
		}
	}
}
