package hosttest

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/caddybcp/caddy-bcp/host"
)

// A Plan picks the fault of the nth request since it was set, or nil.
type Plan func(n int) Fault

// Always strikes every request.
func Always(strike Fault) Plan { return func(int) Fault { return strike } }

// OnlyAt strikes one request, counting from 1.
func OnlyAt(target int, strike Fault) Plan {
	return func(n int) Fault {
		if n == target {
			return strike
		}
		return nil
	}
}

// Wire sees every request and log line of an adapter. The zero value lets all through.
type Wire struct {
	Log LogBook

	mu                 sync.Mutex
	plan               Plan
	sent               int
	struck, overlapped bool
	credentials        map[string]bool
}

// Lend returns a host that logs to the wire, and whose requests pass it first.
func (w *Wire) Lend(base host.Host) host.Host {
	lent := base
	lent.Logger = slog.New(slog.NewTextHandler(&w.Log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	lent.Intercept = func(network http.RoundTripper) http.RoundTripper {
		if base.Intercept != nil {
			network = base.Intercept(network)
		}
		return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
			caller := callOf(request)
			defer caller.inFlight.Add(-1)
			if strike := w.enter(request, caller.inFlight.Add(1)); strike != nil {
				return strike(request, network)
			}
			return network.RoundTrip(request)
		})
	}
	return lent
}

func (w *Wire) enter(request *http.Request, inFlight int32) (strike Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.overlapped = w.overlapped || inFlight > 1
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

// Follow sets a plan, or none, and reports whether the last one struck any request.
func (w *Wire) Follow(next Plan) (struck bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	struck = w.struck
	w.plan, w.sent, w.struck = next, 0, false
	return struck
}

// Sent counts the requests since the last Follow.
func (w *Wire) Sent() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sent
}

// Credentials are those seen in Authorization headers.
func (w *Wire) Credentials() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.credentials))
}

// Overlapped reports whether any [NewCall] has had two requests under way at once.
func (w *Wire) Overlapped() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.overlapped
}

// call is one use of an adapter's method.
type call struct {
	end      context.CancelFunc
	inFlight atomic.Int32
}

type callKey struct{}

// NewCall makes the context of one use of an adapter's method, which [GiveUp] can end.
func NewCall(timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, end := context.WithTimeout(context.Background(), timeout)
	return context.WithValue(ctx, callKey{}, &call{end: end}), end
}

func callOf(request *http.Request) *call {
	if caller, ok := request.Context().Value(callKey{}).(*call); ok {
		return caller
	}
	return &call{end: func() {}}
}

// GiveUp ends the context of the call that made the request.
func GiveUp(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
	connect(request)
	callOf(request).end()
	return nil, errors.Join(request.Context().Err(), errors.New("no reply in time"))
}

// GiveUpAndWatch is GiveUp, and sets ignored if the request outlives its call by the patience.
func GiveUpAndWatch(patience time.Duration, ignored *atomic.Bool) Fault {
	return func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		response, err := GiveUp(request, network)
		select {
		case <-request.Context().Done():
		case <-time.After(patience):
			ignored.Store(true)
		}
		return response, err
	}
}
