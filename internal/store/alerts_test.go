package store

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func (l listener) Alert(_ context.Context, job AlertJob) error { l <- job; return nil }

var failedRefund = Attention{CheckoutID: "chk", Subject: "ref", Kind: "refund_failed", Detail: "no balance"}

func TestACaseQueuesOneAlertHoweverManyRaiseIt(t *testing.T) {
	r := newRig(t)
	var raisers sync.WaitGroup
	for range 8 {
		raisers.Go(func() {
			if err := r.Raise(t.Context(), failedRefund); err != nil {
				t.Error(err)
			}
		})
	}
	raisers.Wait()
	check(t, r.Raise(t.Context(), Attention{CheckoutID: "chk", Kind: "order_unreadable"}))
	job := AlertJob{"loja", "chk", "ref", "refund_failed", epoch.UnixMilli(), 0}
	equal(t, queued[AlertJob](r), []AlertJob{job})

	check(t, r.AlertDone(t.Context(), job, ByEvent))
	check(t, r.AlertDone(t.Context(), job, ByNote))
	for range 2 {
		check(t, r.RetryAlert(t.Context(), job, epoch))
	}
	_, err := r.Alert(t.Context(), job)
	wantError(t, err, ErrNotFound)
	jobs := queued[AlertJob](r)
	equal(t, len(jobs), 2)
	alert, err := r.Alert(t.Context(), jobs[1])
	check(t, err)
	equal(t, alert, Alert{failedRefund, epoch, ByEvent | ByNote})
}

func TestACommitThatFailsQueuesNoAlert(t *testing.T) {
	r := newRig(t)
	r.create("chk")
	stale := r.lease("chk")
	r.now = r.now.Add(time.Hour)
	r.lease("chk")
	wantError(t, r.Commit(t.Context(), stale, Commit{Attention: []Attention{failedRefund}}), ErrFenced)
	equal(t, len(queued[AlertJob](r)), 0)
}

func TestACaseThatComesAndGoesAlertsOnceAnHour(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	flap := func() {
		r.now = r.now.Add(time.Minute)
		check(t, r.ResolveAll(ctx, failedRefund.Kind))
		check(t, r.Raise(ctx, failedRefund))
	}
	check(t, r.Raise(ctx, failedRefund))
	check(t, r.AlertDone(ctx, queued[AlertJob](r)[0], ByEvent))
	for range 5 {
		flap()
	}
	jobs := queued[AlertJob](r)
	equal(t, len(jobs), 2)
	equal(t, jobs[1].Ticket, epoch.Add(time.Hour).UnixMilli())

	// An alert that found its case closed does not hold the next one back.
	check(t, r.ResolveAll(ctx, failedRefund.Kind))
	_, err := r.Alert(ctx, jobs[1])
	wantError(t, err, ErrNotFound)
	flap()
	equal(t, queued[AlertJob](r)[2].Ticket, r.now.UnixMilli())
	// Nor does one that was not worth sending.
	flap()
	equal(t, queued[AlertJob](r)[3].Ticket, r.now.UnixMilli())
}

func TestAMisconfigurationStaysAboutItsFirstOperation(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	raise := func(operation string) bool {
		r.now = r.now.Add(time.Minute)
		opened, err := r.RaiseMisconfiguration(ctx, Attention{Kind: KindShopMisconfigured, Detail: operation}, operation)
		check(t, err)
		return opened
	}
	read := func() Misconfiguration {
		m, err := r.Misconfiguration(ctx, KindShopMisconfigured)
		check(t, err)
		return m
	}
	equal(t, []bool{raise("place"), raise("place"), raise("quote")}, []bool{true, false, false})
	equal(t, read(), Misconfiguration{"place", epoch.Add(2 * time.Minute)})
	check(t, r.ResolveOwn(ctx))
	equal(t, read(), Misconfiguration{})
	equal(t, raise("quote"), true)
	equal(t, read().Operation, "quote")
}

