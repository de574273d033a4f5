// Package doctor tries all that a gateway depends on, with no lasting effect, and says how
// to mend what fails.
package doctor

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Exam is one run of all checks.
type Exam struct {
	// Stopped is true if no Caddy runs, so that nothing need answer at a public URL.
	Stopped bool
	// Database names it without its credentials. Health is nil if its setting is unusable.
	Database string
	Health   func(context.Context) (store.Health, error)
	Shops    []Shop
	// AllCases counts the open cases of other shops than these too.
	AllCases bool
	// Item is the one to quote. Default: the first in the catalog that is in stock.
	Item string
	// Known are the findings of getting this far.
	Known []Finding

	clocks clocks
}

// Shop is as much of one as could be loaded.
type Shop struct {
	Config config.Shop
	// Host dials the public URL. For a Tenant, what it refuses is dialled only if it is public.
	Host   host.Host
	Tenant bool
	// Adapter is nil if it could not be loaded.
	Adapter adapters.Shop
	PSPs    []PSP
	// WithoutPSP says why PSPs is empty.
	WithoutPSP string
	// Published may be called concurrently.
	Published func(context.Context) (Published, error)
}

// check yields findings about a topic, or about others that follow from it.
type check struct {
	Topic
	run func(context.Context, Topic) []Finding
}

func single(topic Topic, run func(context.Context, Topic) Finding) check {
	return check{topic, func(ctx context.Context, topic Topic) []Finding { return []Finding{run(ctx, topic)} }}
}

// Run makes all checks at once, and ends soon after the context does.
func (e *Exam) Run(ctx context.Context) Report {
	checks := []check{{Topic{Check: CheckDatabase}, e.checkDatabase}}
	for _, shop := range e.Shops {
		checks = slices.Concat(checks, e.shopChecks(shop), e.pspChecks(shop), e.publicChecks(shop))
	}
	found := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { found[i] = c.contained(ctx) })
	}
	running.Wait()
	return Report{slices.Concat(e.Known, found[0], []Finding{e.clocks.judge()}, slices.Concat(found[1:]...))}
}

// grace lets a check whose time is up say what it was waiting for.
const grace = time.Second

// contained keeps an adapter that panics, or heeds no deadline, from hiding other findings.
func (c check) contained(ctx context.Context) []Finding {
	done := make(chan []Finding, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				// Its value could hold anything.
				done <- []Finding{c.Fail("Report it to whoever wrote the adapter.", "the check crashed with a %T", cause)}
			}
		}()
		done <- c.run(ctx, c.Topic)
	}()
	select {
	case findings := <-done:
		return findings
	case <-ctx.Done():
	}
	select {
	case findings := <-done:
		return findings
	case <-time.After(grace):
		return []Finding{c.Fail("See whether that server is overloaded or its packets are dropped, or allow more with --timeout.", "no answer came in time")}
	}
}
