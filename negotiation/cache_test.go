package negotiation

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestAURLHasOneFetchInFlightAndItOutlivesItsCallers(t *testing.T) {
	r := newRig(t, config.Discovery{})
	release := r.hold()
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for range 10 {
		_, err := r.platforms.Resolve(gone, r.address("/p"))
		wantCode(t, err, protocol.ProfileUnreachable)
	}
	var waiting sync.WaitGroup
	for i := range 10 {
		address := r.address(fmt.Sprint("/p#spelling", i))
		waiting.Go(func() {
			if _, err := r.platforms.Resolve(t.Context(), address); err != nil {
				t.Error(err)
			}
		})
	}
	release()
	waiting.Wait()
	r.wantFetches(1)
}

func TestAllShopsShareOneBudgetOfFetches(t *testing.T) {
	r := newRig(t, config.Discovery{FetchesPerMinute: 12})
	r.wantVersion("/a", first)
	r.failWith(http.StatusNotFound)
	r.wantFailure("/b", protocol.ProfileUnreachable)
	r.publish(document(first))

	r.platforms = r.view(config.Shop{Development: true})
	r.wantFailure("/c", protocol.DiscoveryBusy)
	known := r.wantVersion("/a", first)
	r.platforms.Refresh(t.Context(), known)
	r.wantFetches(2)

	r.pass(5 * time.Second)
	r.wantVersion("/c", first)
	r.wantFailure("/d", protocol.DiscoveryBusy)
}

func TestAFetchThatWasOvertakenEarnsNoBudget(t *testing.T) {
	r := newRig(t, config.Discovery{FetchesPerMinute: 12})
	r.wantVersion("/a", first)
	r.pass(-5 * time.Second)
	r.wantVersion("/b", first)
	r.pass(5 * time.Second)
	r.wantFailure("/c", protocol.DiscoveryBusy)
}

func TestRetryAfterIsLongEnoughForTheBudget(t *testing.T) {
	for perMinute, want := range map[int]time.Duration{1: time.Minute, 6: 10 * time.Second, 60: 5 * time.Second} {
		r := newRig(t, config.Discovery{FetchesPerMinute: perMinute})
		for i := range max(perMinute/6, 1) {
			r.wantVersion(fmt.Sprint("/", i), first)
		}
		if got := r.wantFailure("/late", protocol.DiscoveryBusy).RetryAfter; got != want {
			t.Errorf("at %d a minute: Retry-After is %s, want %s", perMinute, got, want)
		}
		r.pass(want)
		r.wantVersion("/late", first)
	}
}

func TestWithTheBudgetSpentAStaleProfileIsServedUntilItIsTooStale(t *testing.T) {
	r := newRig(t, config.Discovery{FetchesPerMinute: 1})
	r.wantVersion("/p", first)
	r.pass(minFreshness + staleFor - time.Second)
	r.wantVersion("/other", first)
	r.wantVersion("/p", first)
	r.pass(time.Second)
	r.wantFailure("/p", protocol.DiscoveryBusy)
	r.wantFetches(2)
}

func TestAnApprovedPlatformIsOutsideTheBudget(t *testing.T) {
	r := newRig(t, config.Discovery{FetchesPerMinute: 1})
	if !r.wantVersion("/approved", first).Approved {
		t.Error("the approved platform is not Approved")
	}
	// The one fetch that the budget has is still there.
	if r.wantVersion("/approved/neighbour", first).Approved {
		t.Error("another URL on its host is Approved")
	}
	r.wantFailure("/stranger", protocol.DiscoveryBusy)
	r.publish(document(second))
	r.platforms.Refresh(t.Context(), r.wantVersion("/approved", first))
	r.wantVersion("/approved", second)

	r.platforms = r.view(config.Shop{Development: true, ApprovedPlatforms: []string{r.server.URL + "/stranger#spelling"}})
	r.wantVersion("/stranger", second)
	// Approval is one shop's own.
	r.wantFailure("/approved", protocol.DiscoveryBusy)
}

