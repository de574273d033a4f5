package webhook

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/inert"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

// A failed delivery is tried again after a pause that doubles from the first to
// the longest, and is given up only when it has been failing for persistFor.
const (
	firstPause   = 2 * time.Second
	longestPause = time.Hour
	persistFor   = 4 * 24 * time.Hour
	// longestRetryAfter is the most that a receiver can ask to be spared.
	longestRetryAfter = 24 * time.Hour
)

// outcome decides what follows a try that ended in failure, which may be nil.
func outcome(delivery store.Delivery, failure error, retryAfter time.Duration, now time.Time) store.Try {
	if failure == nil {
		return store.Try{Status: store.Delivered, Result: "delivered"}
	}
	reason := brief(failure)
	// The count of tries matters for a gateway that was switched off meanwhile.
	const leastTries = 10
	if delivery.Tries >= leastTries && now.Sub(delivery.FailingSince) > persistFor {
		return store.Try{Status: store.DeliveryAbandoned, Result: reason, Attention: []store.Attention{{
			CheckoutID: delivery.CheckoutID, Subject: delivery.ID, Kind: "webhook_abandoned",
			Detail: fmt.Sprintf("The platform has not taken this webhook in %d tries, the last with: %s. It can still read the order.", delivery.Tries+1, reason),
		}}}
	}
	pause := min(firstPause<<min(delivery.Tries, 20), longestPause)
	pause = max(pause+rand.N(pause/4), min(retryAfter, longestRetryAfter))
	return store.Try{Status: store.DeliveryPending, RetryAt: now.Add(pause), Result: reason}
}

func brief(failure error) string { return inert.Brief(failure, 200) }
