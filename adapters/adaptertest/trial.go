package adaptertest

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// reporter is the part of testing.T that checks use, so that they can be tested.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Cleanup(func())
}

// trial is one check of one subject.
type trial struct {
	reporter
	Subject
	shop adapters.Abilities
	wire *wire
	log  hosttest.LogBook
	// during says, in a complaint, what the suite was doing to the adapter.
	during string
}

func newTrial(r reporter, subject Subject) *trial {
	subject.Buyer = cmp.Or(subject.Buyer, &defaultBuyer)
	subject.Address = cmp.Or(subject.Address, &defaultAddress)
	subject.Host = cmp.Or(subject.Host, new(host.System()))
	subject.MaxPages = cmp.Or(subject.MaxPages, 100)
	subject.Timeout = cmp.Or(subject.Timeout, 30*time.Second)
	t := &trial{reporter: r, Subject: subject, wire: &wire{}}
	r.Cleanup(func() {
		t.keepsQuiet("the log", t.log.String())
		if t.wire.overlapped {
			t.Errorf("a call made several requests at once, which gets past the gateway's cap on calls")
		}
	})
	t.restart()
	return t
}

// restart replaces the adapter with one that remembers nothing.
func (t *trial) restart() {
	h := *t.Host
	h.Logger = slog.New(slog.NewTextHandler(&t.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	h.Intercept = func(network http.RoundTripper) http.RoundTripper {
		if t.Host.Intercept != nil {
			network = t.Host.Intercept(network)
		}
		return t.wire.before(network)
	}
	shop, err := t.New(h)
	t.must("making the adapter", err)
	t.shop = adapters.AbilitiesOf(shop)
}

// callKey holds, in a call's context, the call.
type callKey struct{}

// call runs a method of the adapter as the gateway would.
func (t *trial) call(method func(context.Context) error) error {
	t.Helper()
	ctx, giveUp := context.WithTimeout(context.Background(), t.Timeout)
	defer giveUp()
	err := method(context.WithValue(ctx, callKey{}, &call{giveUp: giveUp}))
	if err != nil {
		t.judgeWording(err)
	}
	return err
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
