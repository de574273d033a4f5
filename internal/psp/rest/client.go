// Package rest is what the clients of PSPs' own JSON APIs have in common: the
// exchange, the kinds of failure, amounts in reais and settings.
package rest

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// API describes one PSP's interface.
type API struct {
	// Name and Credential, the name of a setting, appear in errors.
	Name, Credential string
	BaseURL          string
	// Header goes on every request.
	Header http.Header
	// Codes finds the codes in an error's body. Its prose may quote the buyer or a
	// token, and is left out.
	Codes func(body []byte) []string
}

// Client calls an API.
type Client struct {
	api  API
	host host.Host
	http *host.Client
}

// NewClient makes no call.
func NewClient(api API, h host.Host) *Client {
	api.BaseURL = strings.TrimRight(api.BaseURL, "/")
	return &Client{api: api, host: h, http: h.NewClient(nil)}
}

// Call is one request.
type Call struct {
	// Purpose stands for the call in errors, as its query may hold buyer data.
	Purpose      string
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         any
}

func (c Call) hasEffect() bool { return c.Method != http.MethodGet }

// Send returns the answer whatever its status.
func (c *Client) Send(ctx context.Context, call Call) (Answer, error) {
	request, err := c.newRequest(ctx, call)
	if err != nil {
		return Answer{}, commerce.Fail(commerce.Misconfigured, fmt.Errorf("%s: the request cannot be built; check base_url", call.Purpose))
	}
	do := c.http.Do
	if call.Method == http.MethodPost {
		do = c.http.DoOnce
	}
	reply, err := do(request)
	if err != nil {
		return Answer{}, transportFailure(call, err)
	}
	return Answer{Reply: reply, api: c.api, call: call, retryAfter: host.RetryAfter(reply.Header, c.host.Now())}, nil
}

// Get reads a resource that has to be there.
func (c *Client) Get(ctx context.Context, purpose, path string, query url.Values, into any) error {
	answer, err := c.Send(ctx, Call{Purpose: purpose, Method: http.MethodGet, Path: path, Query: query})
	if err != nil {
		return err
	}
	return answer.Decode(into)
}

func (c *Client) newRequest(ctx context.Context, call Call) (*http.Request, error) {
	var body bytes.Buffer
	if call.Body != nil {
		if err := json.MarshalWrite(&body, call.Body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.Method, c.api.BaseURL+call.Path, &body)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = call.Query.Encode()
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "caddy-bcp")
	if call.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, c.api.Header)
	maps.Copy(request.Header, call.Header)
	return request, nil
}

func transportFailure(call Call, cause error) error {
	notSent := errors.Is(cause, host.ErrNotSent)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](cause)
	_, notTLS := errors.AsType[tls.RecordHeaderError](cause)
	switch {
	case notSent && (badCertificate || notTLS):
		return commerce.Fail(commerce.Misconfigured, fmt.Errorf("%s: %w; check base_url", call.Purpose, cause))
	case notSent || !call.hasEffect():
		return commerce.Fail(commerce.NothingHappened, fmt.Errorf("%s: %w", call.Purpose, cause))
	}
	return commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("%s: %w", call.Purpose, cause))
}
