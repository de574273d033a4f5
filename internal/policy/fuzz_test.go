package policy

import (
	"errors"
	"strings"
	"testing"
)

// A rule is refused by its setting's name, or else decides or says that it cannot.
func FuzzCondition(f *testing.F) {
	for _, seed := range []string{"total > reais(5000.5)", "reais(5.000) <= total", "total > 1", "len(1..99999999999) > 0", "1 / 0 in [1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		rule, err := compile("rules.0", source)
		if err == nil {
			if _, err := rule.holds(facts{}); err != nil && !errors.Is(err, errUndecided) {
				t.Fatal(err)
			}
		} else if !strings.HasPrefix(err.Error(), "rules.0: ") || strings.Contains(err.Error(), "goroutine") {
			t.Fatal(err)
		}
	})
}