func TestAFailingURLIsLeftAloneForLongerAndLonger(t *testing.T) {
	for _, path := range []string{"/stranger", "/approved"} {
		r := newRig(t, config.Discovery{})
		r.failWith(http.StatusInternalServerError)
		// The tail is long enough for a doubling pause to overflow.
		pauses := append([]time.Duration{1, 2, 4, 8, 16, 32, 64, 128, 256}, slices.Repeat([]time.Duration{300}, 60)...)
		for i, seconds := range pauses {
			r.wantFailure(path, protocol.ProfileUnreachable)
			r.pass(seconds*time.Second - time.Millisecond)
			r.wantFailure(path, protocol.ProfileUnreachable)
			r.wantFetches(i + 1)
			r.pass(time.Millisecond)
		}

		// One success, and the next failure starts from the shortest pause.
		r.publish(document(first))
		r.wantVersion(path, first)
		r.failWith(http.StatusInternalServerError)
		r.pass(minFreshness + staleFor)
		r.wantFailure(path, protocol.ProfileUnreachable)
		r.publish(document(second))
		r.pass(minBackoff)
		r.wantVersion(path, second)
	}
}

func TestAnOutageIsBridgedByTheStaleProfile(t *testing.T) {
	for _, status := range []int{408, 429, 500, 503} {
		r := newRig(t, config.Discovery{})
		r.wantVersion("/p", first)
		r.failWith(status)
		r.pass(minFreshness)
		r.wantVersion("/p", first)
		r.wantVersion("/p", first)
		r.wantFetches(2)
		r.pass(staleFor)
		r.wantFailure("/p", protocol.ProfileUnreachable)
	}
}

func TestAProfileThatIsWithdrawnStopsWorking(t *testing.T) {
	for code, withdraw := range map[protocol.Code]func(*rig){
		protocol.ProfileUnreachable: func(r *rig) { r.failWith(http.StatusNotFound) },
		protocol.ProfileMalformed:   func(r *rig) { r.publish(object{}) },
	} {
		r := newRig(t, config.Discovery{})
		r.wantVersion("/p", first)
		withdraw(r)
		r.pass(minFreshness)
		r.wantVersion("/p", first)
		r.wantFailure("/p", code)
	}
}

func TestTheCacheKeepsItsSize(t *testing.T) {
	const size, urls, padding = 1 << 20, 30, 100 << 10
	heavy := document(first)
	declare(heavy, "capabilities", protocol.Order, current)["config"] = object{"webhook_url": strings.Repeat("x", padding)}
	manyKeys := document(first)
	manyKeys["keys"] = slices.Repeat([]object{{}}, 100)

	for name, c := range map[string]struct {
		profile    object
		failsFirst bool
	}{
		"large profiles":                      {heavy, false},
		"small documents with many keys":      {manyKeys, false},
		"failures that become large profiles": {heavy, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, config.Discovery{CacheSize: size, FetchesPerMinute: 6000})
			r.wantVersion("/approved", first)
			if c.failsFirst {
				r.failWith(http.StatusNotFound)
				for i := range urls {
					r.wantFailure(fmt.Sprint("/", i), protocol.ProfileUnreachable)
				}
				r.pass(minBackoff)
			}
			r.publish(c.profile)
			for i := range urls {
				r.wantVersion(fmt.Sprint("/", i), first)
			}
			held := 0
			r.cache.strangers.records.IterValues(func(known *record) bool {
				if known.profile != nil {
					held++
				}
				return false
			})
			if held == 0 || held > size/padding {
				t.Errorf("the cache holds %d profiles, want between 1 and %d", held, size/padding)
			}
			// Strangers have not crowded out the approved platform.
			r.failWith(http.StatusNotFound)
			r.wantVersion("/approved", first)
		})
	}
}

func TestForcedRefreshesAreForgottenAfterAMinute(t *testing.T) {
	r := newRig(t, config.Discovery{FetchesPerMinute: 60})
	for i := range 1000 {
		r.cache.claimRefresh(fmt.Sprint("origin ", i), r.cache.budget)
		r.pass(time.Second / 2)
	}
	if got := len(r.cache.refreshed); got == 0 || got > 70 {
		t.Errorf("%d origins are remembered, want no more than a minute's budget", got)
	}
}

// A reload can close the cache while old requests are still at work.
func TestAFetchMayOutliveTheCache(t *testing.T) {
	r := newRig(t, config.Discovery{})
	release := r.hold()
	flight := r.platforms.renew(Platform{URL: r.address("/p")}, false)
	r.cache.Close()
	release()
	if result := <-flight; result.Err != nil {
		t.Error(result.Err)
	}
}
