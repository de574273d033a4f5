package providertest

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/pix"
)

// trial is one check of one subject.
type trial struct {
	hosttest.Reporter
	Subject
	provider pix.Provider
	wire     hosttest.Wire
	// during says, in a complaint, what the suite was doing to the provider.
	during string
}

func newTrial(r hosttest.Reporter, subject Subject) *trial {
	subject.Host = new(*cmp.Or(subject.Host, new(host.System())))
	subject.Host.WebhookURL = cmp.Or(subject.Host.WebhookURL, "https://loja.example.com/bcp/hooks/pix")
	subject.Timeout = cmp.Or(subject.Timeout, 30*time.Second)
	t := &trial{Reporter: r, Subject: subject}
	r.Cleanup(func() { t.keepsQuiet("the log", t.wire.Log.String()) })
	t.restart()
	return t
}

// restart replaces the provider with one that remembers nothing.
func (t *trial) restart() {
	t.Helper()
	var err error
	t.provider, err = t.New(t.wire.Lend(*t.Host))
	t.must("making the provider", err)
}

// A method is one use of the provider.
type method func(context.Context) error

// call runs a method as the gateway would, and judges the form of its error.
func (t *trial) call(run method) error {
	t.Helper()
	ctx, end := hosttest.NewCall(t.Timeout)
	defer end()
	err := run(ctx)
	if err != nil {
		t.keepsQuiet("an error", err.Error())
		if _, ok := errors.AsType[*commerce.Failure](err); !ok {
			t.complain("an error is no commerce.Failure: %v", err)
		}
	}
	return err
}

// result makes a call that has to succeed.
func result[T any](t *trial, doing string, run func(context.Context) (T, error)) (value T) {
	t.Helper()
	t.must(doing, t.call(func(ctx context.Context) (err error) {
		value, err = run(ctx)
		return err
	}))
	return value
}

func errorOf[T any](_ T, err error) error { return err }

// under makes a call while the network follows the plan, and reports whether any
// request met a fault.
func (t *trial) under(plan hosttest.Plan, run method) (struck bool, err error) {
	t.Helper()
	t.wire.Follow(plan)
	err = t.call(run)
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
