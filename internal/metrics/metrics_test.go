package metrics

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// gather has each counter and gauge by its name and its labels' values.
func gather(t *testing.T, read Reader) map[string]float64 {
	registry := prometheus.NewPedanticRegistry()
	if err := Register(registry, read); err != nil {
		t.Fatal(err)
	}
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			name := family.GetName()[len(prefix):]
			for _, label := range metric.GetLabel() {
				name += " " + label.GetValue()
			}
			all[name] = metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
		}
	}
	return all
}

func noGauges(context.Context) (store.Gauges, error) { return store.Gauges{}, nil }

func TestMadeUpCodesMakeNoSeriesAndASecondOrderIsCounted(t *testing.T) {
	before := gather(t, noGauges)
	c := &store.Checkout{Platform: store.Platform{Protocol: "ucp"}, Mandate: commerce.Mandate{Intent: commerce.Intent{Digest: "d"}}}
	sale := store.Entry{Event: store.AttemptMoved, Status: string(store.Settled)}
	journal := []store.Entry{
		{Event: store.AgentWrote, Status: "escalated", Detail: "maioridade"},
		{Event: store.BuyerWrote, Status: "escalated", Detail: commerce.CodeChallenged},
		sale, sale,
	}
	for i, entry := range journal {
		Journal(c, entry, journal[:i])
	}
	after := gather(t, noGauges)
	want := map[string]float64{
		"checkouts_started_total ap2": 1, "checkouts_escalated_total ap2 other": 1, "checkouts_recovered_total ap2 other": 1,
		"checkouts_ended_total completed ap2": 1, "duplicates_total order": 1,
	}
	for name, value := range after {
		if was, known := before[name]; !known || value-was != want[name] {
			t.Errorf("%s went from %v to %v", name, was, value)
		}
	}
	Call(Shop, "find", 0, commerce.FailureOf(fmt.Errorf("find: %w", adapters.ErrPlacedTwice)))
	if got := gather(t, noGauges)["duplicates_total order"] - before["duplicates_total order"]; got != 2 {
		t.Errorf("%v second orders are counted", got)
	}
}

func TestADatabaseThatHangsIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := gather(t, func(ctx context.Context) (store.Gauges, error) {
			<-ctx.Done()
			return store.Gauges{}, ctx.Err()
		})
		up, told := all["database_up"]
		if _, counted := all["open_cases refund_failed"]; !told || up != 0 || counted {
			t.Errorf("the metrics are %v", all)
		}
	})
}

func TestCountingARequestAllocatesNothing(t *testing.T) {
	c, entry := &store.Checkout{Platform: store.Platform{Protocol: "bcp"}}, store.Entry{Event: store.AgentWrote, Status: "ready"}
	allocations := testing.AllocsPerRun(100, func() {
		Call(Shop, "quote", time.Millisecond, nil)
		Journal(c, entry, nil)
		Request("bcp", "create_checkout", OK, time.Millisecond)
	})
	if allocations > 0 {
		t.Errorf("it allocates %v times", allocations)
	}
}
