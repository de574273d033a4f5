package woocommerce

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// The two APIs, as the starts of WordPress routes.
const (
	storeAPI = "/wc/store/v1/"
	restAPI  = "/wc/v3/"
)

// byteOrderMark starts the replies of a shop that has a PHP file saved with one.
const byteOrderMark = "\ufeff"

// api makes calls to WordPress.
type api struct {
	client      *host.Client
	host        host.Host
	base        *url.URL
	key, secret string

	found memo[site]
	// proof is the place in proofs of the one that last worked.
	proof atomic.Int32
	// nonce is the Store API's, which is the same for every guest.
	nonce atomic.Value
}

type call struct {
	method, route string
	query         url.Values
	header        http.Header
	body          any
	// effect marks a call that changes something that matters.
	effect bool
}

func (c call) keyed() bool { return strings.HasPrefix(c.route, restAPI) }

// get reads the named members of a resource, or of each in a list.
func get(route, fields string, query ...string) call {
	c := call{method: http.MethodGet, route: route, query: url.Values{"_fields": {fields}}}
	for i := 0; i < len(query); i += 2 {
		if query[i+1] != "" {
			c.query.Set(query[i], query[i+1])
		}
	}
	return c
}

func change(method, route string, body any) call {
	return call{method: method, route: route, body: body, effect: true}
}

// do makes a call and reads its answer into a pointer.
func (a *api) do(ctx context.Context, c call, into any) error {
	_, err := a.exchange(ctx, c, into)
	return err
}

func (a *api) exchange(ctx context.Context, c call, into any) (http.Header, error) {
	site, err := a.site(ctx)
	if err != nil {
		return nil, err
	}
	return a.exchangeAt(ctx, site, c, into)
}

// exchangeUnasked spares a call with no key and no effect the question of where the API
// is. That is asked only if the call fails where the API last was, or usually is.
func (a *api) exchangeUnasked(ctx context.Context, c call, into any) (http.Header, error) {
	guess := a.found.last()
	header, err := a.exchangeAt(ctx, guess, c, into)
	if err == nil || commerce.FailureOf(err).Kind != commerce.Misconfigured {
		return header, err
	}
	site, siteErr := a.site(ctx)
	if siteErr != nil || site.plain == guess.plain {
		return header, cmp.Or(siteErr, err)
	}
	return a.exchangeAt(ctx, site, c, into)
}

func (a *api) exchangeAt(ctx context.Context, site site, c call, into any) (_ http.Header, err error) {
	var reply host.Reply
	if c.keyed() {
		reply, err = a.sendWithKey(ctx, site, c)
	} else {
		reply, err = a.send(ctx, site, c, nil)
	}
	if err == nil {
		err = a.read(c, reply, into)
	}
	if err != nil && commerce.FailureOf(err).Kind == commerce.Misconfigured && codeOf(err) != codeNoSuchOrder {
		a.found.forget() // the merchant may have moved the shop, or changed its permalinks
	}
	return reply.Header, err
}

func (a *api) send(ctx context.Context, site site, c call, prove proof) (host.Reply, error) {
	var body []byte
	if c.body != nil {
		var err error
		if body, err = json.Marshal(c.body, json.Deterministic(true)); err != nil {
			return host.Reply{}, c.fail(commerce.NothingHappened, err)
		}
	}
	request, err := http.NewRequestWithContext(ctx, c.method, site.address(a.base, c).String(), bytes.NewReader(body))
	if err != nil {
		return host.Reply{}, c.fail(commerce.Misconfigured, err)
	}
	maps.Copy(request.Header, c.header)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Cache-Control", "no-cache")
	request.Header.Set("User-Agent", "caddy-bcp")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if a.forwardsHTTPS() {
		request.Header.Set("X-Forwarded-Proto", "https")
	}
	if prove != nil {
		prove(request)
	}
	site.mark(request)
	transmit := a.client.Do
	if c.effect {
		transmit = a.client.DoOnce
	}
	reply, err := transmit(request)
	if err != nil {
		return reply, c.unanswered(err)
	}
	reply.Body = bytes.TrimPrefix(reply.Body, []byte(byteOrderMark))
	return reply, nil
}

// forwardsHTTPS is true where Caddy ends TLS for the shop. Its proxy says so in
// a header, without which such a shop may redirect every request.
func (a *api) forwardsHTTPS() bool {
	return a.base.Scheme == "http" && strings.HasPrefix(a.host.PublicURL, "https:")
}
