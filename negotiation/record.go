package negotiation

import (
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const (
	// staleFor is how long past its freshness a profile is served while a new
	// copy is being fetched, or cannot be.
	staleFor = 10 * time.Minute
	// A failed fetch is not repeated for a pause that doubles up to the maximum.
	minBackoff = time.Second
	maxBackoff = 5 * time.Minute
)

// record is what is known of one URL. It is replaced, never changed.
type record struct {
	profile    *Profile
	freshUntil time.Time
	// failure is that of the last fetch, if it failed.
	failure  *protocol.Error
	failures int
	retryAt  time.Time
}

// usable reports whether the record has a profile that may still be served.
func (r *record) usable(now time.Time) bool {
	return r.profile != nil && now.Before(r.freshUntil.Add(staleFor))
}

// spent reports whether the record has nothing to serve, and no recent failure for the
// next pause to grow from.
func (r *record) spent(now time.Time) bool {
	return !r.usable(now) && now.After(r.retryAt.Add(maxBackoff))
}

// footprint is about how many bytes the record keeps alive.
func (r *record) footprint() int {
	const overhead = 2 << 10 // the record itself and a failure's text
	if r.profile == nil {
		return overhead
	}
	return overhead + r.profile.footprint
}

// after is the record that follows this one after a fetch.
func (r *record) after(outcome fetched, now time.Time) *record {
	if outcome.failure == nil {
		return &record{profile: outcome.profile, freshUntil: now.Add(outcome.freshness)}
	}
	next := &record{}
	if outcome.passing {
		*next = *r
	}
	next.failure = outcome.failure
	next.failures = r.failures + 1
	next.retryAt = now.Add(min(minBackoff<<min(r.failures, 16), maxBackoff))
	return next
}
