package store

import (
	"fmt"
	"testing"
	"time"
)

func (r *rig) announce(checkoutID string, events int, id string) {
	r.t.Helper()
	delivery := Delivery{ID: id, CheckoutID: checkoutID, Events: events, OccurredAt: r.now}
	check(r.t, r.Commit(r.t.Context(), r.lease(checkoutID), Commit{Deliveries: []Delivery{delivery}}))
}

func (r *rig) delivery(id string) Delivery {
	r.t.Helper()
	d, err := r.Delivery(r.t.Context(), id)
	check(r.t, err)
	return d
}

func (r *rig) try(id string, status DeliveryStatus) {
	r.t.Helper()
	check(r.t, r.RecordTry(r.t.Context(), r.delivery(id), Try{Status: status, RetryAt: r.now.Add(time.Second)}))
}

// wantSends lists every job so far, each as its delivery and count of tries.
func (r *rig) wantSends(want ...string) {
	r.t.Helper()
	equal(r.t, each(queued[DeliverJob](r), func(job DeliverJob) string { return fmt.Sprint(job.DeliveryID, job.Tries) }), want)
}

func TestAnOrdersDeliveriesGoOneAtATime(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	r.create("other")
	// Neither the ids nor the times tell the order.
	r.announce("chk", 0, "z")
	r.announce("chk", 1, "y")
	r.announce("chk", 2, "x")
	r.announce("other", 0, "o")
	r.wantSends("z0", "o0")
	r.try("z", DeliveryPending)
	r.wantSends("z0", "o0", "z1")
	r.try("z", Delivered)
	r.wantSends("z0", "o0", "z1", "y0")
	r.try("y", DeliveryAbandoned)
	r.try("x", Delivered)
	r.wantSends("z0", "o0", "z1", "y0", "x0")
	r.announce("chk", 3, "w")
	r.wantSends("z0", "o0", "z1", "y0", "x0", "w0")
}

func TestATryCountsOnce(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	r.announce("chk", 0, "a")
	r.announce("chk", 1, "b")
	stale := r.delivery("a")
	r.try("a", DeliveryPending)
	check(t, r.RecordTry(t.Context(), stale, Try{Status: DeliveryAbandoned, Attention: []Attention{{Kind: "odd"}}}))
	r.try("a", Delivered)
	r.try("a", DeliveryPending)
	r.wantSends("a0", "a1", "b0")
	equal(t, r.delivery("a").Status, Delivered)
	equal(t, r.openCases(), nil)
}

func TestADeliveryRemembersItsFirstFailure(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	r.announce("chk", 3, "a")
	want := Delivery{ID: "a", CheckoutID: "chk", Events: 3, OccurredAt: epoch, Status: DeliveryPending}
	equal(t, r.delivery("a"), want)
	for range 2 {
		r.now = r.now.Add(time.Hour)
		r.try("a", DeliveryPending)
	}
	want.Tries, want.FailingSince = 2, epoch.Add(time.Hour)
	equal(t, r.delivery("a"), want)
}
