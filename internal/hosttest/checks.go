package hosttest

import (
	"slices"
	"testing"
)

// Reporter is the part of testing.T that checks use, so that they can be tested.
type Reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
	Cleanup(func())
}

// RunChecks makes each named check as a subtest, one after another, but for those that are
// excepted with a reason.
func RunChecks(t *testing.T, names []string, except map[string]string, run func(t *testing.T, i int)) {
	t.Helper()
	for name := range except {
		if !slices.Contains(names, name) {
			t.Fatalf("Except names %q, which is no check", name)
		}
	}
	for i, name := range names {
		t.Run(name, func(t *testing.T) {
			if reason, excepted := except[name]; excepted {
				t.Skip(reason)
			}
			run(t, i)
		})
	}
}
