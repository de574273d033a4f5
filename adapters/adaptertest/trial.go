package adaptertest

import (
	"cmp"
	"context"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// trial is one check of one subject.
type trial struct {
	hosttest.Trial
	Subject
	shop adapters.Abilities
}

func newTrial(r hosttest.Reporter, subject Subject) *trial {
	subject.Buyer = cmp.Or(subject.Buyer, &defaultBuyer)
	subject.Address = cmp.Or(subject.Address, &defaultAddress)
	subject.Host = cmp.Or(subject.Host, new(host.System()))
	subject.MaxPages = cmp.Or(subject.MaxPages, 100)
	subject.Timeout = cmp.Or(subject.Timeout, 30*time.Second)
	t := &trial{Trial: hosttest.Trial{Reporter: r}, Subject: subject}
	r.Cleanup(func() {
		t.keepsQuiet("the log", t.Wire.Log.String())
		if t.Wire.Overlapped() {
			t.Errorf("a call made several requests at once, which gets past the gateway's cap on calls")
		}
	})
	t.restart()
	return t
}

// restart replaces the adapter with one that remembers nothing.
func (t *trial) restart() {
	shop, err := t.New(t.Wire.Lend(*t.Host))
	t.Must("making the adapter", err)
	t.shop = adapters.AbilitiesOf(shop)
}

// call runs a method of the adapter as the gateway would.
func (t *trial) call(method func(context.Context) error) error {
	t.Helper()
	ctx, end := hosttest.NewCall(t.Timeout)
	defer end()
	err := method(ctx)
	if err != nil {
		t.judgeWording(err)
	}
	return err
}

// under makes a call while the network follows the plan, and reports whether any
// request met a fault.
func (t *trial) under(plan hosttest.Plan, method func(context.Context) error) (struck bool, err error) {
	t.Helper()
	t.Wire.Follow(plan)
	err = t.call(method)
	return t.Wire.Follow(nil), err
}

// gauge is a count in the shop, taken before something is done. One that the
// subject cannot read has no opinion.
type gauge struct {
	t      *trial
	what   string
	read   func() (int, error)
	before int
}

func (t *trial) gauge(what string, read func() (int, error)) gauge {
	t.Helper()
	g := gauge{t: t, what: what, read: read}
	g.before = g.change()
	return g
}

func (t *trial) orders() gauge { return t.gauge("the number of orders", t.Orders) }
func (t *trial) stock() gauge  { return t.gauge("the stock", t.Stock) }

func (g gauge) change() int {
	g.t.Helper()
	if g.read == nil {
		return 0
	}
	now, err := g.read()
	g.t.Must("reading "+g.what, err)
	return now - g.before
}

func (g gauge) expect(want int, after string) {
	g.t.Helper()
	if got := g.change(); g.read != nil && got != want {
		g.t.Complain("after %s, %s has changed by %d, want %d", after, g.what, got, want)
	}
}
