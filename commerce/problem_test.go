package commerce_test

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestOnlyANoticeLetsASaleGoOn(t *testing.T) {
	for severity, want := range map[commerce.Severity]struct{ blocks, escalates bool }{
		commerce.Recoverable:      {true, false},
		commerce.Unrecoverable:    {true, false},
		commerce.NeedsBuyerInput:  {true, true},
		commerce.NeedsBuyerReview: {true, true},
		commerce.Warning:          {},
		commerce.Disclosure:       {},
		commerce.Info:             {},
		"an adapter's invention":  {true, false},
	} {
		if problem := (commerce.Problem{Severity: severity}); problem.Blocks() != want.blocks || problem.Escalates() != want.escalates {
			t.Errorf("%q: blocks is %t, escalates %t", severity, problem.Blocks(), problem.Escalates())
		}
	}
}
