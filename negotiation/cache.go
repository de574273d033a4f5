package negotiation

import (
	"maps"
	"sync"
	"time"

	"github.com/dgraph-io/ristretto/v2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/outbound"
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

// Cache holds platform profiles for all the shops of a process. Whatever the
// number of strangers, its memory and its rate of fetches stay the same.
type Cache struct {
	now       func() time.Time
	strangers *ristretto.Cache[string, *record]
	budget    *rate.Limiter
	flights   singleflight.Group
	// clients is indexed by whether loopback is allowed.
	clients map[bool]*outbound.Client

	// mu also keeps Close from a fetch that is ending, which ristretto forbids.
	mu sync.RWMutex
	// approved is apart because strangers could crowd it out of the other.
	approved map[string]*record
	// refreshed has the origins that had a forced refresh in the last minute.
	// Each such refresh is paid from the budget, which bounds the map.
	refreshed map[string]time.Time
}

// record is what is known of one URL. It is replaced, never changed.
type record struct {
	profile    *Profile
	size       int
	freshUntil time.Time
	// failure is that of the last fetch, if it failed.
	failure  *protocol.Error
	failures int
	retryAt  time.Time
}

// NewCache makes a Cache from resolved settings.
func NewCache(settings config.Discovery, now func() time.Time) (*Cache, error) {
	strangers, err := ristretto.NewCache(&ristretto.Config[string, *record]{
		NumCounters: int64(settings.CacheSize / 200), // ten for each profile that fits
		MaxCost:     int64(settings.CacheSize),
		BufferItems: 64,
	})
	if err != nil {
		return nil, err
	}
	return &Cache{
		now:       now,
		strangers: strangers,
		budget:    rate.NewLimiter(rate.Limit(settings.FetchesPerMinute)/60, max(settings.FetchesPerMinute/6, 1)),
		clients:   map[bool]*outbound.Client{false: outbound.NewClient(false), true: outbound.NewClient(true)},
		approved:  map[string]*record{},
		refreshed: map[string]time.Time{},
	}, nil
}

// Close frees the cache.
func (c *Cache) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.strangers.Close()
}

// load returns the empty record for a URL that is not known.
func (c *Cache) load(key string, approved bool) *record {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var known *record
	if approved {
		known = c.approved[key]
	} else {
		known, _ = c.strangers.Get(key)
	}
	if known == nil {
		return &record{}
	}
	return known
}

func (c *Cache) save(key string, approved bool, known *record) {
	if approved {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.approved[key] = known
		return
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	const overhead = 2 << 10 // the record, a failure's text and parsed keys
	c.strangers.Set(key, known, int64(overhead+len(key)+2*known.size))
	c.strangers.Wait()
}

// claimRefresh reports whether the origin may have a forced refresh now, and
// if so counts it.
func (c *Cache) claimRefresh(origin string, approved bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	maps.DeleteFunc(c.refreshed, func(_ string, at time.Time) bool { return now.Sub(at) >= minFreshness })
	if _, recently := c.refreshed[origin]; recently || (!approved && !c.budget.AllowN(now, 1)) {
		return false
	}
	c.refreshed[origin] = now
	return true
}

// usable reports whether the record has a profile that may still be served.
func (r *record) usable(now time.Time) bool {
	return r.profile != nil && now.Before(r.freshUntil.Add(staleFor))
}

// after is the record that follows this one after a fetch.
func (r *record) after(outcome fetched, now time.Time) *record {
	if outcome.failure == nil {
		return &record{profile: outcome.profile, size: outcome.size, freshUntil: now.Add(outcome.freshness)}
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
