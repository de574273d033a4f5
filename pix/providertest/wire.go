package providertest

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// A plan picks the fault of a call's nth request, or nil.
type plan func(n int) hosttest.Fault

func always(strike hosttest.Fault) plan { return func(int) hosttest.Fault { return strike } }

func onlyAt(target int, strike hosttest.Fault) plan {
	return func(n int) hosttest.Fault {
		if n == target {
			return strike
		}
		return nil
	}
}

// wire sees every request of the provider.
type wire struct {
	mu     sync.Mutex
	plan   plan
	sent   int
	struck bool
	// credentials are those seen in Authorization headers.
	credentials map[string]bool
}

func (w *wire) before(network http.RoundTripper) http.RoundTripper {
	return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
		if strike := w.enter(request); strike != nil {
			return strike(request, network)
		}
		return network.RoundTrip(request)
	})
}

func (w *wire) enter(request *http.Request) (strike hosttest.Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, credential, _ := strings.Cut(request.Header.Get("Authorization"), " "); len(credential) >= 12 {
		if w.credentials == nil {
			w.credentials = map[string]bool{}
		}
		w.credentials[credential] = true
	}
	w.sent++
	if w.plan != nil {
		strike = w.plan(w.sent)
	}
	w.struck = w.struck || strike != nil
	return strike
}

// follow sets a plan, and reports whether the last one struck any request.
func (w *wire) follow(next plan) (struck bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	struck = w.struck
	w.plan, w.sent, w.struck = next, 0, false
	return struck
}

// under makes a call while the network follows the plan, and reports whether any
// request met a fault.
func (t *trial) under(faults plan, run method) (struck bool, err error) {
	t.Helper()
	t.wire.follow(faults)
	err = t.call(run)
	return t.wire.follow(nil), err
}

// cancelKey holds, in a call's context, the function that ends it.
type cancelKey struct{}

// giveUp ends the context of the call that made the request.
func giveUp(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
	hosttest.Connect(request)
	if cancel, ok := request.Context().Value(cancelKey{}).(context.CancelFunc); ok {
		cancel()
	}
	return nil, errors.Join(request.Context().Err(), errors.New("no reply in time"))
}
