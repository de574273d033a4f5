package negotiation

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func liveHeap() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAHundredThousandProfileURLsLeaveNothingBehind(t *testing.T) {
	const urls, minutes, perMinute, size = 100_000, 10, 300, 1 << 20
	r := newRig(t, config.Discovery{CacheSize: size, FetchesPerMinute: perMinute})
	// Were all that are fetched kept, they would take thirty times the cache's size.
	heavy := document(first)
	declare(heavy, "capabilities", protocol.Order, current)["config"] = object{"webhook_url": strings.Repeat("x", 10<<10)}
	r.publish(heavy)
	r.wantVersion("/approved", first)
	heap, goroutines, served := liveHeap(), runtime.NumGoroutine(), 0

	for i := range urls {
		if _, err := r.platforms.Resolve(t.Context(), r.address(fmt.Sprint("/", i))); err == nil {
			served++
		} else {
			wantCode(t, err, protocol.DiscoveryBusy)
		}
		if r.pass(minutes * time.Minute / urls); i%1000 == 0 {
			r.wantVersion("/approved", first)
		}
	}

	if most := minutes*perMinute + perMinute/6; served > most || served < most-perMinute {
		t.Errorf("%d were fetched; the budget is %d", served, most)
	}
	if grown := liveHeap() - heap; grown > 4*size {
		t.Errorf("the heap has grown by %d bytes, with a cache of %d", grown, size)
	}
	if more := runtime.NumGoroutine() - goroutines; more > 10 {
		t.Errorf("there are %d more goroutines", more)
	}
}

func TestAnApprovedProfileThatNobodyAsksForIsDropped(t *testing.T) {
	r := newRig(t, config.Discovery{})
	// Each of these is a reload that approves another platform.
	for i := range 50 {
		path := fmt.Sprint("/", i)
		r.platforms = r.view(config.Shop{Development: true, ApprovedPlatforms: []string{r.server.URL + path}})
		r.wantVersion(path, first)
		r.pass(time.Minute)
	}
	if got, usable := len(r.cache.ofOperator.records), int((minFreshness+staleFor)/time.Minute); got != usable {
		t.Errorf("%d profiles are kept, and %d can still be served", got, usable)
	}
}

func (r *rig) tenant(approved ...string) *Platforms {
	r.t.Helper()
	shop := config.Shop{Development: true, Timeouts: config.Timeouts{Profile: config.Duration(config.MaxTimeout)}}
	for _, path := range approved {
		shop.ApprovedPlatforms = append(shop.ApprovedPlatforms, r.server.URL+path)
	}
	platforms, err := r.cache.ForTenant(shop)
	if err != nil {
		r.t.Fatal(err)
	}
	return platforms
}

func TestWhatATenantApprovesIsBoundedAndCostsOthersNoFetch(t *testing.T) {
	const size, padding, atOnce = 1 << 20, 100 << 10, 30
	r := newRig(t, config.Discovery{CacheSize: size, FetchesPerMinute: 6 * atOnce})
	heavy := document(first)
	declare(heavy, "capabilities", protocol.Order, current)["config"] = object{"webhook_url": strings.Repeat("x", padding)}
	r.publish(heavy)
	var many []string
	for i := range atOnce + 1 {
		many = append(many, fmt.Sprint("/", i))
	}
	operator := r.platforms

	r.platforms = r.tenant(many...)
	for _, path := range many[:atOnce] {
		if !r.wantVersion(path, first).Approved {
			t.Errorf("%s is not Approved", path)
		}
	}
	r.wantFailure(many[atOnce], protocol.DiscoveryBusy)
	held := len(r.cache.ofOperator.records)
	r.cache.ofTenants.records.IterValues(func(*record) bool {
		held++
		return false
	})
	if held == 0 || held > size/padding {
		t.Errorf("%d profiles are held, want between 1 and %d", held, size/padding)
	}

	// The strangers' budget is whole, and spending it stops no approved platform.
	for i := range atOnce {
		r.wantVersion(fmt.Sprint("/stranger", i), first)
	}
	r.wantFailure("/stranger", protocol.DiscoveryBusy)
	for _, r.platforms = range []*Platforms{r.tenant("/approved"), operator} {
		r.wantVersion("/approved", first)
	}
}
