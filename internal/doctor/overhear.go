package doctor

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/host"
)

// Overheard lets a check hear the replies to the calls that it has an adapter make. So
// it tries the very adapter that sells, with the token and the certificate that this holds.
func Overheard(lent host.Host) host.Host {
	earlier := lent.Intercept
	lent.Intercept = func(network http.RoundTripper) http.RoundTripper {
		if earlier != nil {
			network = earlier(network)
		}
		return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
			e, listening := request.Context().Value(earKey{}).(*ear)
			if !listening {
				return network.RoundTrip(request)
			}
			sentAt := time.Now()
			response, err := network.RoundTrip(request)
			e.hear(request, response, sentAt)
			return response, err
		})
	}
	return lent
}

type earKey struct{}

type ear struct {
	server string
	clocks *clocks

	mu   sync.Mutex
	last outcome
}

// outcome is how an adapter's operation ended, and the last request of it.
type outcome struct {
	err              error
	called, timedOut bool
	// status is zero if no reply came.
	status int
	page   bool
	// aboutUnused is true if its URL has unusedID, as that of a login has not.
	aboutUnused bool
}

func (e *ear) hear(request *http.Request, response *http.Response, sentAt time.Time) {
	heard := outcome{called: true, aboutUnused: strings.Contains(request.URL.RequestURI(), unusedID)}
	if response != nil {
		heard.status, heard.page = response.StatusCode, strings.HasPrefix(response.Header.Get("Content-Type"), "text/html")
		e.clocks.readHeader(e.server, response.Header, sentAt)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.last = heard
}

// call runs one operation within the time that the gateway would give it.
func (e *Exam) call(ctx context.Context, server string, limit time.Duration, operation func(context.Context) error) outcome {
	listener := &ear{server: server, clocks: &e.clocks}
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, earKey{}, listener), limit)
	defer cancel()
	err := operation(ctx)
	listener.mu.Lock()
	defer listener.mu.Unlock()
	result := listener.last
	result.err, result.timedOut = err, err != nil && ctx.Err() != nil
	return result
}
