package hosttest

import (
	"crypto/rand"
	"encoding/hex"
)

// Trial is one check of one adapter.
type Trial struct {
	Reporter
	Wire Wire
	// During says, in a complaint, what the suite was doing to the adapter.
	During string
}

// Complain fails the check, and lets it go on.
func (t *Trial) Complain(format string, args ...any) {
	t.Helper()
	t.Errorf("%s"+format, append([]any{t.During}, args...)...)
}

// Must ends the check on an error.
func (t *Trial) Must(doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s%s: %v", t.During, doing, err)
	}
}

// SkipUnless ends a check that the adapter gives no occasion for.
func (t *Trial) SkipUnless(possible bool, reason string) {
	t.Helper()
	if !possible {
		t.Skipf("%s", reason)
	}
}

// HoldsNone complains of a text that has any of the values, without repeating it.
func (t *Trial) HoldsNone(where, text, what string, values []string) {
	t.Helper()
	if before, found := FindLeak(text, values); found {
		t.Complain("%s holds %s, after %q", where, what, before)
	}
}

// NewID has the form of the gateway's references.
func NewID() string {
	var id [16]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
