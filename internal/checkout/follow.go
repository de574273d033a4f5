package checkout

import (
	"slices"
	"time"
	"uuid"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// How long after its last change an order is still polled. The shop's webhooks
// are heeded for ever.
const (
	followFor = 45 * 24 * time.Hour
	// followDeliveredFor is added to the days in which the buyer may withdraw.
	followDeliveredFor = 7 * 24 * time.Hour
	// followUndoneFor finds the note that comes with a cancellation or a refund.
	followUndoneFor = 10 * time.Minute
)

// pollOrder reads the shop's order and schedules the next read.
func (r *run) pollOrder(a *store.Attempt) {
	if a.OrderState != store.Exists || (a.Phase != store.Open && a.Phase != store.Settled) {
		r.scheduleOrderPoll(a)
		return
	}
	order, err := r.readOrder(a)
	if err != nil {
		// An old order may be gone for good, but a webhook about it is worth some tries.
		old := a.Phase == store.Settled && r.Now().Sub(a.QuietSince) >= r.followTime()
		if old && a.OrderPoll.Failures+1 >= failuresBeforeAttention {
			r.stop(&a.OrderPoll, a.Reference, kindOrderUnreadable)
		} else {
			r.retryLater(&a.OrderPoll, a.Reference, kindOrderUnreadable, err)
		}
		return
	}
	r.succeeded(&a.OrderPoll, a.Reference, kindOrderUnreadable)
	if a.Phase == store.Settled {
		r.follow(a, r.recordReturn(a, order))
	} else if order.Status.Undone() {
		r.end(a, orderCanceled)
	}
	r.scheduleOrderPoll(a)
}

func (r *run) scheduleOrderPoll(a *store.Attempt) {
	now := r.Now()
	quiet, shortest := now.Sub(a.QuietSince), r.Config.Polling.Order.Std()
	readable := a.OrderState == store.Exists && r.canReadOrders()
	switch {
	case readable && a.Phase == store.Open && !inShop(a): // there the charge's poll reads it
		a.OrderPoll.DueAt = now.Add(r.pause(quiet/4, shortest, 2*time.Minute))
	case readable && a.Phase == store.Settled && quiet < r.followTime():
		a.OrderPoll.DueAt = now.Add(r.pause(quiet/4, shortest, time.Hour))
	default:
		r.stop(&a.OrderPoll, a.Reference, kindOrderUnreadable)
	}
}

func (r *run) followTime() time.Duration {
	switch {
	case r.orderIsUndone():
		return followUndoneFor
	case r.c.PlacedOrder().Reached(commerce.OrderDelivered):
		return time.Duration(r.Config.Withdrawal.Days)*24*time.Hour + followDeliveredFor
	}
	return followFor
}

func (r *run) orderIsUndone() bool {
	return slices.ContainsFunc(r.c.Order.Events, func(event commerce.OrderEvent) bool { return event.Status.Undone() })
}

// follow adds to a paid order's events whatever is new in the shop, and tells
// the platform. Events are never taken back, so neither is a status.
func (r *run) follow(a *store.Attempt, order commerce.ShopOrder) {
	if !r.c.ErasedAt.IsZero() {
		order = impersonal(order)
	}
	events, now := r.c.Order.Events, r.Now()
	add := func(status commerce.OrderStatus, shipment commerce.Shipment) {
		events = append(events, commerce.OrderEvent{Status: status, At: now, Shipment: shipment})
	}
	reached := func(status commerce.OrderStatus) bool { return commerce.Order{Events: events}.Reached(status) }
	var lastShipment commerce.Shipment
	for _, shipment := range order.Shipments {
		lastShipment = shipment
		known := slices.ContainsFunc(events, func(event commerce.OrderEvent) bool { return event.Shipment == shipment })
		// Until the shop says so, a tracking code is only a printed label.
		if !known && order.Status.Sent() {
			add(commerce.OrderShipped, shipment)
		}
	}
	if !reached(order.Status) {
		switch order.Status {
		case commerce.OrderShipped, commerce.OrderDelivered:
			add(order.Status, lastShipment)
		case commerce.OrderCanceled, commerce.OrderRefunded:
			add(order.Status, commerce.Shipment{})
		}
	}
	events, debt := r.withNews(events, order), r.debt(a)
	if len(events) > len(r.c.Order.Events) {
		r.c.Order.Events, a.QuietSince = events, now
		r.announce()
	}
	r.noticeDebt(a, order, debt)
}

// announce queues a webhook with the order as it now stands.
func (r *run) announce() {
	if r.c.Platform.WebhookURL == "" {
		return
	}
	// What one commit adds is told at once, except that the sale is told by itself.
	r.pending.Deliveries = slices.DeleteFunc(r.pending.Deliveries, func(queued store.Delivery) bool { return queued.Events > 0 })
	r.pending.Deliveries = append(r.pending.Deliveries, store.Delivery{
		ID: uuid.New().String(), CheckoutID: r.c.ID, Events: len(r.c.Order.Events), OccurredAt: r.Now(),
	})
}
