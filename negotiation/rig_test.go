package negotiation

import (
	"encoding/json/v2"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

type object = map[string]any

// document is a platform's profile with nothing in its registries.
func document(version string) object {
	return object{"ucp": object{"version": version, "services": object{}, "capabilities": object{}, "payment_handlers": object{}}}
}

// declare adds a version of an entity, with its schema in BCP's own domain, and
// returns the new entry.
func declare(profile object, registry, name, version string) object {
	declared := object{"id": "theirs", "version": version, "spec": "https://docs.example/", "schema": "https://bcp.dev.br/s.json"}
	entities := profile["ucp"].(object)[registry].(object)
	earlier, _ := entities[name].([]object)
	entities[name] = append(earlier, declared)
	return declared
}

func encode(profile any) []byte {
	body, err := json.Marshal(profile)
	if err != nil {
		panic(err)
	}
	return body
}

func parsed(t *testing.T, profile object) *Profile {
	t.Helper()
	result, err := ParseProfile(encode(profile))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantCode(t *testing.T, err error, code protocol.Code) protocol.Error {
	t.Helper()
	failure, _ := errors.AsType[*protocol.Error](err)
	if failure == nil || failure.Code != code {
		t.Fatalf("got %v, want %s", err, code)
	}
	return *failure
}

// Tests tell one copy of a profile from the next by its version.
const (
	first  = "2026-01-01"
	second = "2026-02-02"
)

// rig is a cache on a clock of its own, a development shop's view of it, and a
// loopback server that hosts a profile at every path.
type rig struct {
	t         *testing.T
	server    *httptest.Server
	cache     *Cache
	platforms *Platforms
	elapsed   atomic.Int64
	fetches   atomic.Int64
	handler   atomic.Pointer[http.HandlerFunc]
}

func newRig(t *testing.T, settings config.Discovery) *rig {
	t.Helper()
	r := &rig{t: t}
	r.publish(document(first))
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.fetches.Add(1)
		(*r.handler.Load())(w, request)
	}))
	t.Cleanup(r.server.Close)
	settings, err := settings.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	start := time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)
	if r.cache, err = NewCache(settings, func() time.Time { return start.Add(time.Duration(r.elapsed.Load())) }); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.cache.Close)
	r.platforms = r.view(config.Shop{Development: true, ApprovedPlatforms: []string{r.server.URL + "/approved"}})
	return r
}

func (r *rig) view(shop config.Shop) *Platforms {
	r.t.Helper()
	if shop.Timeouts.Profile == 0 {
		shop.Timeouts.Profile = config.Duration(config.MaxTimeout)
	}
	platforms, err := r.cache.For(shop)
	if err != nil {
		r.t.Fatal(err)
	}
	return platforms
}

func (r *rig) pass(d time.Duration) { r.elapsed.Add(int64(d)) }

func (r *rig) serve(handler http.HandlerFunc) { r.handler.Store(&handler) }

func (r *rig) publish(profile object, cacheControl ...string) {
	body := encode(profile)
	r.serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Cache-Control"] = cacheControl
		_, _ = w.Write(body)
	})
}

func (r *rig) failWith(status int) {
	r.serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

// hold keeps the server from answering until release is called.
func (r *rig) hold() (release func()) {
	gate, next := make(chan struct{}), *r.handler.Load()
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		<-gate
		next(w, request)
	})
	release = sync.OnceFunc(func() { close(gate) })
	r.t.Cleanup(release)
	return release
}

func (r *rig) address(path string) *url.URL {
	r.t.Helper()
	address, err := r.platforms.ParseURL(r.server.URL + path)
	if err != nil {
		r.t.Fatal(err)
	}
	return address
}

// resolve also waits for any fetch that it has left in the background.
func (r *rig) resolve(path string) (Platform, error) {
	platform, err := r.platforms.Resolve(r.t.Context(), r.address(path))
	r.settle(platform)
	return platform, err
}

func (r *rig) settle(platform Platform) {
	<-r.cache.flights.DoChan(r.platforms.key(platform), func() (any, error) { return nil, nil })
}

func (r *rig) wantVersion(path, version string) Platform {
	r.t.Helper()
	platform, err := r.resolve(path)
	if err != nil {
		r.t.Fatalf("%s: %v", path, err)
	}
	if platform.Profile.version != version {
		r.t.Fatalf("%s has the profile of %s, want that of %s", path, platform.Profile.version, version)
	}
	return platform
}

func (r *rig) wantFailure(path string, code protocol.Code) protocol.Error {
	r.t.Helper()
	_, err := r.resolve(path)
	return wantCode(r.t, err, code)
}

func (r *rig) wantFetches(want int) {
	r.t.Helper()
	if got := int(r.fetches.Load()); got != want {
		r.t.Fatalf("%d fetches so far, want %d", got, want)
	}
}
