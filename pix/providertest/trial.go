package providertest

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/pix"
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
	provider pix.Provider
	wire     wire
	log      hosttest.LogBook
	// during says, in a complaint, what the suite was doing to the provider.
	during string
}

func newTrial(r reporter, subject Subject) *trial {
	subject.Host = new(*cmp.Or(subject.Host, new(host.System())))
	subject.Host.WebhookURL = cmp.Or(subject.Host.WebhookURL, "https://loja.example.com/bcp/hooks/pix")
	subject.Timeout = cmp.Or(subject.Timeout, 30*time.Second)
	t := &trial{reporter: r, Subject: subject}
	r.Cleanup(func() { t.keepsQuiet("the log", t.log.String()) })
	t.restart()
	return t
}

// restart replaces the provider with one that remembers nothing.
func (t *trial) restart() {
	t.Helper()
	h := *t.Host
	h.Logger = slog.New(slog.NewTextHandler(&t.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	h.Intercept = func(network http.RoundTripper) http.RoundTripper {
		if t.Host.Intercept != nil {
			network = t.Host.Intercept(network)
		}
		return t.wire.before(network)
	}
	var err error
	t.provider, err = t.New(h)
	t.must("making the provider", err)
}

// A method is one use of the provider.
type method func(context.Context) error

// call runs a method as the gateway would, and judges the form of its error.
func (t *trial) call(run method) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), t.Timeout)
	defer cancel()
	err := run(context.WithValue(ctx, cancelKey{}, cancel))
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
