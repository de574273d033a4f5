package adaptertest

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

func checkTraits(t *trial) {
	for _, field := range t.shop.Requires {
		if !slices.Contains(commerce.Requirable(), field) {
			t.Complain("Traits.Requires has %q, which is not one of %q", field, commerce.Requirable())
		}
	}
	if t.shop.SettlingTime < 0 {
		t.Complain("Traits.SettlingTime is negative")
	}
}

// checkOrigin also proves that the other checks' faults reach the adapter.
func checkOrigin(t *trial) {
	const name = "X-Contract-Origin"
	h := *t.Host
	h.Origin.Header = http.Header{name: {"1"}}
	t.Host = &h
	t.restart()
	var carried atomic.Bool
	// A token service is sent no such header, so requests get through until one has it.
	struck, _ := t.under(hosttest.Always(func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		if request.Header.Get(name) == "" {
			return network.RoundTrip(request)
		}
		carried.Store(true)
		return hosttest.Unreachable(request, network)
	}), func(ctx context.Context) error {
		return errorOf(t.shop.Quote(ctx, basketOf(t.Item, 1), &adapters.MemoryState{}))
	})
	if !struck || !carried.Load() {
		t.Complain("no request of a quote follows the operator's origin: call the shop through Host.NewShopClient")
	}
}
