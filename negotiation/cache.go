package negotiation

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/bucket"
	"github.com/caddybcp/caddy-bcp/internal/outbound"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Cache holds platform profiles for all the shops of a process. Whatever the
// number of strangers, its memory and its rate of fetches stay the same.
type Cache struct {
	now func() time.Time
	// These are apart so that strangers crowd out no approved platform, and tenants
	// none of the operator's.
	strangers, ofTenants *boundedShelf
	ofOperator           *keptShelf
	// budget is the strangers'.
	budget           *bucket.Bucket
	fetchesPerMinute int
	flights          singleflight.Group
	// clients is indexed by whether loopback is allowed.
	clients map[bool]*outbound.Client

	mu sync.Mutex
	// refreshed has the origins that had a forced refresh in the last minute.
	// Each such refresh is paid from a budget, which bounds the map.
	refreshed map[string]time.Time
}

// NewCache makes a Cache from resolved settings.
func NewCache(settings config.Discovery, now func() time.Time) (_ *Cache, err error) {
	c := &Cache{
		now:              now,
		ofOperator:       &keptShelf{now: now, records: map[string]*record{}},
		fetchesPerMinute: settings.FetchesPerMinute,
		clients:          map[bool]*outbound.Client{false: outbound.NewClient(false), true: outbound.NewClient(true)},
		refreshed:        map[string]time.Time{},
	}
	c.budget = c.newBudget()
	if c.strangers, err = newBoundedShelf(settings.CacheSize); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Cache) newBudget() *bucket.Bucket {
	return bucket.New(c.fetchesPerMinute, max(c.fetchesPerMinute/6, 1))
}

// Close frees the cache.
func (c *Cache) Close() {
	c.strangers.close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ofTenants != nil {
		c.ofTenants.close()
	}
}

// tenantsShelf makes it on first use, since an empty one takes megabytes.
func (c *Cache) tenantsShelf() (_ *boundedShelf, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ofTenants == nil {
		c.ofTenants, err = newBoundedShelf(int(c.strangers.records.MaxCost()))
	}
	return c.ofTenants, err
}

// claimRefresh reports whether the origin may have a forced refresh now, and
// if so counts it.
func (c *Cache) claimRefresh(origin string, budget *bucket.Bucket) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	maps.DeleteFunc(c.refreshed, func(_ string, at time.Time) bool { return now.Sub(at) >= minFreshness })
	if _, recently := c.refreshed[origin]; recently || !budget.Take(now) {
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
		Code:    protocol.DiscoveryBusy,
		Content: "Too many unknown platforms are being looked up. Try again shortly, or ask the merchant to approve your profile URL.",
		// That is long enough for a spent budget to allow another fetch.
		RetryAfter: max(time.Minute/time.Duration(c.fetchesPerMinute), 5*time.Second),
	}
}
