package extension

import (
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestNoTwoExtensionsWaitForTheSameTurns(t *testing.T) {
	var earlier []protocol.Validator
	for range 2 {
		parsed, err := Parse([]byte(loyalty), config.Extension{})
		if err != nil {
			t.Fatal(err)
		}
		var own []protocol.Validator
		for kind, request := range parsed[protocol.BCP].Vendor.Requests {
			if own = append(own, request.Validator); cap(request.Validator) == 0 || slices.Contains(earlier, request.Validator) {
				t.Errorf("%v has no turns, or another extension's", kind)
			}
		}
		earlier = own
	}
}
