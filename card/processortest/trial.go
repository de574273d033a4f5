package processortest

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// trial is one check of one subject.
type trial struct {
	hosttest.Reporter
	Subject
	processor card.Processor
	wire      hosttest.Wire
	// during says, in a complaint, what the suite was doing to the processor.
	during string
	// captured and refunded are the books as the latest purchase found them.
	captured, refunded commerce.Money
}

func newTrial(r hosttest.Reporter, subject Subject) *trial {
	subject.Host = cmp.Or(subject.Host, new(host.System()))
	subject.Secrets = slices.Clone(subject.Secrets)
	t := &trial{Reporter: r, Subject: subject}
	r.Cleanup(func() {
		t.during = ""
		t.keepsQuiet("the log", t.wire.Log.String())
	})
	t.restart()
	return t
}

// restart replaces the processor with one that remembers nothing.
func (t *trial) restart() {
	t.Helper()
	var err error
	t.processor, err = t.New(t.wire.Lend(*t.Host))
	t.must("making the processor", err)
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
		t.complain("the PSP has captured %s and refunded %s, want %s and %s", captured, refunded, wantCaptured, wantRefunded)
	}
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

func failsAs(err error, kind commerce.FailureKind) bool {
	return err != nil && commerce.FailureOf(err).Kind == kind
}

func newID() string {
	var id [16]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
