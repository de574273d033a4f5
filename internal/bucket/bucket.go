// Package bucket is a token bucket for callers that read the clock before they queue for it.
package bucket

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Bucket starts full. A nil one allows everything.
type Bucket struct {
	mu      sync.Mutex
	limiter *rate.Limiter
	latest  time.Time
}

// New makes one that holds up to size tokens.
func New(perMinute, size int) *Bucket {
	return &Bucket{limiter: rate.NewLimiter(rate.Limit(perMinute)/60, size)}
}

// Take spends a token, if there is one.
func (b *Bucket) Take(now time.Time) bool {
	if b == nil {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// A limiter that is given an earlier time goes back to it, and is refilled twice for the time between.
	if now.After(b.latest) {
		b.latest = now
	}
	return b.limiter.AllowN(b.latest, 1)
}

// Wait is how long it will be until there is a token.
func (b *Bucket) Wait(now time.Time) time.Duration {
	if b == nil {
		return 0
	}
	return max(0, time.Duration((1-b.limiter.TokensAt(now))/float64(b.limiter.Limit())*float64(time.Second)))
}

// Full reports whether a new one would do as well.
func (b *Bucket) Full(now time.Time) bool {
	return b == nil || b.limiter.TokensAt(now) >= float64(b.limiter.Burst())
}
