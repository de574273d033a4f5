package mapping_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
)

const sharedMapping = `
settings: {key: {secret: true}, zone: {default: UTC}}
time_zone: $(settings.zone)
auth:
  login:
    steps: [{name: in, post: /login, form: {key: $(settings.key)}}]
    token: $(steps.in.body.token)
  headers: {X-Token: $(token)}
place:
  steps:
    - name: create
      post: /orders
      query: {at: '$(format_time(started_at, "%H"))', key: $(settings.key), ads: $(consent.marketing)}
  result: $(steps.create.body)
`

func TestShopsOfOneMappingShareNothingOfTheirOwn(t *testing.T) {
	t.Parallel()
	h := hostWith(complete(sharedMapping))
	var tenants sync.WaitGroup
	for zone, hour := range map[string]string{"UTC": "08", "America/Sao_Paulo": "05", "America/Manaus": "04", "America/Rio_Branco": "03"} {
		key := "key-" + hour
		fake := serve(t, routes{
			"/login": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"token": "token-%s"}`, hour) },
			"/orders": func(w http.ResponseWriter, r *http.Request) {
				if query := r.URL.Query(); query.Get("at") != hour || query.Get("key") != key || r.Header.Get("X-Token") != "token-"+hour {
					t.Errorf("the shop in %s gets %s with %v", zone, r.URL, r.Header)
				}
				fmt.Fprint(w, anOrder)
			},
		})
		tenants.Go(func() {
			for range 3 {
				if _, err := mapping.New(mapping.Config{File: "shop.yaml", URL: fake.URL}, h); err == nil || !strings.Contains(err.Error(), "lacks the setting key") {
					t.Errorf("a shop with no key gets %v", err)
				}
				shop, err := mapping.New(mapping.Config{File: "shop.yaml", URL: fake.URL, Settings: map[string]string{"key": key, "zone": zone}}, h)
				if err == nil {
					_, err = shop.Place(t.Context(), somePurchase())
				}
				if err != nil || !shop.Traits().RecordsConsent {
					t.Errorf("the shop in %s gets %v, or does not record consent", zone, err)
				}
			}
		})
	}
	tenants.Wait()
}

func TestAnExpressionIsSharedOnlyWhereItMeansTheSame(t *testing.T) {
	t.Parallel()
	for sections, cause := range map[string]string{
		"headers: {A: $(settings.key)}\nhand_over: {result: {url: $(settings.key)}}":                             "a secret can be used only in requests",
		"cancel: {steps: [{name: c, post: /c/$(steps.create.body)}]}":                                            "no step create has run",
		"cancel: {steps: [{name: c, post: /c/$(order_id)}]}\nadd_note: {steps: [{name: c, post: /$(order.id)}]}": "unknown name order",
	} {
		for range 2 {
			if _, err := load("http://127.0.0.1", hostWith(complete(sections))); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s gives %v; want %q", sections, err, cause)
			}
		}
	}
}

// presetLoader loads a copy of a preset: the same text each time, or one that is new.
func presetLoader(t testing.TB, preset string, same bool) func() *mapping.Shop {
	content, err := mapping.PresetSource(preset)
	if err != nil {
		t.Fatal(err)
	}
	cfg, h, loads := mapping.Config{File: "shop.yaml", URL: "http://127.0.0.1", Settings: map[string]string{}}, hostWith(string(content)), 0
	declared, err := mapping.DeclaredSettings(cfg, h)
	if err != nil {
		t.Fatal(err)
	}
	for _, setting := range declared {
		if setting.Required {
			cfg.Settings[setting.Name] = "x"
		}
	}
	return func() *mapping.Shop {
		if loads++; !same {
			h = hostWith(fmt.Sprintf("%s\n# %p %d\n", content, &loads, loads))
		}
		shop, err := mapping.New(cfg, h)
		if err != nil {
			t.Fatal(err)
		}
		return shop
	}
}

// Allocations stand for the work, whatever the machine.
func TestAMappingIsCompiledOnce(t *testing.T) {
	for _, preset := range mapping.Presets() {
		anew, again := presetLoader(t, preset, false), presetLoader(t, preset, true)
		if first, later := testing.AllocsPerRun(1, func() { anew() }), testing.AllocsPerRun(1, func() { again() }); later > first/3 {
			t.Errorf("%s takes %.0f allocations to load, and %.0f to load again", preset, first, later)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, preset := range mapping.Presets() {
		for _, when := range []string{"first", "again"} {
			b.Run(preset+"/"+when, func(b *testing.B) {
				load := presetLoader(b, preset, when == "again")
				load()
				b.ReportAllocs()
				for b.Loop() {
					load()
				}
				shops, before := make([]*mapping.Shop, 64), liveBytes()
				for i := range shops {
					shops[i] = load()
				}
				b.ReportMetric((liveBytes()-before)/float64(len(shops)), "B/shop")
				runtime.KeepAlive(shops)
			})
		}
	}
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
