// Package agent is a small BCP platform: it has a profile, signs its requests,
// and verifies the shop's responses and webhooks.
package agent

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Agent is a running platform that knows one shop.
type Agent struct {
	// ProfileURL is its identity.
	ProfileURL string
	// Webhooks yields the orders that the shop posts, once they are verified. It
	// is nil for an agent whose profile is published elsewhere.
	Webhooks chan Order

	key       *signing.Key
	shop      Shop
	origin    string
	mux       *http.ServeMux
	server    *http.Server
	rejection atomic.Pointer[error]
}

// Options say who an agent is.
type Options struct {
	// Key signs its requests. Default: a new one.
	Key *signing.Key
	// ProfileURL is where its profile is. The agent itself serves one for which
	// [Serves] holds. Default: a free port on loopback.
	ProfileURL *url.URL
	// Handlers are the payment handlers that it declares besides Pix, by name.
	Handlers Object
}

// Serves reports whether an agent serves the profile at this address itself.
func Serves(profileURL *url.URL) bool {
	return profileURL.Scheme == "http" && config.IsLoopback(profileURL.Hostname())
}

// Start starts an agent that buys from the given shop.
func Start(shop Shop, options Options) (_ *Agent, err error) {
	a := &Agent{key: options.Key, shop: shop, mux: http.NewServeMux()}
	if a.key == nil {
		if a.key, _, err = newKey(); err != nil {
			return nil, err
		}
	}
	address := *cmp.Or(options.ProfileURL, &url.URL{Scheme: "http", Host: "127.0.0.1:0", Path: "/profile.json"})
	if !Serves(&address) {
		a.ProfileURL = address.String()
		return a, nil
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "80")))
	if err != nil {
		return nil, fmt.Errorf("serving the agent's profile: %w", err)
	}
	if options.ProfileURL == nil {
		address.Host = listener.Addr().String()
	}
	a.ProfileURL, a.origin, a.Webhooks = address.String(), "http://"+address.Host, make(chan Order, 16)
	profile := Profile(protocol.CurrentVersion, a.origin+"/orders", a.key.PublicJWK)
	maps.Copy(profile["ucp"].(Object)["payment_handlers"].(Object), options.Handlers)
	// The path is the user's text, and so is not given to the mux as a pattern.
	a.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != address.Path {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "public, max-age=60")
		_ = json.MarshalWrite(w, profile)
	})
	a.mux.HandleFunc("POST /orders", a.receive)
	a.server = &http.Server{Handler: a.mux, ReadHeaderTimeout: 10 * time.Second}
	go a.server.Serve(listener) //nolint:errcheck // it returns when Close is called
	return a, nil
}

// Publish serves a page on the origin of the profile, and returns its address.
func (a *Agent) Publish(path string, page http.Handler) string {
	a.mux.Handle(path, page)
	return a.origin + path
}

// Close takes the profile down, if the agent serves it.
func (a *Agent) Close() error {
	if a.server == nil {
		return nil
	}
	// A webhook that was read but not answered would be sent again for days.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = a.server.Shutdown(ctx)
	return a.server.Close()
}

// Rejection is why the agent last turned a webhook away, or nil.
func (a *Agent) Rejection() error {
	if err := a.rejection.Load(); err != nil {
		return *err
	}
	return nil
}

func (a *Agent) receive(w http.ResponseWriter, r *http.Request) {
	var order Order
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err == nil {
		err = a.shop.VerifyWebhook(r, body)
	}
	if err == nil {
		err = json.Unmarshal(body, &order)
	}
	if err != nil {
		a.rejection.Store(&err)
		http.Error(w, err.Error(), http.StatusUnauthorized)
		return
	}
	select {
	case a.Webhooks <- order:
	default:
		http.Error(w, "too many unread webhooks", http.StatusServiceUnavailable)
	}
}
