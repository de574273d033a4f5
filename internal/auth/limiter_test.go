package auth

import (
	"fmt"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

var noon = time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)

// served counts how many of 100 operations at one instant get through.
func served(l *limiter, caller Caller, ownLimit int) (count int) {
	for range 100 {
		if l.take(caller, ownLimit, noon) == nil {
			count++
		}
	}
	return count
}

func TestStrangersCannotSpendWhatIsKeptForApprovedPlatforms(t *testing.T) {
	l := newLimiter(config.RateLimits{Platform: 10, Shop: 50, Strangers: 15})
	approved := negotiation.Platform{Approved: true}
	got := []int{
		served(l, Caller{Identity: "a"}, 0), served(l, Caller{Identity: "b"}, 0), served(l, Caller{}, 0),
		served(l, Caller{Identity: "c", Platform: approved}, 0), served(l, Caller{Identity: "d", Platform: approved}, 20),
		served(l, Caller{Identity: "e", Platform: approved}, 0),
	}
	if fmt.Sprint(got) != "[10 5 0 10 20 5]" {
		t.Errorf("served %v", got)
	}
}

func TestWaitingForRetryAfterIsEnoughAndRefusalsCostNothing(t *testing.T) {
	for _, limits := range []config.RateLimits{{Platform: 7, Shop: 90, Strangers: 80}, {Platform: 90, Shop: 80, Strangers: 6}} {
		l, caller, now := newLimiter(limits), Caller{Identity: "a"}, noon
		served(l, caller, 0)
		for range 30 {
			failure := l.take(caller, 0, now)
			for failure == nil {
				failure = l.take(caller, 0, now)
			}
			wait := time.Duration(failure.RetrySeconds()) * time.Second
			if failure.Code != protocol.RateLimited || wait < time.Second || l.take(caller, 0, now.Add(wait-1001*time.Millisecond)) == nil {
				t.Fatalf("%+v: got %v for %s", limits, failure, wait)
			}
			if now = now.Add(wait); l.take(caller, 0, now) != nil {
				t.Fatalf("%+v: %s was not enough", limits, wait)
			}
		}
	}
}

func TestTheLimiterForgetsIdentitiesButNotTheirDebts(t *testing.T) {
	l := newLimiter(config.RateLimits{Platform: 2, Shop: 120, Strangers: 60})
	greedy, gotten := Caller{Identity: "greedy", Platform: negotiation.Platform{Approved: true}}, 0
	for i := range 60_000 {
		now := noon.Add(time.Duration(i) * 10 * time.Millisecond)
		if l.take(greedy, 0, now) == nil {
			gotten++
		}
		if _ = l.take(Caller{Identity: fmt.Sprint(i)}, 0, now); len(l.platforms) > 3*60+1 {
			t.Fatalf("it remembers %d identities", len(l.platforms))
		}
	}
	if gotten != 21 {
		t.Errorf("%d operations in just under ten minutes; want 2 at once and 19 more", gotten)
	}
}

func TestAnOperationThatWasOvertakenEarnsNoAllowance(t *testing.T) {
	l, count := newLimiter(config.RateLimits{Platform: 60, Shop: 600, Strangers: 600}), 0
	for i := range 1000 {
		if l.take(Caller{Identity: "a"}, 0, noon.Add(time.Duration(i%2)*2*time.Second)) == nil {
			count++
		}
	}
	if count > 62 {
		t.Errorf("served %d within two seconds, at 60 a minute", count)
	}
}
