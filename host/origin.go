package host

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
)

// Origin is how the operator wants a shop reached, where its URL does not say
// it all. The zero value changes nothing.
type Origin struct {
	// Address is the host:port to connect to instead of the URL's.
	Address string
	// Host is the Host header, and the name in the TLS certificate, instead of
	// the URL's.
	Host string
	// Header is set on every request, over what the adapter has set.
	Header http.Header
}

// NewShopClient makes the Client of the shop at base. Requests for base's scheme
// and host follow the [Host.Origin]; those for any other, such as a token
// service, do not, and so never carry its headers.
func (h Host) NewShopClient(base *url.URL) *Client {
	atOrigin, origin := h, h.Origin
	if origin.Address != "" {
		atOrigin.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return h.Dial(ctx, network, origin.Address)
		}
	}
	shopPooled, shopSingle := atOrigin.transports(&tls.Config{ServerName: (&url.URL{Host: origin.Host}).Hostname()})
	pooled, single := h.transports(nil)
	route := func(toShop, elsewhere http.RoundTripper) http.RoundTripper {
		return RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
			if request.URL.Scheme != base.Scheme || request.URL.Host != base.Host {
				return elsewhere.RoundTrip(request)
			}
			request = request.Clone(request.Context())
			request.Host = cmp.Or(origin.Host, request.Host)
			passTraceOn(request)
			for name, values := range origin.Header {
				request.Header[name] = values
			}
			return toShop.RoundTrip(request)
		})
	}
	return &Client{pooled: route(shopPooled, pooled), single: route(shopSingle, single)}
}

// RoundTripperFunc makes a function an [http.RoundTripper].
type RoundTripperFunc func(*http.Request) (*http.Response, error)

// RoundTrip calls f.
func (f RoundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
