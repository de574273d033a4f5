package adaptertest

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

func checkPlace(t *trial) {
	t.needPlace()
	orders, s := t.orders(), t.newSale(t.Item, t.Variant)
	t.restart()
	placed := t.place(s)
	orders.expect(1, "Place")
	t.restart()
	if order, able := t.read(s); able {
		t.expectOrder("reading the order", order, s, placed.Status)
	}
	if t.shop.Finder == nil {
		return
	}
	if order, found := t.find(s, true); !found {
		t.Complain("Find does not find the order %q", s.OrderID)
	} else {
		t.expectOrder("Find", order, s, placed.Status)
	}
	if order, found := t.find(t.newSale(t.Item, t.Variant), false); found {
		t.Complain("Find gives the order %q to another purchase of the same buyer and basket", order.ID)
	}
}

// checkPlaceSoldOut plays a last unit that went between the quote and the order.
func checkPlaceSoldOut(t *trial) {
	t.needPlace()
	t.SkipUnless(t.SoldOut != "", "the subject names nothing SoldOut")
	orders, s := t.orders(), t.newSale(t.Item)
	s.Basket.Items[0].ID, s.State = t.SoldOut, &adapters.MemoryState{}
	for i := range s.Quote.Items {
		s.Quote.Items[i].ID = t.SoldOut
	}
	_, _ = t.tryQuote(s.Basket, s.State) // Only for the state: checkQuoteUnsellable judges it.
	var order commerce.ShopOrder
	err := t.call(t.placing(s, &order))
	if err == nil || commerce.FailureOf(err).Kind != commerce.Refused {
		t.Complain("placing what is sold out must be refused: order %q, %v", order.ID, err)
	}
	orders.expect(0, "placing what is sold out")
}

// interruption is a way for one request of a call to go wrong.
type interruption struct {
	name   string
	strike hosttest.Fault
	// fatal says that the gateway's process ends there.
	fatal bool
}

var (
	lostReply     = interruption{name: "its reply is lost", strike: hosttest.AfterEffect(hosttest.HangUp)}
	notSent       = interruption{name: "it finds the shop unreachable", strike: hosttest.Unreachable}
	blockedReply  = interruption{name: "the shop carries it out and a firewall answers 403", strike: hosttest.AfterEffect(hosttest.Page(http.StatusForbidden, "Access denied"))}
	interruptions = []interruption{
		lostReply,
		notSent,
		blockedReply,
		{name: "the shop carries it out and a proxy answers 429", strike: hosttest.AfterEffect(hosttest.Page(http.StatusTooManyRequests, "Too Many Requests"))},
		{name: "the shop carries it out and a proxy answers 504", strike: hosttest.AfterEffect(hosttest.Page(http.StatusGatewayTimeout, "Gateway Timeout"))},
		{name: "the shop carries it out as the deadline passes", strike: hosttest.AfterEffect(hosttest.GiveUp)},
		{name: "the shop carries it out as the gateway dies", strike: hosttest.AfterEffect(hosttest.GiveUp), fatal: true},
	}
)

// maxRequests bounds the requests of one call that are interrupted in turn.
const maxRequests = 30

// eachRequest interrupts a call's first request, then its second, and so on, until
// try reports that the call had no such request.
func (t *trial) eachRequest(operation adapters.Operation, how interruption, try func(n int) (struck bool)) {
	t.Helper()
	for n := 1; n <= maxRequests; n++ {
		t.During = fmt.Sprintf("request %d of %s, when %s: ", n, operation, how.name)
		if !try(n) {
			t.During = ""
			return
		}
	}
	t.Complain("one call makes more than %d requests", maxRequests)
}

func checkPlaceInterrupted(t *trial) {
	t.needPlace()
	t.SkipUnless(t.shop.Finder != nil || t.Orders != nil, "the adapter finds no orders, and the subject counts none")
	for _, how := range interruptions {
		t.eachRequest(adapters.OpPlace, how, func(n int) bool { return t.interruptPlace(n, how) })
	}
}

func (t *trial) interruptPlace(n int, how interruption) bool {
	orders, s := t.orders(), t.newSale(t.Item)
	defer t.release(s)
	var onDisk adapters.State
	struck, err := t.under(hosttest.OnlyAt(n, func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		onDisk = s.copy().State
		return how.strike(request, network)
	}), t.placing(s, new(commerce.ShopOrder)))
	if !struck {
		t.Must("placing", err)
		return false
	}
	if how.fatal {
		s.State, err = onDisk, errors.New("the gateway died")
		t.restart()
	}
	unsure := err != nil && commerce.FailureOf(err).Kind == commerce.UnknownOutcome
	exists := err == nil || orders.change() > 0
	if t.shop.Finder != nil {
		order, found := t.find(s, exists)
		if found {
			t.adopt(s, order)
		} else if exists {
			t.Complain("the order exists and Find does not find it, so the buyer would order twice")
		}
		exists = exists || found
	}
	switch {
	case exists && err != nil && !unsure:
		t.Complain("the order exists, and the failure promises that it does not: %v", err)
	case err != nil && commerce.FailureOf(err).Kind == commerce.Refused:
		t.Complain("the failure is a refusal, and the shop refused nothing: %v", err)
	case exists:
		orders.expect(1, "one call of Place")
	case !t.shop.HoldsOrders() && (!unsure || t.shop.Finder != nil):
		// The buyer has paid, so the gateway places the same purchase again.
		t.place(s)
		orders.expect(1, "placing again")
	}
	return true
}

// fullDisk is a state that cannot be saved.
type fullDisk struct {
	adapters.State
	onSave func()
}

func (d fullDisk) Save(context.Context, []byte) error {
	d.onSave()
	return errors.New("the disk is full")
}

func checkPlaceUnsaved(t *trial) {
	t.needPlace()
	s := t.newSale(t.Item)
	state, stopped := s.State, false
	s.State = fullDisk{state, func() {
		if !stopped {
			stopped = true
			t.Wire.Follow(hosttest.Always(hosttest.Unreachable))
		}
	}}
	struck, err := t.under(nil, t.placing(s, new(commerce.ShopOrder)))
	if struck {
		t.Complain("Place goes on calling the shop after its state could not be saved")
	}
	s.State = state
	if err != nil && t.shop.Finder != nil {
		if order, found := t.find(s, false); found {
			t.adopt(s, order)
		}
	}
}
