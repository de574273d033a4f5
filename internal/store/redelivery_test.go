package store

import (
	"fmt"
	"testing"
)

func (r *rig) abandonWebhook(id string) {
	r.t.Helper()
	d := r.delivery(id)
	check(r.t, r.RecordTry(r.t.Context(), d, Try{Status: DeliveryAbandoned, Attention: []Attention{{CheckoutID: d.CheckoutID, Subject: id, Kind: "webhook_abandoned"}}}))
}

func (r *rig) redeliver(events int, want ...string) {
	r.t.Helper()
	taken, err := r.Redeliver(r.t.Context(), "chk", events)
	check(r.t, err)
	equal(r.t, each(taken, func(d DeliveryRecord) string { return fmt.Sprint(d.ID, " ", d.Status) }), want)
}

func TestRedeliveryKeepsTheOrderAndClosesEachCaseOnceDelivered(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	for events, id := range []string{"a", "b", "c"} {
		r.announce("chk", events, id)
	}
	r.abandonWebhook("a")
	r.abandonWebhook("b")
	r.try("c", DeliveryPending)
	r.wantSends("a0", "b0", "c0", "c1")

	r.redeliver(1, "a pending", "b pending")
	equal(t, r.delivery("c").Status, DeliveryHeldBack) // so that its job does nothing
	equal(t, len(r.openCases()), 2)
	r.try("a", Delivered)
	equal(t, r.openCases()[0].Subject, "b")
	r.try("b", Delivered)
	equal(t, r.openCases(), nil)
	equal(t, r.delivery("c").Status, DeliveryPending)
	r.wantSends("a0", "b0", "c0", "c1", "a1", "b1", "c1")
}

func TestRedeliveryNeverTakesAPlatformBackInTime(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	r.announce("chk", 0, "a")
	r.announce("chk", 1, "b")
	r.abandonWebhook("a")
	r.try("b", Delivered)
	r.redeliver(1, "a superseded")
	r.redeliver(1)
	r.wantSends("a0", "b0")
	equal(t, r.openCases(), nil)
}
