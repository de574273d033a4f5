//go:build linux

package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// memoryCap is what the kernel lets Caddy map for its data. Past it, Caddy dies.
	memoryCap = 512 << 20
	// heapSlack and goroutineSlack allow for pools and caches that fill once. Each test
	// sends so much that a leak in every request would pass them.
	heapSlack      = 12 << 20
	goroutineSlack = 10
)

// startCapped starts Caddy as a container with a memory limit would.
func (s *site) startCapped() {
	s.t.Helper()
	s.launchCapped()
	s.awaitDiscovery()
}

func (s *site) launchCapped() {
	s.t.Helper()
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(s.t, err)
	s.t.Cleanup(func() { _ = log.Close() })
	s.process = s.command("run", "--config", s.Caddyfile)
	s.process.Env = append(s.process.Env, fmt.Sprint("GOMEMLIMIT=", memoryCap/2))
	// What is no file gets a pipe, so the log goes on when Caddy may write no file.
	piped := &struct{ io.Writer }{log}
	s.process.Stdout, s.process.Stderr = piped, piped
	check(s.t, s.process.Start())
	if !underRaceDetector() { // whose shadow memory would count
		s.limit(unix.RLIMIT_DATA, memoryCap)
	}
}

func underRaceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// limit sets only Caddy's soft limit, which needs no privilege to be raised again.
func (s *site) limit(resource int, to uint64) {
	s.t.Helper()
	var limit unix.Rlimit
	check(s.t, unix.Prlimit(s.process.Process.Pid, resource, nil, &limit))
	limit.Cur = min(to, limit.Max)
	check(s.t, unix.Prlimit(s.process.Process.Pid, resource, &limit, nil))
}

// footprint is what Caddy holds after a collection.
type footprint struct{ heap, goroutines int }

var (
	heapInUse       = regexp.MustCompile(`(?m)^# HeapAlloc = (\d+)$`)
	goroutinesAlike = regexp.MustCompile(`(?m)^(\d+) @.*\n(?:#.*\n)*`)
)

func (s *site) footprint() (f footprint) {
	s.t.Helper()
	_, _, heap := fetch(s.t, s.URLs.Admin+"/debug/pprof/heap?gc=1&debug=1")
	f.heap, _ = strconv.Atoi(string(heapInUse.FindSubmatch(heap)[1]))
	_, _, stacks := fetch(s.t, s.URLs.Admin+"/debug/pprof/goroutine?debug=1")
	for _, alike := range goroutinesAlike.FindAllStringSubmatch(string(stacks), -1) {
		// Pooled connections outlast a test. That others are closed, a nuisance sees.
		// The job queue starts its housekeeping when it pleases.
		if count, _ := strconv.Atoi(alike[1]); !strings.Contains(alike[0], "persistConn") && !strings.Contains(alike[0], "river/internal/maintenance") {
			f.goroutines += count
		}
	}
	if f.heap == 0 || f.goroutines == 0 {
		s.t.Fatalf("Caddy's profiles read as %+v", f)
	}
	return f
}

func (s *site) awaitFootprint(before footprint) {
	s.t.Helper()
	var after footprint
	defer func() { s.t.Logf("Caddy held %+v, and then %+v", before, after) }()
	eventually(s.t, "the heap and the goroutines to be as they were", func() bool {
		time.Sleep(100 * time.Millisecond) // each look is a collection
		after = s.footprint()
		return after.heap < before.heap+heapSlack && after.goroutines < before.goroutines+goroutineSlack
	})
}

// approvedPlatform makes a platform that the merchant knows.
func (s *site) approvedPlatform() *platform {
	p := s.newPlatform()
	s.reconfigure("approved_platforms " + p.profileURL)
	return p
}

// buy goes from a new checkout to its order's webhook.
func (p *platform) buy() {
	p.t.Helper()
	told := len(p.received())
	charged := p.complete(p.ready()).expect("status", "complete_in_progress")
	p.site.pay(charged)
	p.awaitWebhook(told+1).expect("checkout_id", charged.text("id"))
}

// keepsBuyingDuring checks that the platform is served all through some trouble, that
// each of its purchases is paid once, and that the trouble leaves nothing in Caddy.
func (p *platform) keepsBuyingDuring(trouble func()) {
	p.t.Helper()
	s := p.site
	p.buy()
	before := s.footprint()
	var (
		buyer sync.WaitGroup
		over  atomic.Bool
	)
	buyer.Go(func() {
		for p.buy(); !over.Load(); p.buy() {
			time.Sleep(200 * time.Millisecond)
		}
	})
	func() {
		defer buyer.Wait()
		defer over.Store(true)
		trouble()
	}()
	if paid := strings.Count(s.orders(), "paid 1999"); paid != len(p.received()) {
		p.t.Errorf("%d purchases were announced, and the shop has %s", len(p.received()), s.orders())
	}
	s.awaitFootprint(before)
}

// together runs so many at once, and waits for them.
func together(count int, do func(i int)) {
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = packer.Write(content) // a buffer takes all
	_ = packer.Close()
	return packed.Bytes()
}

// gzipBomb has under 1 MiB, and unpacks to more spaces than memoryCap.
var gzipBomb = sync.OnceValue(func() []byte {
	return bytes.Repeat(gzipped(bytes.Repeat([]byte(" "), memoryCap/64)), 65)
})

// A nuisance answers Caddy's calls badly, and counts those that Caddy has not hung up on.
type nuisance struct {
	open atomic.Int32
	// elsewhere is where its redirects lead.
	elsewhere string
}

var nuisances = []string{"silent", "dripping", "endless", "endless-header", "bomb", "redirect"}

func (n *nuisance) answer(way string, w http.ResponseWriter, r *http.Request) {
	n.open.Add(1)
	defer n.open.Add(-1)
	_, _ = io.Copy(io.Discard, r.Body) // until then, net/http does not notice a hang-up
	w.Header().Set("Content-Type", "application/json")
	switch way {
	case "silent":
		<-r.Context().Done()
	case "dripping":
		for controller := http.NewResponseController(w); r.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			_, _ = io.WriteString(w, " ")
			_ = controller.Flush()
		}
	case "endless":
		pour(w, " ")
	case "endless-header":
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer connection.Close()
			_, _ = io.WriteString(connection, "HTTP/1.1 200 OK\r\n")
			pour(connection, "A: b\r\n")
		}
	case "bomb":
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(gzipBomb())
	case "redirect":
		http.Redirect(w, r, n.elsewhere, http.StatusTemporaryRedirect)
	}
}

// pour writes a text until the reader hangs up.
func pour(w io.Writer, text string) {
	chunk := bytes.Repeat([]byte(text), 8<<10)
	for err := error(nil); err == nil; {
		_, err = w.Write(chunk)
	}
}
