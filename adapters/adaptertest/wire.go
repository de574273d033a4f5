package adaptertest

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
)

// call is one use of an adapter's method.
type call struct {
	giveUp   context.CancelFunc
	inFlight int
}

// giveUp ends the context of the call that made the request.
func giveUp(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
	hosttest.Connect(request)
	if caller, ok := request.Context().Value(callKey{}).(*call); ok {
		caller.giveUp()
	}
	return nil, errors.Join(request.Context().Err(), errors.New("no reply in time"))
}

// wire sees every request of the adapter.
type wire struct {
	mu sync.Mutex
	// plan, if set, picks the fault of the nth request since it was set, or nil.
	plan         func(n int) hosttest.Fault
	sent, struck int
	overlapped   bool
	// credentials are those seen in Authorization headers.
	credentials map[string]bool
}

func (w *wire) before(network http.RoundTripper) http.RoundTripper {
	return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
		caller, _ := request.Context().Value(callKey{}).(*call)
		if caller == nil {
			caller = &call{}
		}
		strike := w.enter(request, caller)
		defer w.leave(caller)
		if strike != nil {
			return strike(request, network)
		}
		return network.RoundTrip(request)
	})
}

func (w *wire) enter(request *http.Request, caller *call) (strike hosttest.Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	caller.inFlight++
	w.overlapped = w.overlapped || caller.inFlight > 1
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
	if strike != nil {
		w.struck++
	}
	return strike
}

func (w *wire) leave(caller *call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	caller.inFlight--
}

// follow sets a plan, and returns how many requests the last one struck.
func (w *wire) follow(plan func(n int) hosttest.Fault) (struck int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	struck = w.struck
	w.plan, w.sent, w.struck = plan, 0, 0
	return struck
}

// under makes a call while the network follows the plan, and reports whether any
// request met a fault.
func (t *trial) under(plan func(n int) hosttest.Fault, method func(context.Context) error) (struck bool, err error) {
	t.Helper()
	t.wire.follow(plan)
	err = t.call(method)
	return t.wire.follow(nil) > 0, err
}

func always(strike hosttest.Fault) func(int) hosttest.Fault {
	return func(int) hosttest.Fault { return strike }
}

func onlyAt(target int, strike hosttest.Fault) func(int) hosttest.Fault {
	return func(n int) hosttest.Fault {
		if n == target {
			return strike
		}
		return nil
	}
}
