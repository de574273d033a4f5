package alert

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, now func() time.Time) store.Memory {
	db, err := store.OpenMemory(t.Context(), now)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func TestEveryKindOfCaseIsAlertedOrKnownNotToBe(t *testing.T) {
	source, err := os.ReadFile("../checkout/schedule.go")
	check(t, err)
	manual, err := os.ReadFile("../../docs/monitoring.md")
	check(t, err)
	kinds := []string{store.KindShopMisconfigured, store.KindPSPMisconfigured, store.KindCertificateEnding}
	for _, match := range regexp.MustCompile(`kind\w+ += "(\w+)"`).FindAllSubmatch(source, -1) {
		if kind := string(match[1]); kind != "order_unreadable" {
			kinds = append(kinds, kind)
		}
	}
	if slices.Sort(kinds); !slices.Equal(kinds, slices.Sorted(slices.Values(store.AlertKinds()))) {
		t.Errorf("the kinds are %q, and those that are alerted %q", kinds, store.AlertKinds())
	}
	for _, kind := range kinds {
		if summaries[kind] == "" {
			t.Errorf("%s has no summary", kind)
		}
	}
	var members map[string]any
	full := Message{Checkout: "c", Reference: "r", ShopOrder: "o", Amount: 1}
	encoded, err := json.Marshal(full)
	check(t, errors.Join(err, json.Unmarshal(encoded, &members)))
	for name := range members {
		if _, found := full.Data()[name]; !found || !strings.Contains(string(manual), `"`+name+`":`) {
			t.Errorf("the event or the manual lacks %s", name)
		}
	}
}

func TestAFailingChannelIsGivenUpAfterThreeDays(t *testing.T) {
	began := time.Now()
	now := began
	clock := func() time.Time { return now }
	db, tries := open(t, clock), 0
	sender := Sender{
		Engine:   &checkout.Engine{Store: db.Shop("loja"), Now: clock, Logger: quiet},
		Announce: func(Message) error { tries++; return errors.New("down") },
	}
	check(t, db.Shop("loja").Raise(t.Context(), store.Attention{Kind: store.KindCertificateEnding}))
	for tries < 200 {
		jobs, err := db.TakeJobs(t.Context())
		if check(t, err); len(jobs) == 0 {
			break
		}
		now = jobs[0].At
		for range 2 { // a job may run twice
			check(t, sender.Send(t.Context(), jobs[0].Job.(store.AlertJob)))
		}
	}
	if lasted := now.Sub(began); tries > 90 || lasted < persistFor || lasted > persistFor+2*time.Hour {
		t.Errorf("there were %d tries in %s", tries, lasted)
	}
}

func TestAFailingCallIsAlertedOnlyWhereMoneyMayWait(t *testing.T) {
	for kind, want := range map[string][]store.Phase{
		"attempt_stalled": {store.Paid, store.Voiding}, "charge_unreadable": {store.Open, store.Voiding},
	} {
		for _, phase := range []store.Phase{store.Starting, store.Open, store.Paid, store.Settled, store.Voiding, store.Releasing, store.Void} {
			if got := concernsMoney(kind, &store.Attempt{Phase: phase}); got != slices.Contains(want, phase) {
				t.Errorf("%s while %s: %t", kind, phase, got)
			}
		}
	}
}

func TestAWatchKeepsOneCaseAndRestsWhileNothingChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, started, refused := open(t, time.Now), 0, errors.New("HTTP 401")
		newWatch := func() *Watch {
			return &Watch{Store: db.Shop("loja"), Kind: store.KindShopMisconfigured, Logger: quiet, Go: func(work func(context.Context)) {
				started++
				go work(t.Context())
			}}
		}
		w := newWatch()
		see := func(operation string, failure error, wantCases, wantStarted int) {
			t.Helper()
			for range 100 {
				w.Saw(operation, failure)
			}
			time.Sleep(3 * restBetween)
			cases, err := db.Shop("loja").OpenAttention(t.Context())
			if check(t, err); len(cases) != wantCases || started != wantStarted {
				t.Fatalf("the cases are %v, after %d turns at the database", cases, started)
			}
		}
		see("quote", nil, 0, 1)
		see("quote", nil, 0, 1)
		see("place", refused, 1, 2)
		see("cancel", refused, 1, 2)
		see("quote", nil, 1, 2)
		w = newWatch() // another node's
		see("quote", nil, 1, 3)
		see("place", nil, 0, 4)

		see("cancel", refused, 1, 5)
		time.Sleep(forgetAfter)
		see("quote", nil, 0, 6)
		if allocations := testing.AllocsPerRun(10, func() { w.Saw("quote", nil) }); allocations > 0 {
			t.Errorf("a call that tells nothing new allocates %v times", allocations)
		}
	})
}
