package host

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"
)

// MaxReplySize is the most that a Client reads of a reply's body.
const MaxReplySize = 8 << 20

// ErrNotSent marks the failure of a request that never left: no connection
// could be made. After any other failure the request may have taken effect.
var ErrNotSent = errors.New("not sent")

// Client calls a shop or a PSP. It follows no redirect and keeps no cookie.
// The deadline is that of the request's context.
type Client struct {
	pooled, single http.RoundTripper
}

// Reply is an answer, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// NewClient makes a Client. A nil tlsConfig means the system's defaults. A shop's
// adapter uses [Host.NewShopClient] instead.
func (h Host) NewClient(tlsConfig *tls.Config) *Client {
	pooled, single := h.transports(tlsConfig)
	return &Client{pooled: pooled, single: single}
}

func (h Host) transports(tlsConfig *tls.Config) (http.RoundTripper, http.RoundTripper) {
	pooled := &http.Transport{
		DialContext:         h.Dial,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     30 * time.Second,
		// The default is 10 MiB, which takes many times that once parsed.
		MaxResponseHeaderBytes: 256 << 10,
	}
	single := pooled.Clone()
	single.DisableKeepAlives = true
	if h.Intercept != nil {
		return h.Intercept(pooled), h.Intercept(single)
	}
	return pooled, single
}

// Do sends a request that is harmless to repeat.
func (c *Client) Do(request *http.Request) (Reply, error) {
	return exchange(c.pooled, request)
}

// DoOnce sends a request that must not arrive twice. It uses a new connection,
// because net/http silently resends some requests when a reused one breaks.
func (c *Client) DoOnce(request *http.Request) (Reply, error) {
	return exchange(c.single, request)
}

// HTTP returns a standard client over the same connections as Do, for
// libraries that need one.
func (c *Client) HTTP() *http.Client {
	return &http.Client{
		Transport:     unswitched{c.pooled},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// unswitched refuses a switch of protocols, whose body is the bare connection and heeds no deadline.
type unswitched struct{ next http.RoundTripper }

func (u unswitched) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := u.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusSwitchingProtocols {
		response.Body.Close()
		return nil, errors.New("the reply is HTTP 101")
	}
	return response, err
}

// exchange calls the transport directly: http.Client would put the URL, whose
// query may hold secrets and buyer data, into its errors.
func exchange(transport http.RoundTripper, request *http.Request) (Reply, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := unswitched{transport}.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil {
		if !connected.Load() {
			err = fmt.Errorf("%w: %w", ErrNotSent, err)
		}
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReplySize+1))
	if err != nil {
		return Reply{}, fmt.Errorf("reading the reply: %w", err)
	}
	if len(body) > MaxReplySize {
		return Reply{}, fmt.Errorf("the reply is larger than %d MiB", MaxReplySize>>20)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

// RetryAfter reads a Retry-After header, in seconds or as a date. It is zero if
// there is none or its time has passed.
func RetryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	// Too large a number is read as the largest, not as leave to retry at once.
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0)
	}
	return 0
}

// ParseBaseURL reads the configured address of a shop or a PSP.
func ParseBaseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" {
		return nil, errors.New("the address must start with http:// or https:// and name a host")
	}
	if address.User != nil {
		return nil, errors.New("the address must not hold a user name or password")
	}
	return address, nil
}
