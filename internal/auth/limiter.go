package auth

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// limiter counts the operations of one shop.
type limiter struct {
	perPlatform int

	mu              sync.Mutex
	shop, strangers *rate.Limiter
	// platforms is by the hash of an identity. One is added only with an operation
	// that the shop's limit lets through, and goes once its allowance is whole
	// again, which bounds the map.
	platforms map[[sha256.Size]byte]*rate.Limiter
	sweptAt   time.Time
	latest    time.Time
}

func newLimiter(limits config.RateLimits) *limiter {
	return &limiter{
		perPlatform: limits.Platform, shop: perMinute(limits.Shop), strangers: perMinute(limits.Strangers),
		platforms: map[[sha256.Size]byte]*rate.Limiter{},
	}
}

func perMinute(operations int) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(operations)/60, operations)
}

// buyerWrites is how many a link may send in a minute.
const buyerWrites = 30

// AdmitBuyer counts a write by whoever has a checkout's link, also against the limits of
// the shop and, unless its platform is approved, of strangers. It returns how long to wait.
func (p Policy) AdmitBuyer(link string, approved bool, now time.Time) time.Duration {
	if refusal := p.limiter.take(Caller{Identity: "link " + link, Approved: approved}, buyerWrites, now); refusal != nil {
		return refusal.RetryAfter
	}
	return 0
}

// take counts an operation under the identity that was proved, never the one that was
// claimed. A refused one costs nothing. The platform's own limit may be zero.
func (l *limiter) take(caller Caller, ownLimit int, now time.Time) *protocol.Error {
	if l == nil {
		return nil
	}
	key := sha256.Sum256([]byte(caller.Identity))
	l.mu.Lock()
	defer l.mu.Unlock()
	// Callers read the clock before they queue here. A bucket that is given an earlier
	// time goes back to it, and is refilled twice for the time between.
	if now.Before(l.latest) {
		now = l.latest
	}
	l.latest = now
	if now.Sub(l.sweptAt) >= time.Minute {
		maps.DeleteFunc(l.platforms, func(_ [sha256.Size]byte, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
		l.sweptAt = now
	}
	own := l.platforms[key]
	if own == nil {
		own = perMinute(cmp.Or(ownLimit, l.perPlatform))
	}
	buckets := []*rate.Limiter{own, l.shop, l.strangers}
	if caller.Approved {
		buckets = buckets[:2]
	}
	var wait time.Duration
	for _, bucket := range buckets {
		wait = max(wait, time.Duration((1-bucket.TokensAt(now))/float64(bucket.Limit())*float64(time.Second)))
	}
	if wait > 0 {
		content := "This shop is getting too many requests. Wait for Retry-After."
		if own.TokensAt(now) < 1 {
			content = "This caller has sent too many requests. Wait for Retry-After."
		}
		return &protocol.Error{Code: protocol.RateLimited, Content: content, RetryAfter: wait}
	}
	for _, bucket := range buckets {
		bucket.ReserveN(now, 1)
	}
	l.platforms[key] = own
	return nil
}
