package processortest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// trial is one check of one subject.
type trial struct {
	hosttest.Trial
	Subject
	processor card.Processor
	// captured and refunded are the books as the latest purchase found them.
	captured, refunded commerce.Money
}

func newTrial(r hosttest.Reporter, subject Subject) *trial {
	subject.Host = cmp.Or(subject.Host, new(host.System()))
	subject.Secrets = slices.Clone(subject.Secrets)
	t := &trial{Trial: hosttest.Trial{Reporter: r}, Subject: subject}
	r.Cleanup(func() {
		t.During = ""
		t.keepsQuiet("the log", t.Wire.Log.String())
	})
	t.restart()
	return t
}

// restart replaces the processor with one that remembers nothing.
func (t *trial) restart() {
	t.Helper()
	var err error
	t.processor, err = t.New(t.Wire.Lend(*t.Host))
	t.Must("making the processor", err)
}

// call runs a method of the processor as the gateway would.
func call[In, Out any](t *trial, method func(context.Context, In) (Out, error), in In) (Out, error) {
	t.Helper()
	ctx, end := hosttest.NewCall(30 * time.Second)
	defer end()
	out, err := method(ctx, in)
	if err != nil {
		t.keepsQuiet("an error", err.Error())
		for _, problem := range commerce.FailureOf(err).Problems {
			t.keepsQuiet("a problem's message", problem.Message)
		}
	}
	return out, err
}

func (t *trial) settle() {
	if t.Settle != nil {
		t.Settle()
	}
}

// moved tells what was captured and refunded since the latest purchase began.
func (t *trial) moved() (captured, refunded commerce.Money) {
	t.settle()
	captured, refunded = t.Books()
	return captured - t.captured, refunded - t.refunded
}

func (t *trial) expectMoved(wantCaptured, wantRefunded commerce.Money) {
	t.Helper()
	if captured, refunded := t.moved(); captured != wantCaptured || refunded != wantRefunded {
		t.Complain("the PSP has captured %s and refunded %s, want %s and %s", captured, refunded, wantCaptured, wantRefunded)
	}
}

func failsAs(err error, kind commerce.FailureKind) bool {
	return err != nil && commerce.FailureOf(err).Kind == kind
}
