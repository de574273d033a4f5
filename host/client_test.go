package host_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/host"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func get(ctx context.Context, t *testing.T, address string) *http.Request {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"?token=s3cret", nil)
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func wantFailure(t *testing.T, err error, notSent bool) {
	t.Helper()
	if err == nil || errors.Is(err, host.ErrNotSent) != notSent || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("got %v; want a failure without the query, for which ErrNotSent is %t", err, notSent)
	}
}

func TestARequestThatNeverLeftIsMarked(t *testing.T) {
	h, refused := host.System(), errors.New("refused by the host")
	h.Dial = func(context.Context, string, string) (net.Conn, error) { return nil, refused }
	client, address := h.NewClient(nil), serve(t, http.NotFound)
	for _, do := range []func(*http.Request) (host.Reply, error){client.Do, client.DoOnce} {
		_, err := do(get(t.Context(), t, address))
		wantFailure(t, err, true)
		if !errors.Is(err, refused) {
			t.Errorf("%v is not the error of the host's Dial", err)
		}
	}
}

func TestTheTLSConfigurationDecidesWhoIsTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := host.System().NewClient(nil).DoOnce(get(t.Context(), t, server.URL))
	wantFailure(t, err, true)

	trusting := host.System().NewClient(server.Client().Transport.(*http.Transport).TLSClientConfig)
	if reply, err := trusting.DoOnce(get(t.Context(), t, server.URL)); reply.Status != http.StatusNotFound {
		t.Errorf("got %d, %v", reply.Status, err)
	}
}

func TestARequestThatMayHaveArrivedIsNotMarked(t *testing.T) {
	for name, fail := range map[string]func(w http.ResponseWriter, r *http.Request, giveUp func()){
		"no answer":   func(http.ResponseWriter, *http.Request, func()) { panic(http.ErrAbortHandler) },
		"half a body": func(w http.ResponseWriter, _ *http.Request, _ func()) { w.Header().Set("Content-Length", "10") },
		"a huge answer": func(w http.ResponseWriter, _ *http.Request, _ func()) {
			_, _ = w.Write(make([]byte, host.MaxReplySize+1))
		},
		"a switch of protocols": func(w http.ResponseWriter, _ *http.Request, _ func()) {
			w.Header().Set("Connection", "Upgrade")
			w.Header().Set("Upgrade", "websocket")
			w.WriteHeader(http.StatusSwitchingProtocols)
		},
		"the caller gives up": func(_ http.ResponseWriter, r *http.Request, giveUp func()) {
			giveUp()
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			address := serve(t, func(w http.ResponseWriter, r *http.Request) { fail(w, r, cancel) })
			_, err := host.System().NewClient(nil).DoOnce(get(ctx, t, address))
			wantFailure(t, err, false)
		})
	}
}

func TestDoOnceIsNotResentWhenTheConnectionBreaks(t *testing.T) {
	var arrivals atomic.Int64
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/place" {
			arrivals.Add(1)
			panic(http.ErrAbortHandler)
		}
	})
	client := host.System().NewClient(nil)
	// Either call could leave a connection to be used again.
	for _, do := range []func(*http.Request) (host.Reply, error){client.Do, client.DoOnce} {
		if _, err := do(get(t.Context(), t, address)); err != nil {
			t.Fatal(err)
		}
	}
	_, err := client.DoOnce(get(t.Context(), t, address+"/place"))
	wantFailure(t, err, false)
	if got := arrivals.Load(); got != 1 {
		t.Errorf("the request arrived %d times", got)
	}
}

func TestNoRedirectIsFollowedAndNoCookieKept(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" || r.Header.Get("Cookie") != "" {
			t.Errorf("a request for %s came with the cookies %q", r.URL.Path, r.Header.Get("Cookie"))
		}
		w.Header().Set("Set-Cookie", "cart=1")
		http.Redirect(w, r, "/login", http.StatusFound)
	})
	client := host.System().NewClient(nil)
	for range 2 {
		if reply, err := client.Do(get(t.Context(), t, address)); reply.Status != http.StatusFound || reply.Header.Get("Location") != "/login" {
			t.Errorf("Do: got %+v, %v", reply, err)
		}
		response, err := client.HTTP().Do(get(t.Context(), t, address))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusFound {
			t.Errorf("HTTP: got %d", response.StatusCode)
		}
	}
}

// The body of such a reply is the bare connection, on which a library would wait for ever.
func TestTheStandardClientRefusesASwitchOfProtocols(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "Upgrade")
		w.Header().Set("Upgrade", "websocket")
		w.WriteHeader(http.StatusSwitchingProtocols)
	})
	response, err := host.System().NewClient(nil).HTTP().Do(get(t.Context(), t, address))
	if err == nil {
		response.Body.Close()
		t.Fatalf("got HTTP %d", response.StatusCode)
	}
	if !strings.Contains(err.Error(), "HTTP 101") {
		t.Error(err)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 8, 1, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"":                              0,
		"soon":                          0,
		"-5":                            0,
		"120":                           2 * time.Minute,
		"99999999999999999999":          (1<<31 - 1) * time.Second,
		"Sat, 01 Aug 2026 12:01:30 GMT": 90 * time.Second,
		"Sat, 01 Aug 2026 11:00:00 GMT": 0,
	} {
		if got := host.RetryAfter(http.Header{"Retry-After": {value}}, now); got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}

func TestParseBaseURL(t *testing.T) {
	for text, cause := range map[string]string{
		"":                             "http:// or https://",
		"loja.test:8080":               "http:// or https://",
		"ftp://loja.test":              "http:// or https://",
		"https://":                     "name a host",
		"https://ana:s3cret@loja.test": "user name",
		"https://ana:s3cret@loja:port": "name a host",
	} {
		if _, err := host.ParseBaseURL(text); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
	// The operator's own shop may well be private.
	if got, err := host.ParseBaseURL("http://10.0.0.5:8080/api"); err != nil || got.Path != "/api" {
		t.Errorf("got %v, %v", got, err)
	}
}
