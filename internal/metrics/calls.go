package metrics

import (
	"errors"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

var callResults = map[commerce.FailureKind]string{
	commerce.Refused: Refused, commerce.NothingHappened: "unavailable", commerce.UnknownOutcome: "unknown", commerce.Misconfigured: "misconfigured",
}

// Call counts a call to a party. The failure is nil after a success.
func Call(party, operation string, took time.Duration, failure *commerce.Failure) {
	operation, result := strings.ReplaceAll(operation, " ", "_"), OK
	if failure != nil {
		if result = callResults[failure.Kind]; errors.Is(failure, adapters.ErrPlacedTwice) {
			duplicates.WithLabelValues(secondOrder).Inc()
		}
	}
	calls.WithLabelValues(party, operation, result).Inc()
	callDuration.WithLabelValues(party, operation).Observe(took.Seconds())
}