func TestEachExpiredCheckoutIsSweptOnce(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	for _, c := range []*Checkout{
		{ID: "chk_idle", Platform: Platform{Protocol: "ucp"}},
		{ID: "chk_task", Platform: Platform{Protocol: "bcp"}, Mandate: commerce.Mandate{Intent: commerce.Intent{Digest: "d"}}},
		{ID: "chk_canceled", Canceled: true},
		{ID: "chk_sold", Order: &Order{ID: "ord"}},
		{ID: "chk_paid", Attempts: []*Attempt{{Reference: "ref", Phase: Paid}}},
		{ID: "cart_1"},
	} {
		c.ExpiresAt = epoch.Add(time.Hour)
		check(t, r.Commit(ctx, c, Commit{}))
	}
	var (
		mu    sync.Mutex
		swept = map[Expired]int{}
	)
	sweep := func() {
		expired, _, err := r.db.SweepExpired(ctx)
		if err != nil {
			t.Error(err)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, one := range expired {
			swept[one]++
		}
	}
	sweep()
	equal(t, len(swept), 0)
	r.now = epoch.Add(time.Hour)
	var nodes sync.WaitGroup
	for range 4 {
		nodes.Go(sweep)
	}
	nodes.Wait()
	sweep()
	equal(t, swept, map[Expired]int{{"ucp", false}: 1, {"bcp", true}: 1})
}

func TestGaugesTellOfLateJobsAndOpenCases(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	check(t, r.Commit(ctx, &Checkout{ID: "later"}, Commit{DueAt: time.Now().Add(time.Hour)}))
	gauges, err := r.db.Gauges(ctx)
	check(t, err)
	equal(t, gauges, Gauges{Overdue: map[string]time.Duration{"default": 0, "webhooks": 0, "alerts": 0}, OpenCases: map[string]int{}})

	check(t, r.Commit(ctx, &Checkout{ID: "chk"}, Commit{DueAt: time.Now().Add(-time.Hour), Attention: []Attention{failedRefund}}))
	check(t, r.db.Shop("outra").Raise(ctx, failedRefund))
	for id, end := range map[string]time.Time{"none": {}, "soon": epoch, "late": epoch.Add(time.Hour)} {
		check(t, r.db.RecordCertificate(ctx, Certificate{ShopID: id, ExpiresAt: end}))
	}
	gauges, err = r.db.Gauges(ctx)
	check(t, err)
	equal(t, gauges.Overdue["default"].Round(time.Hour), time.Hour)
	equal(t, gauges.OpenCases, map[string]int{"refund_failed": 2})
	equal(t, gauges.CertificateEnd, epoch)
}

func TestACertificateIsReadOnceAndEndsWithTime(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.exec(`INSERT INTO tenants (shop_id, revision, state, document, sealed, key_id) VALUES ('loja', 7, 'active', '{}', '', '')`)
	r.exec(`INSERT INTO changes (shop_id, revision) VALUES ('loja', 7)`)
	unread := func(after int64, inherited string) []string {
		ids, next, err := r.db.UnreadCertificates(ctx, ChangeMark{revision: after + 1}, inherited)
		check(t, err)
		equal(t, next, ChangeMark{revision: 8})
		return ids
	}
	ending := func(before time.Time) []Certificate {
		found, err := r.db.CertificatesEnding(ctx, before, "defaults")
		check(t, err)
		return found
	}
	equal(t, unread(0, "defaults"), []string{"loja"})
	equal(t, len(unread(7, "defaults")), 0)
	read := Certificate{"loja", 7, "defaults", epoch}
	check(t, r.db.RecordCertificate(ctx, read))
	check(t, r.db.RecordCertificate(ctx, Certificate{ShopID: "loja", Revision: 6}))
	equal(t, len(unread(0, "defaults")), 0)
	equal(t, unread(0, "other defaults"), []string{"loja"})

	equal(t, len(ending(epoch)), 0)
	equal(t, ending(epoch.Add(time.Second)), []Certificate{read})
	check(t, r.Raise(ctx, Attention{Kind: KindCertificateEnding}))
	equal(t, len(ending(epoch.Add(time.Second))), 0)
}

func TestEveryTenantOfOneBatchHasItsCertificateRead(t *testing.T) {
	r := newRig(t)
	var want, got []string
	for i := range 50 {
		id := fmt.Sprintf("loja-%02d", i)
		want = append(want, id)
		r.exec(`INSERT INTO tenants (shop_id, revision, state, document, sealed, key_id) VALUES ('` + id + `', 7, 'active', '', '', '')`)
		r.exec(`INSERT INTO changes (shop_id, revision) VALUES ('` + id + `', 7)`)
	}
	for after := (ChangeMark{}); len(got) <= len(want); {
		ids, next, err := r.db.UnreadCertificates(t.Context(), after, "")
		if check(t, err); len(ids) == 0 {
			break
		}
		got, after = append(got, ids...), next
	}
	equal(t, got, want)
}
