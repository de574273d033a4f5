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
	hosttest.Trial
	Subject
	provider pix.Provider
}

func newTrial(r hosttest.Reporter, subject Subject) *trial {
	subject.Host = new(*cmp.Or(subject.Host, new(host.System())))
	subject.Host.WebhookURL = cmp.Or(subject.Host.WebhookURL, "https://loja.example.com/bcp/hooks/pix")
	subject.Timeout = cmp.Or(subject.Timeout, 30*time.Second)
	t := &trial{Trial: hosttest.Trial{Reporter: r}, Subject: subject}
	r.Cleanup(func() { t.keepsQuiet("the log", t.Wire.Log.String()) })
	t.restart()
	return t
}

// restart replaces the provider with one that remembers nothing.
func (t *trial) restart() {
	t.Helper()
	var err error
	t.provider, err = t.New(t.Wire.Lend(*t.Host))
	t.Must("making the provider", err)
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
			t.Complain("an error is no commerce.Failure: %v", err)
		}
	}
	return err
}

// result makes a call that has to succeed.
func result[T any](t *trial, doing string, run func(context.Context) (T, error)) (value T) {
	t.Helper()
	t.Must(doing, t.call(func(ctx context.Context) (err error) {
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
	t.Wire.Follow(plan)
	err = t.call(run)
	return t.Wire.Follow(nil), err
}
