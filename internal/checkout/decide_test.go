package checkout

import (
	"errors"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/psp"
)

func (r *rig) retry(id string) {
	r.t.Helper()
	if err := r.engine.Retry(r.t.Context(), id); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) decide(id, shopOrderID string, want error) {
	r.t.Helper()
	verdict := Verdict{CheckoutID: id, Reference: lastAttempt(r.stored(id)).Reference, ShopOrderID: shopOrderID}
	if err := survive(func() error { return r.engine.Decide(r.t.Context(), verdict) }); !errors.Is(err, want) {
		r.t.Fatalf("the verdict %q got %v; want %v", shopOrderID, err, want)
	}
}

func (r *rig) expectPhase(id string, want store.Phase) {
	r.t.Helper()
	if got := lastAttempt(r.stored(id)).Phase; got != want {
		r.t.Fatalf("the attempt is %s; want %s", got, want)
	}
}

// undecidedWhenPaid loses the placement of an order that is placed once paid.
func undecidedWhenPaid(t *testing.T, how fault, lacks ...adapters.Operation) (*rig, string) {
	t.Helper()
	r := newRig(t, append(lacks, adapters.OpFind, adapters.OpMarkPaid)...)
	id, charge := r.charged()
	r.fail("place", how)
	r.psp.pay(charge, 1999)
	r.pass(10 * time.Second)
	r.expectAttention(kindStalled)
	return r, id
}

func TestRetryEndsWhatFailsInEachPhase(t *testing.T) {
	pay := func(r *rig, _ string, charge *fakeCharge) { r.psp.pay(charge, 1999) }
	cancel := func(r *rig, id string, _ *fakeCharge) { _, _ = r.cancel(id) } // it may fail, as meant
	for _, c := range []struct {
		failing  string
		then     func(*rig, string, *fakeCharge)
		from, to store.Phase
		order    commerce.OrderStatus
		refunded commerce.Money
	}{
		{"read", func(*rig, string, *fakeCharge) {}, store.Open, store.Open, held, 0},
		{"read", pay, store.Open, store.Settled, paid, 0},
		{"mark_paid", pay, store.Paid, store.Settled, paid, 0},
		{"order", pay, store.Paid, store.Settled, paid, 0},
		{"remove", cancel, store.Voiding, store.Void, canceled, 0},
		{"read", func(r *rig, id string, charge *fakeCharge) { pay(r, id, charge); cancel(r, id, charge) }, store.Voiding, store.Settled, paid, 0},
		{"cancel", cancel, store.Releasing, store.Void, canceled, 0},
		{"refund", func(r *rig, id string, charge *fakeCharge) { cancel(r, id, charge); pay(r, id, charge) }, store.Void, store.Void, canceled, 1999},
		{"refund", func(r *rig, id string, charge *fakeCharge) { pay(r, id, charge); pay(r, id, charge) }, store.Settled, store.Settled, paid, 1999},
	} {
		t.Run(c.failing+" when "+string(c.from), func(t *testing.T) {
			r := newRig(t)
			id, charge := r.charged()
			r.keepFailing(c.failing, misconfigured)
			c.then(r, id, charge)
			r.pass(time.Minute)
			r.retry(id)
			if r.expectPhase(id, c.from); len(r.attention()) == 0 {
				t.Fatal("a retry that failed left no case")
			}
			clear(r.faults)
			r.retry(id)
			r.retry(id)
			r.expectPhase(id, c.to)
			r.expectOrders(c.order)
			r.expectRefunded(c.refunded)
			r.expectAttention()
		})
	}
}

func TestRetryIssuesTheChargeOfAStartingAttempt(t *testing.T) {
	r := newRig(t)
	id := r.ready()
	r.fail("create", misconfigured)
	r.expectPSPFailure(r.complete(id))
	r.expectPhase(id, store.Starting)
	r.retry(id)
	r.expectPhase(id, store.Open)
	r.expectOrders(held)
	r.expectAttention()
}

func TestRetryPlacesNothingWhileAnOutcomeIsUnknown(t *testing.T) {
	r := newRig(t, adapters.OpMarkPaid)
	id, charge := r.charged()
	r.fail("place", down, slow)
	r.psp.pay(charge, 1999)
	r.pass(10 * time.Second)
	r.retry(id)
	r.pass(5 * time.Minute)
	r.expectOrders(paid)

	r, id = undecidedWhenPaid(t, lostReply)
	r.pass(time.Hour)
	r.retry(id)
	r.expectOrders(paid)
	r.expectAttention(kindStalled)
}

type pausingPSP struct{ *fakePSP }

