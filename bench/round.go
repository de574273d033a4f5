package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// work is one kind of request to one server.
type work struct {
	name    string
	server  *server
	request func() (*http.Request, error)
	check   check
	// fewer divides the requests of a round, for work that is slow, and more multiplies them, for work
	// so quick that the kernel's hundredths of a second would show.
	fewer, more int
}

// check judges a reply, whose body has been read.
type check func(*http.Response, []byte) error

// cost is of one request, in a round or as the median of several.
type cost struct {
	cpu, median, slowest time.Duration
	allocated            uint64
	perSecond            float64
}

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}

type exchange struct {
	request  *http.Request
	response *http.Response
	body     []byte
	took     time.Duration
}

// round makes and signs its requests before the clock starts, and checks every reply after
// it has stopped, so that neither competes with the server.
func (l *lab) round(w work) (c cost, err error) {
	exchanges := make([]exchange, max(l.requests*max(w.more, 1)/max(w.fewer, 1), 1))
	for i := range exchanges {
		if exchanges[i].request, err = w.request(); err != nil {
			return c, err
		}
	}
	pid := w.server.process.Process.Pid
	heapBefore, heapErr := w.server.allocated()
	cpuBefore, cpuErr := cpuOf(pid)
	began := time.Now()
	if err := cmp.Or(heapErr, cpuErr, l.send(exchanges)); err != nil {
		return c, fmt.Errorf("%s: %w", w.name, err)
	}
	took := time.Since(began)
	cpuAfter, cpuErr := cpuOf(pid)
	heapAfter, heapErr := w.server.allocated()
	for _, e := range exchanges {
		if err := w.check(e.response, e.body); err != nil {
			return c, fmt.Errorf("%s: %w, in %s %.5000s", w.name, err, e.response.Status, e.body)
		}
	}
	slices.SortFunc(exchanges, func(a, b exchange) int { return cmp.Compare(a.took, b.took) })
	count := len(exchanges)
	return cost{
		cpu: (cpuAfter - cpuBefore) / time.Duration(count), median: exchanges[count/2].took, slowest: exchanges[count*99/100].took,
		allocated: (heapAfter - heapBefore) / uint64(count), perSecond: float64(count) / took.Seconds(),
	}, cmp.Or(cpuErr, heapErr)
}

func (l *lab) send(exchanges []exchange) error {
	var (
		clients errgroup.Group
		next    atomic.Int64
	)
	for range l.clients {
		clients.Go(func() (err error) {
			for i := next.Add(1) - 1; i < int64(len(exchanges)) && err == nil; i = next.Add(1) - 1 {
				err = cmp.Or(l.ctx.Err(), exchanges[i].send())
			}
			return err
		})
	}
	return clients.Wait()
}

func (e *exchange) send() error {
	began := time.Now()
	response, err := client.Do(e.request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	e.body, err = io.ReadAll(response.Body)
	e.response, e.took = response, time.Since(began)
	return err
}

// compare alternates between kinds of work, after a round of each to warm up. It prints
// their medians, and that of each round's CPU over the first kind's in the same round.
func (l *lab) compare(works ...work) error {
	chosen := slices.DeleteFunc(slices.Clone(works[1:]), func(w work) bool { return !strings.Contains(w.name, l.only) })
	if len(chosen) == 0 {
		return nil
	}
	works = append(works[:1:1], chosen...)
	rounds := make([][]cost, len(works))
	for round := range 1 + l.rounds {
		for i, w := range works {
			c, err := l.round(w)
			if err != nil {
				return err
			}
			if round > 0 {
				rounds[i] = append(rounds[i], c)
			}
		}
	}
	fmt.Println("| Work | CPU | × the first row | Allocated | Latency, median | 99th percentile | Per second |\n|---|--:|--:|--:|--:|--:|--:|")
	for i, costs := range rounds {
		var ratios []float64
		for round, c := range costs {
			ratios = append(ratios, float64(c.cpu)/float64(rounds[0][round].cpu))
		}
		fmt.Printf("| %s | %d µs | %.2f (%.2f–%.2f) | %.0f kB | %s | %s | %.0f |\n", works[i].name,
			medianOf(costs, func(c cost) int64 { return c.cpu.Microseconds() }), median(ratios), slices.Min(ratios), slices.Max(ratios),
			medianOf(costs, func(c cost) float64 { return float64(c.allocated) / 1000 }),
			millis(medianOf(costs, func(c cost) time.Duration { return c.median })), millis(medianOf(costs, func(c cost) time.Duration { return c.slowest })),
			medianOf(costs, func(c cost) float64 { return c.perSecond }))
	}
	fmt.Println()
	for i := 0; i < len(works) && l.profiles != ""; i++ {
		if err := l.profile(works[i]); err != nil {
			return err
		}
	}
	return nil
}

var notPlain = regexp.MustCompile(`[^A-Za-z0-9]+`)

// profile has rounds of its own, since profiling costs CPU.
func (l *lab) profile(w work) error {
	kinds := map[string]string{"profile?seconds=10": ".cpu", "allocs?seconds=10": ".allocs", "heap": ".heap"}
	taken := make(chan error, len(kinds))
	for kind, suffix := range kinds {
		go func() {
			profile, err := fetch("http://"+w.server.admin+"/debug/pprof/"+kind, nil)
			taken <- cmp.Or(err, os.MkdirAll(l.profiles, 0o755), os.WriteFile(filepath.Join(l.profiles, notPlain.ReplaceAllString(w.name, "-")+suffix), profile, 0o644))
		}()
	}
	for len(taken) < len(kinds) {
		if _, err := l.round(w); err != nil {
			return err
		}
	}
	return cmp.Or(<-taken, <-taken, <-taken)
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func medianOf[T cmp.Ordered](costs []cost, figure func(cost) T) T {
	var values []T
	for _, c := range costs {
		values = append(values, figure(c))
	}
	return median(values)
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func megabytes(bytes uint64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
