package checkout

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// How long a checkout stays open after its hand-over: for an order to be placed, and
// then for its payment, which may be a boleto.
const (
	handOverAwaited        = 24 * time.Hour
	handOverPaymentAwaited = 7 * 24 * time.Hour
)

// mostCarts is how many of a checkout's latest carts are looked for.
const mostCarts = 4

// pollHandOver looks for the order that the buyer placed in the shop's own pages. A
// failure needs no attention: the shop has the order and the money either way.
func (r *run) pollHandOver() {
	state := &r.c.HandOver
	if r.closed() || r.Shop.HandOverFinder == nil || r.Shop.CartOpener == nil {
		state.Poll = store.Schedule{}
		return
	}
	order, memory, err := r.findHandedOver()
	switch {
	case r.closed(): // it expired during the call, and the agent may have seen that
	case order.Status.Paid():
		r.adopt(order, memory)
		return
	case order.Status == commerce.OrderHeld:
		state.OrderLabel, state.OrderURL = cmp.Or(order.Label, order.ID), order.URL
		r.c.ExpiresAt = latest(r.c.ExpiresAt, state.At.Add(handOverPaymentAwaited))
	case err == nil:
		state.OrderLabel, state.OrderURL = "", ""
	}
	r.scheduleHandOverPoll()
}

// findHandedOver asks about each cart, and returns a paid order, or else a held one, or
// else none. The error is that of any cart that could not be looked for.
func (r *run) findHandedOver() (best commerce.ShopOrder, memory []byte, err error) {
	state := r.c.HandOver
	purchase := adapters.Purchase{
		Reference: state.Reference, CheckoutID: r.c.ID, Agent: cmp.Or(r.c.Owner, "anonymous"), StartedAt: r.c.CreatedAt,
		Basket: r.basketHandedOver(state.Reference), Quote: r.c.Quote, Method: methodOf(&store.Attempt{HandedOver: true}),
	}
	if len(state.Carts) == 0 {
		state.Carts = [][]byte{nil}
	}
	for _, cart := range state.Carts {
		purchase.State = &adapters.MemoryState{Data: cart}
		err = cmp.Or(r.call(TheShop, string(adapters.OpFindHandOver), func(ctx context.Context) error {
			order, found, err := r.Shop.HandOverFinder.FindHandedOver(ctx, purchase)
			if err == nil && found && !order.Status.Undone() {
				best, memory = order, purchase.State.Load()
			}
			return err
		}), err)
		if best.Status.Paid() {
			break
		}
	}
	return best, memory, err
}

func (r *run) scheduleHandOverPoll() {
	now, state := r.Now(), &r.c.HandOver
	state.Poll.DueAt = now.Add(r.pause(now.Sub(state.At)/4, r.Config.Polling.Order.Std(), time.Hour))
	// An order that is paid in the last pause would otherwise never be found.
	if last := r.c.ExpiresAt.Add(-time.Minute); last.After(now) {
		state.Poll.DueAt = calendar.Earliest(state.Poll.DueAt, last)
	}
}

// adopt completes the checkout with an order whose money the shop has taken.
func (r *run) adopt(order commerce.ShopOrder, memory []byte) {
	state, now := &r.c.HandOver, r.Now()
	a := &store.Attempt{
		Reference: state.Reference, Number: len(r.c.Attempts) + 1, Amount: order.Total, StartedAt: now, HandedOver: true,
		// It held nothing for the agent, so no budget counts it.
		Approved:   true,
		PlaceFirst: true, OrderState: store.Exists, ShopOrderID: order.ID, ShopOrderLabel: cmp.Or(order.Label, order.ID), ShopOrderURL: order.URL,
		ShopState: memory, Account: shopAccount, ChargeState: store.Exists,
		PaymentID: state.Reference, Payments: []store.Payment{{ID: state.Reference, Amount: order.Total, PaidAt: now}},
	}
	state.Poll, state.Carts, state.OrderLabel, state.OrderURL = store.Schedule{}, nil, "", ""
	r.c.Attempts, r.c.Problems, r.c.Notices = append(r.c.Attempts, a), nil, nil
	r.c.Quote, r.c.Terms.Card = atTotal(r.c.Quote, order.Total), commerce.Instrument{}
	r.settle(a, order)
}

// atTotal makes a quote add up to what was paid. The shop tells no more than that of
// what the buyer chose or changed in its pages.
func atTotal(quote commerce.Quote, total commerce.Money) commerce.Quote {
	const title = "Frete e ajustes no site da loja"
	switch difference := total - quote.Total; {
	case difference > 0:
		quote.Fees = append(slices.Clone(quote.Fees), commerce.Fee{Title: title, Amount: difference})
	case difference < 0:
		quote.Discounts = append(slices.Clone(quote.Discounts), commerce.Discount{Title: title, Amount: -difference})
	}
	quote.Total = total
	return quote
}