func (p pausingPSP) Account() psp.Account { return psp.Account{ID: p.account, RefundPause: time.Hour} }

func TestRetrySparesAPSPThatNeedsAPauseBetweenRefunds(t *testing.T) {
	r := newRig(t)
	r.engine.Pix = pausingPSP{r.psp}
	id, charge := r.charged()
	r.fail("refund", lostReply)
	r.psp.pay(charge, 5)
	for r.calls["refund"] == 0 {
		r.pass(time.Second / 2)
	}
	if r.retry(id); r.calls["refund"] != 1 {
		t.Errorf("the PSP was asked %d times", r.calls["refund"])
	}
}

func TestAVerdictOnAnUnpaidOrderLeavesNoneInEachPhase(t *testing.T) {
	for phase, wait := range map[store.Phase]time.Duration{store.Starting: 2 * time.Minute, store.Releasing: time.Hour, store.Void: 8 * time.Hour} {
		for how, found := range map[fault]string{lostReply: "1", lostRequest: ""} {
			t.Run(string(phase)+" "+string(how), func(t *testing.T) {
				r := newRig(t, adapters.OpFind)
				id := r.ready()
				r.fail("place", how)
				r.must(r.complete(id))
				r.setClock(r.now.Add(wait))
				r.pass(time.Second)
				r.expectPhase(id, phase)
				r.decide(id, found, nil)
				r.decide(id, found, ErrNotUndecided)
				r.expectPhase(id, store.Void)
				r.expectAttention()
				var left []commerce.OrderStatus
				if found != "" {
					left = append(left, canceled)
				}
				if r.expectOrders(left...); phase == store.Void {
					r.expect(r.get(id), commerce.Canceled)
					return
				}
				r.psp.pay(r.psp.find(r.must(r.complete(id)).Charge.ID), 1999)
				r.pass(time.Minute)
				r.expectOrders(append(left, paid)...)
			})
		}
	}
}

func TestAVerdictOnAPaidOrderMakesOneSale(t *testing.T) {
	for _, lacks := range [][]adapters.Operation{nil, {adapters.OpOrder}} {
		for how, found := range map[fault]string{lostReply: "1", lostRequest: "", slow: "1"} {
			r, id := undecidedWhenPaid(t, how, lacks...)
			r.decide(id, "", ErrTooSoon)
			r.pass(settlingTime)
			r.decide(id, found, nil)
			r.decide(id, "", ErrNotUndecided)
			r.pass(time.Minute)
			r.expect(r.get(id), commerce.Completed)
			r.expectOrders(paid)
			r.expectRefunded(0)
			r.expectAttention()
		}
	}
}

func TestAPaidOrderThatWasCancelledMeanwhileIsRefunded(t *testing.T) {
	r, id := undecidedWhenPaid(t, lostReply)
	r.shop.cancel(r.shop.orders[0])
	r.decide(id, "1", nil)
	r.pass(time.Minute)
	r.expectOrders(canceled)
	r.expectRefunded(1999)
	r.expectAttention()
}

func TestAPlacementLostAgainNeedsAnotherVerdict(t *testing.T) {
	for again, want := range map[fault]error{lostReply: nil, crashAfter: errCrashed} {
		r, id := undecidedWhenPaid(t, lostRequest)
		r.pass(settlingTime)
		r.fail("place", again)
		r.decide(id, "", want)
		r.pass(time.Hour)
		r.expectOrders(paid)
		r.expectAttention(kindStalled)
		r.decide(id, "1", nil)
		r.expect(r.get(id), commerce.Completed)
		r.expectOrders(paid)
	}
}

func TestAVerdictThatTheShopBeliesChangesNothing(t *testing.T) {
	r := newRig(t, adapters.OpFind)
	other, _ := r.charged()
	r.decide(other, "", ErrNotUndecided)
	id := r.ready()
	r.fail("place", lostReply)
	r.must(r.complete(id))

	r.decide(id, "1", ErrOtherOrder) // the other buyer's
	r.decide(id, "3", ErrOtherOrder)
	r.decide(id, lastAttempt(r.stored(id)).Reference, ErrOtherOrder)
	r.fail("order", down)
	r.decide(id, "2", ErrOtherOrder)
	r.shop.orders[1].Total++
	r.decide(id, "2", ErrOtherOrder)
	r.expectOrders(held, held)
	r.expectAttention(kindStalled)

	r.shop.traits.Lacks = nil
	r.engine.Shop = adapters.AbilitiesOf(r.shop)
	r.setClock(r.now.Add(2 * settlingTime))
	r.decide(id, "", ErrCanFind)
}
