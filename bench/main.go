// Bench measures the gateway beside bare Caddy, on loopback. It needs Linux, and is run
// from the project's folder:
//
//	go run ./bench
//
// docs/performance.md has the method and the figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

// A part prints one table.
type part struct {
	name string
	run  func(*lab) error
}

var parts = []part{
	{"requests", measureRequests}, {"payments", measurePayments}, {"postgres", measurePostgres},
	{"stored", measureStored}, {"tenants", measureTenants}, {"idle", measureIdle}, {"soak", measureSoak},
	// This comes last, since its products swell the shop's home page.
	{"baskets", measureBaskets},
}

type options struct {
	rounds, requests, clients int
	stored, tenants           int
	soak, rest                time.Duration
	caddy, profiles, only     string
}

func main() {
	var o options
	flag.IntVar(&o.rounds, "rounds", 7, "how many `rounds` each median is of")
	flag.IntVar(&o.requests, "requests", 4000, "how many `requests` a round has")
	flag.IntVar(&o.clients, "clients", 16, "how many `requests` are in flight")
	flag.IntVar(&o.stored, "stored", 1_000_000, "how many `checkouts` the full database has")
	flag.IntVar(&o.tenants, "tenants", 10_000, "how many `tenants` the provider has")
	flag.DurationVar(&o.soak, "soak", 10*time.Minute, "how long the soak lasts")
	flag.DurationVar(&o.rest, "rest", 11*time.Minute+15*time.Second, "how long tenants are left alone; they are unloaded within eleven minutes")
	flag.StringVar(&o.caddy, "caddy", "", "the `binary` to measure (default: build ./cmd/caddy)")
	flag.StringVar(&o.profiles, "profiles", "", "write profiles of the CPU, the allocations and the heap of each kind of work into this `folder`")
	flag.StringVar(&o.only, "only", "", "beside a table's first row, measure only the work whose name has this `text`")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: go run ./bench [flags] [PART...]\nThe parts, all by default: %s\n", strings.Join(partNames(), ", "))
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(o, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func partNames() (names []string) {
	for _, p := range parts {
		names = append(names, p.name)
	}
	return names
}

func run(o options, chosen []string) error {
	for _, name := range chosen {
		if !slices.Contains(partNames(), name) {
			return fmt.Errorf("%q is not one of %v", name, partNames())
		}
	}
	if min(o.rounds, o.requests, o.clients, o.stored, o.tenants-1) < 1 {
		return errors.New("each count must be above zero, and -tenants above one")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l, err := openLab(ctx, o)
	if err != nil {
		return err
	}
	defer l.close()
	for _, p := range parts {
		if len(chosen) > 0 && !slices.Contains(chosen, p.name) {
			continue
		}
		fmt.Printf("\n## %s\n\n", p.name)
		err := p.run(l)
		if l.stopServers(); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}
