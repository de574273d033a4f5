package store

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

var threeDays = OverviewScope{From: epoch, Days: 3, MostCheckouts: 100, MostSales: 100, MostCases: 100, ListedOrders: 3, ListedCases: 2}

func (r *rig) overview(scope OverviewScope) Overview {
	r.t.Helper()
	o, err := r.Overview(r.t.Context(), scope)
	check(r.t, err)
	return o
}

// shownAs is a checkout that was opened some time after the epoch, and had these statuses.
func shownAs(id, protocol string, after time.Duration, statuses ...commerce.Status) *Checkout {
	c := &Checkout{ID: id, Platform: Platform{Protocol: protocol}, CreatedAt: epoch.Add(after)}
	for _, status := range statuses {
		c.Journal = append(c.Journal, Entry{Event: AgentWrote, Status: string(status)})
	}
	return c
}

// tried gives a checkout another attempt, and an order if that is settled.
func tried(c *Checkout, a Attempt) *Checkout {
	a.Number, a.StartedAt = len(c.Attempts)+1, c.CreatedAt
	a.Reference = fmt.Sprint(c.ID, "/", a.Number)
	if c.Attempts = append(c.Attempts, &a); a.Phase == Settled {
		c.Order, a.PaymentID = &Order{ID: "ord_" + c.ID}, "payment"
	}
	return c
}

func soldAt(id string, after time.Duration, amount commerce.Money) *Checkout {
	return tried(shownAs(id, "bcp", after), Attempt{Phase: Settled, Amount: amount})
}

func commitAll(t *testing.T, s *Shop, checkouts ...*Checkout) {
	t.Helper()
	for _, c := range checkouts {
		check(t, s.Commit(t.Context(), c, Commit{}))
	}
}

func TestAFunnelCountsEachCheckoutOnceAtEveryStepThatItReached(t *testing.T) {
	r := newRig(t)
	byBuyer := shownAs("by buyer", "ucp", 0, commerce.Escalated)
	byBuyer.Journal = append(byBuyer.Journal, Entry{Event: BuyerWrote, Status: string(commerce.Ready)})
	handedOver := shownAs("handed over", "acp", 0, commerce.Incomplete)
	handedOver.HandOver.Reference = "reference"
	commitAll(t, r.Shop,
		shownAs("incomplete", "bcp", 0, commerce.Incomplete, commerce.Canceled),
		shownAs("once ready", "bcp", 0, commerce.Ready, commerce.Ready, commerce.Incomplete),
		tried(tried(shownAs("unpaid twice", "bcp", 0, commerce.Ready), Attempt{Phase: Void}), Attempt{Phase: Open}),
		tried(tried(shownAs("second try", "bcp", 0, commerce.Ready), Attempt{Phase: Void}), Attempt{Phase: Settled}),
		soldAt("no journal", 72*time.Hour-time.Millisecond, 100),
		byBuyer,
		tried(shownAs("recovered", "ucp", 0, commerce.Escalated, commerce.Escalated), Attempt{Phase: Settled}),
		tried(handedOver, Attempt{Phase: Settled, HandedOver: true}),
		// None of these counts.
		shownAs("cart_1", "bcp", 0), soldAt("early", -time.Millisecond, 100), soldAt("late", 72*time.Hour, 100),
		tried(shownAs("test", "bcp", 0, commerce.Ready), Attempt{Phase: Settled, Test: true}),
	)
	commitAll(t, r.db.Shop("outra"), soldAt("incomplete", 0, 100))
	o := r.overview(threeDays)
	equal(t, o.Funnels, map[string]Funnel{
		"bcp": {Opened: 5, Ready: 4, Started: 3, Paid: 2},
		"ucp": {Opened: 2, Ready: 2, Started: 1, Paid: 1, Escalated: 2, Recovered: 1},
		"acp": {Opened: 1, Ready: 1, Started: 1, Paid: 1, Escalated: 1, Recovered: 1},
	})
	equal(t, o.FunnelsFrom, time.Time{})
}

func TestSalesAreAddedUpByDayWithTheirOwnRefunds(t *testing.T) {
	r := newRig(t)
	commitAll(t, r.Shop,
		soldAt("first", 0, 1000), soldAt("midnight", 24*time.Hour-time.Millisecond, 200),
		tried(shownAs("refunded", "bcp", 48*time.Hour), Attempt{Phase: Settled, Amount: 50000, Returned: 4000, Refunds: []*Refund{
			{ID: "done", PaymentID: "payment", Amount: 300, Status: RefundDone},
			{ID: "pending", PaymentID: "payment", Amount: 20, Status: RefundPending},
			{ID: "failed", PaymentID: "payment", Amount: 1, Status: RefundFailed},
			{ID: "paid twice", PaymentID: "second", Amount: 50000, Status: RefundDone},
		}}),
		tried(shownAs("test", "bcp", time.Hour), Attempt{Phase: Settled, Amount: 77, Returned: 7, Test: true}),
		tried(shownAs("paid late", "bcp", 50*time.Hour), Attempt{Phase: Void, Amount: 9, Refunds: []*Refund{{ID: "late", Amount: 9, Status: RefundDone}}}),
		tried(shownAs("not yet taken", "bcp", 50*time.Hour), Attempt{Phase: Paid, Amount: 9}),
		soldAt("early", -time.Millisecond, 9),
	)
	commitAll(t, r.db.Shop("outra"), tried(shownAs("first", "bcp", 60*time.Hour),
		Attempt{Phase: Settled, Amount: 9, Refunds: []*Refund{{ID: "theirs", PaymentID: "payment", Amount: 9, Status: RefundDone}}}))
	o := r.overview(threeDays)
	equal(t, o.Days, []Takings{{2, 1200, 0}, {}, {1, 50000, 4320}})
	equal(t, o.Tests, Takings{1, 77, 7})
	equal(t, o.DaysFrom, time.Time{})
	equal(t, each(o.Orders, func(sale Named) string { return sale.Attempt.Reference }), []string{"refunded/1", "midnight/1", "test/1"})
	equal(t, o.Orders[0].Attempt.Takings(), o.Days[2])
	wantError(t, r.Commit(t.Context(), o.Orders[0].Checkout, Commit{}), ErrFenced)
}

