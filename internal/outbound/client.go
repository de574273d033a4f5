// Package outbound calls addresses that strangers name: platform profiles and
// webhooks. It keeps those calls away from the operator's own network.
package outbound

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// ErrForbidden marks an address that is not called.
var ErrForbidden = errors.New("the address is not allowed")

// Client makes HTTPS requests to public addresses. It follows no redirect and
// uses no proxy. The deadline is that of the request's context.
type Client struct {
	// plain is nil unless loopback is allowed.
	secure, plain *http.Transport
}

// NewClient makes a Client. With allowLoopback, which is for development, it
// also calls this machine, and may do so over plain HTTP.
func NewClient(allowLoopback bool) *Client {
	if !allowLoopback {
		return &Client{secure: guardedTransport(IsPublic, "it is not a public one")}
	}
	return &Client{
		secure: guardedTransport(isPublicOrLoopback, "it is neither public nor loopback"),
		plain:  guardedTransport(netip.Addr.IsLoopback, "only loopback is called over plain HTTP"),
	}
}

var guardian = ssrf.New()

// IsPublic reports whether an address is on the open internet.
func IsPublic(ip netip.Addr) bool { return guardian.SafeAddr(ip) == nil }

func isPublicOrLoopback(ip netip.Addr) bool { return ip.IsLoopback() || IsPublic(ip) }

// guardedTransport judges the address that is about to be dialled, not the
// name, so that DNS cannot answer one thing to the check and another to the dial.
func guardedTransport(allowed func(netip.Addr) bool, refusal string) *http.Transport {
	dialer := &net.Dialer{
		Timeout: 5 * time.Second,
		Control: func(_, address string, _ syscall.RawConn) error {
			if target, err := netip.ParseAddrPort(address); err != nil || !allowed(target.Addr()) {
				return fmt.Errorf("%w: %s", ErrForbidden, refusal)
			}
			return nil
		},
	}
	return &http.Transport{
		DialContext:            dialer.DialContext,
		TLSHandshakeTimeout:    5 * time.Second,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 32 << 10,
	}
}

// AllowsLoopback reports whether the client is one for development.
func (c *Client) AllowsLoopback() bool { return c.plain != nil }

// CheckScheme refuses a URL that the client would not call at any address.
func (c *Client) CheckScheme(address *url.URL) error {
	if address.Scheme == "https" || (address.Scheme == "http" && c.AllowsLoopback()) {
		return nil
	}
	return fmt.Errorf("%w: it must use https", ErrForbidden)
}

// Do sends the request.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	if err := c.CheckScheme(request.URL); err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "caddy-bcp")
	if request.URL.Scheme == "http" {
		return c.plain.RoundTrip(request)
	}
	return c.secure.RoundTrip(request)
}
