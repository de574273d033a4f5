package auth

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/bucket"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// limiter counts the operations of one shop.
type limiter struct {
	perPlatform int

	mu              sync.Mutex
	shop, strangers *bucket.Bucket
	// platforms is by the hash of an identity. One is added only with an operation
	// that the shop's limit lets through, and goes once its allowance is whole
	// again, which bounds the map.
	platforms map[[sha256.Size]byte]*bucket.Bucket
	sweptAt   time.Time
}

func newLimiter(limits config.RateLimits) *limiter {
	return &limiter{
		perPlatform: limits.Platform, shop: perMinute(limits.Shop), strangers: perMinute(limits.Strangers),
		platforms: map[[sha256.Size]byte]*bucket.Bucket{},
	}
}

func perMinute(operations int) *bucket.Bucket { return bucket.New(operations, operations) }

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
	if now.Sub(l.sweptAt) >= time.Minute {
		maps.DeleteFunc(l.platforms, func(_ [sha256.Size]byte, b *bucket.Bucket) bool { return b.Full(now) })
		l.sweptAt = now
	}
	own := l.platforms[key]
	if own == nil {
		own = perMinute(cmp.Or(ownLimit, l.perPlatform))
	}
	buckets := []*bucket.Bucket{own, l.shop, l.strangers}
	if caller.Approved {
		buckets = buckets[:2]
	}
	var wait time.Duration
	for _, b := range buckets {
		wait = max(wait, b.Wait(now))
	}
	if wait > 0 {
		content := "This shop is getting too many requests. Wait for Retry-After."
		if own.Wait(now) > 0 {
			content = "This caller has sent too many requests. Wait for Retry-After."
		}
		return &protocol.Error{Code: protocol.RateLimited, Content: content, RetryAfter: wait}
	}
	for _, b := range buckets {
		b.Take(now)
	}
	l.platforms[key] = own
	return nil
}
