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

// Cache holds platform profiles for all the shops of a process. Whatever the
// number of strangers, its memory and its rate of fetches stay the same.
type Cache struct {
	now       func() time.Time
	strangers *ristretto.Cache[string, *record]
	budget    *rate.Limiter
	// busyFor is long enough for a spent budget to allow another fetch.
	busyFor time.Duration
	flights singleflight.Group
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
		busyFor:   max(time.Minute/time.Duration(settings.FetchesPerMinute), 5*time.Second),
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
	// Ristretto makes room for a new key only, not for a value that has grown.
	// Whoever misses the record meanwhile joins the flight that is saving it.
	if old, found := c.strangers.Get(key); found && known.footprint() > old.footprint() {
		c.strangers.Del(key)
	}
	c.strangers.Set(key, known, int64(len(key)+known.footprint()))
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

// answer is the profile if it may still be served, and otherwise why not. With
// neither a profile nor a recent failure, the budget has refused a fetch.
func (c *Cache) answer(known *record, now time.Time) (*Profile, error) {
	switch {
	case known.usable(now):
		return known.profile, nil
	case now.Before(known.retryAt):
		return nil, known.failure
	}
	return nil, &protocol.Error{
		Code:       protocol.DiscoveryBusy,
		Content:    "Too many unknown platforms are being looked up. Try again shortly, or ask the merchant to approve your profile URL.",
		RetryAfter: c.busyFor,
	}
}
