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
	hosttest.Reporter
	Subject
	shop adapters.Abilities
	wire hosttest.Wire
	// during says, in a complaint, what the suite was doing to the adapter.
	during string
}

func newTrial(r hosttest.Reporter, subject Subject) *trial {
	subject.Buyer = cmp.Or(subject.Buyer, &defaultBuyer)
	subject.Address = cmp.Or(subject.Address, &defaultAddress)
	subject.Host = cmp.Or(subject.Host, new(host.System()))
	subject.MaxPages = cmp.Or(subject.MaxPages, 100)
	subject.Timeout = cmp.Or(subject.Timeout, 30*time.Second)
	t := &trial{Reporter: r, Subject: subject}
	r.Cleanup(func() {
		t.keepsQuiet("the log", t.wire.Log.String())
		if t.wire.Overlapped() {
			t.Errorf("a call made several requests at once, which gets past the gateway's cap on calls")
		}
	})
	t.restart()
	return t
}

// restart replaces the adapter with one that remembers nothing.
func (t *trial) restart() {
	shop, err := t.New(t.wire.Lend(*t.Host))
	t.must("making the adapter", err)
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
	t.wire.Follow(plan)
	err = t.call(method)
	return t.wire.Follow(nil), err
}

func (t *trial) complain(format string, args ...any) {
	t.Helper()
	t.Errorf("%s"+format, append([]any{t.during}, args...)...)
}

func (t *trial) must(doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s%s: %v", t.during, doing, err)
	}
}

func (t *trial) skipUnless(possible bool, reason string) {
	t.Helper()
	if !possible {
		t.Skipf("%s", reason)
	}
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
	g.t.must("reading "+g.what, err)
	return now - g.before
}

func (g gauge) expect(want int, after string) {
	g.t.Helper()
	if got := g.change(); g.read != nil && got != want {
		g.t.complain("after %s, %s has changed by %d, want %d", after, g.what, got, want)
	}
}