func TestAnOverviewSaysFromWhenItCountsIfThereIsTooMuch(t *testing.T) {
	r := newRig(t)
	for i := range 4 {
		commitAll(t, r.Shop, soldAt(fmt.Sprint(i), time.Duration(i)*time.Hour, 1<<i))
	}
	commitAll(t, r.Shop, shownAs("cart_1", "bcp", 4*time.Hour), tried(shownAs("unpaid", "bcp", 5*time.Hour), Attempt{Phase: Void}))
	scope := threeDays
	scope.MostCheckouts, scope.MostSales = 6, 4
	o := r.overview(scope)
	equal(t, []any{o.Funnels["bcp"].Opened, o.FunnelsFrom, o.Days[0], o.DaysFrom}, []any{5, time.Time{}, Takings{4, 15, 0}, time.Time{}})
	scope.MostCheckouts, scope.MostSales = 3, 3
	o = r.overview(scope)
	equal(t, []any{o.Funnels["bcp"].Opened, o.FunnelsFrom, o.Days[0], o.DaysFrom}, []any{2, epoch.Add(3 * time.Hour), Takings{3, 14, 0}, epoch.Add(time.Hour)})
}

func TestAFloodOfOneKindOfCaseHidesNoOther(t *testing.T) {
	r := newRig(t)
	first := Attempt{Phase: Void, Refunds: []*Refund{{ID: "refund", Status: RefundFailed}}}
	commitAll(t, r.Shop, tried(tried(shownAs("c", "bcp", 0), first), Attempt{Phase: Settled}))
	cases := []Attention{
		{CheckoutID: "c", Subject: "refund", Kind: "refund_failed"}, {CheckoutID: "c", Subject: "delivery", Kind: "webhook_abandoned"},
		{CheckoutID: "c", Subject: "c/1", Kind: "order_missing"}, {Kind: "of_the_shop"},
		{CheckoutID: "c", Kind: "closed"}, {CheckoutID: "c", Kind: "closed", Resolved: true},
	}
	for i := range 6 {
		cases = append(cases, Attention{CheckoutID: fmt.Sprint("gone", i), Kind: "attempt_stalled"})
	}
	for _, raised := range cases {
		check(t, r.Raise(t.Context(), raised))
	}
	check(t, r.db.Shop("outra").Raise(t.Context(), Attention{CheckoutID: "c", Kind: "theirs"}))
	scope := threeDays
	scope.MostCases = 3
	var got []string
	for _, trouble := range r.overview(scope).Troubles {
		about := "none"
		if a := trouble.Listed[0].Attempt; a != nil {
			about = a.Reference
		}
		equal(t, trouble.Listed[0].RaisedAt, epoch)
		got = append(got, fmt.Sprintf("%s %d %d %s", trouble.Kind, trouble.Count, len(trouble.Listed), about))
	}
	equal(t, got, []string{"attempt_stalled 4 2 none", "of_the_shop 1 1 none", "order_missing 1 1 c/1", "refund_failed 1 1 c/1", "webhook_abandoned 1 1 c/2"})
}

// A limit bounds the cost only if an index gives the rows in their order.
func TestAnOverviewReadsOnlyAlongIndexes(t *testing.T) {
	testdb.OnlySQLite(t)
	r := newRig(t)
	for query, index := range map[string]string{
		selectProgress: "checkouts_by_creation", selectTakings: "attempts_sold", selectRefundsOfSales: "refunds_by_attempt",
		selectLatestSales: "attempts_sold", selectNextTrouble: "attention_open", selectTroubled: "attention_open",
	} {
		var plan string
		check(t, r.db.read(t.Context(), func(tx *sql.Tx) error {
			return eachRow(t.Context(), tx, func(rows *sql.Rows) error {
				var step string
				err := rows.Scan(new(int), new(int), new(int), &step)
				plan += step + "\n"
				return err
			}, "EXPLAIN QUERY PLAN "+query, "loja", 1, 2, 3)
		}))
		if !strings.Contains(plan, index) || strings.Contains(plan, "SCAN") || strings.Contains(plan, "TEMP B-TREE") {
			t.Errorf("%s\nis run as\n%s", query, plan)
		}
	}
}
