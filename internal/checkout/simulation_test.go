package checkout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// TestMoneyAddsUpWhateverGoesWrong plays random agents, buyers and merchants
// against a shop and a PSP that fail in every way, lets things calm down, and
// audits the books.
func TestMoneyAddsUpWhateverGoesWrong(t *testing.T) {
	w := newWorld()
	db := openDB(t, func() time.Time { return w.now })
	var sold, refunded int
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			*w = *newWorld()
			var lacks []adapters.Operation
			if seed%4 == 0 {
				lacks = []adapters.Operation{adapters.OpMarkPaid}
			}
			r := rigOn(t, w, db.Shop(fmt.Sprint(seed)), lacks...)
			r.engine.Config.Polling = config.Polling{Charge: config.Duration(5 * time.Minute), Order: config.Duration(20 * time.Minute)}
			s := simulation{rig: r, random: rand.New(rand.NewPCG(seed, 0)), id: r.ready(), shown: 1999}
			for range 30 {
				s.step()
			}
			clear(r.faults)
			r.pass(7 * time.Hour)
			s.audit()
			if r.get(s.id).Order != nil {
				sold++
			}
			refunded += min(len(r.psp.refunds), 1)
		})
	}
	if sold < 10 || refunded < 10 {
		t.Errorf("only %d runs sold and %d refunded: the simulation has lost its reach", sold, refunded)
	}
}

type simulation struct {
	*rig
	random *rand.Rand
	id     string
	// shown is the total in the agent's last reply.
	shown commerce.Money
}

func pick[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func (s *simulation) step() {
	switch roll := s.random.IntN(100); {
	case roll < 28:
		s.fail(pick(s, "quote", "place", "place", "find", "order", "mark_paid", "cancel", "create", "read", "remove", "refund"),
			pick(s, down, misconfigured, lostRequest, lostReply, slow, crashBefore, crashAfter))
	case roll < 48:
		s.request(func() (commerce.Checkout, error) { return s.complete(s.id) })
	case roll < 58:
		change := commerce.Change{Lines: lines("ebook", pick(s, 1, 2)), Pix: pick(s, nil, choosePix.Pix)}
		s.request(func() (commerce.Checkout, error) { return s.update(s.id, change) })
	case roll < 59:
		s.request(func() (commerce.Checkout, error) { return s.cancel(s.id) })
	case roll < 68 && len(s.psp.charges) > 0:
		charge := pick(s, s.psp.charges...)
		s.psp.pay(charge, charge.Amount+pick[commerce.Money](s, 0, 0, 0, 1))
		if pick(s, true, false) {
			_ = s.wake(s.id, charge.ID, store.SubjectCharge) // polling stands behind one that fails
		}
	case roll < 71:
		s.before[pick(s, "quote", "place")] = func() { s.shop.prices["ebook"]++ }
	case roll < 74 && len(s.shop.orders) > 0:
		// A merchant who cancels while a call of ours is under way is a race that
		// only the shop could prevent.
		if order := pick(s, s.shop.orders...); order.Status == held && len(s.delayed) == 0 {
			s.shop.cancel(order)
		}
	default:
		s.pass(pick(s, time.Second, 20*time.Second, 2*time.Minute, 12*time.Minute))
	}
}

func (s *simulation) request(send func() (commerce.Checkout, error)) {
	before := len(s.stored(s.id).Attempts)
	view, err := send()
	attempts := s.stored(s.id).Attempts
	if len(attempts) > before && attempts[len(attempts)-1].Amount != s.shown {
		s.t.Fatalf("an attempt is for %s, and the agent had seen %s", attempts[len(attempts)-1].Amount, s.shown)
	}
	if err == nil {
		s.shown = view.Quote.Total
	}
}

func (s *simulation) audit() {
	var received, kept commerce.Money
	for _, charge := range s.psp.charges {
		if !charge.Closed && s.now.Before(charge.ExpiresAt) {
			s.t.Errorf("charge %s can still be paid", charge.ID)
		}
		for _, payment := range charge.Payments {
			received += payment.Amount
		}
	}
	var statuses []commerce.OrderStatus
	references := map[string]bool{}
	for _, order := range s.shop.orders {
		if references[order.purchase.Reference] || order.Status == held {
			s.t.Errorf("order %s is %s, and a second of its attempt: %t", order.ID, order.Status, references[order.purchase.Reference])
		}
		references[order.purchase.Reference] = true
		if statuses = append(statuses, order.Status); order.Status == paid {
			kept += order.Total
		}
	}
	s.expectOrders(statuses...)
	view := s.get(s.id)
	paidOrders := len(slices.DeleteFunc(statuses, func(status commerce.OrderStatus) bool { return status != paid }))
	if want := map[commerce.Status]int{commerce.Completed: 1}[view.Status]; paidOrders != want || !view.Status.Final() {
		s.t.Errorf("the checkout is %s, and the shop has %d paid orders", view.Status, paidOrders)
	}
	if received != kept+s.psp.refunded() {
		s.t.Errorf("%s came in; %s paid for orders and %s went back", received, kept, s.psp.refunded())
	}
	s.expectAttention()
}
