// Package bacen is a client of API Pix, the interface that the Banco Central do
// Brasil specifies and that most banks offer their business customers.
//
// The JSON of its Config is kept from release to release, but the package is no part of the
// promised API.
package bacen

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
	"uuid"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/psp"
)

// Client is a [pix.Provider] for one Pix key at one PSP.
type Client struct {
	config Config
	host   host.Host
	http   *host.Client
	leaf   *x509.Certificate

	// tokenLock guards the members below it. It is a channel so that a caller
	// can stop waiting when its context ends.
	tokenLock   chan struct{}
	token       *token
	nextWarning time.Time
}

var (
	_ pix.Provider          = (*Client)(nil)
	_ psp.Lister            = (*Client)(nil)
	_ psp.WebhookKeeper     = (*Client)(nil)
	_ psp.CertificateHolder = (*Client)(nil)
)

// New resolves and checks the settings and reads the files that they name. It
// makes no network call. Each error names its setting.
func New(cfg Config, h host.Host) (*Client, error) {
	cfg, err := cfg.resolve(h)
	if err != nil {
		return nil, err
	}
	tlsConfig, leaf, err := loadTLS(cfg, h)
	if err != nil {
		return nil, err
	}
	c := &Client{config: cfg, host: h, http: h.NewClient(tlsConfig), leaf: leaf, tokenLock: make(chan struct{}, 1)}
	c.warnOfExpiry(context.Background())
	return c, nil
}

// Account names the account by a hash of its Pix key, which may be someone's
// CPF or e-mail address.
func (c *Client) Account() psp.Account {
	// Stored charges carry this ID: computing it another way would orphan them.
	sum := sha256.Sum256([]byte("pix key\x00" + strings.ToLower(c.config.Key)))
	return psp.Account{ID: fmt.Sprintf("bacen:%x", sum[:8]), Sandbox: c.config.Sandbox}
}

func (c *Client) isOurKey(key string) bool { return strings.EqualFold(key, c.config.Key) }

// call is one request to the API.
type call struct {
	// purpose stands for the call in errors, as its path may hold the Pix key.
	purpose      string
	method, path string
	query        url.Values
	headers      map[string]string
	body         any
}

// send returns the PSP's answer whatever its status. A rejected token is
// renewed once.
func (c *Client) send(ctx context.Context, call call) (answer, error) {
	var rejected *token
	for {
		token, err := c.accessToken(ctx, rejected)
		if err != nil {
			return answer{}, err
		}
		request, err := c.newRequest(ctx, call, token)
		if err != nil {
			return answer{}, commerce.Fail(commerce.Misconfigured, fmt.Errorf("%s: the request cannot be built; check base_url", call.purpose))
		}
		answer, err := c.exchange(request, call.purpose, call.method != http.MethodGet)
		if err != nil || answer.Status != http.StatusUnauthorized || rejected != nil {
			return answer, err
		}
		rejected = token
	}
}

func (c *Client) newRequest(ctx context.Context, call call, token *token) (*http.Request, error) {
	var body bytes.Buffer
	if call.body != nil {
		if err := json.MarshalWrite(&body, call.body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.method, c.config.BaseURL+call.path, &body)
	if err != nil {
		return nil, err
	}
	query := url.Values{}
	for name, value := range c.config.Query {
		query.Set(name, value)
	}
	maps.Copy(query, call.query)
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Accept", "application/json, application/problem+json")
	for name, value := range c.config.Headers {
		request.Header.Set(name, value)
	}
	for name, value := range call.headers {
		request.Header.Set(name, value)
	}
	if name := c.config.RequestIDHeader; name != "" && request.Header.Get(name) == "" {
		request.Header.Set(name, uuid.New().String())
	}
	request.Header.Set("Authorization", "Bearer "+token.value)
	if call.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, nil
}

func (c *Client) exchange(request *http.Request, purpose string, hasEffect bool) (answer, error) {
	reply, err := c.http.Do(request)
	if err != nil {
		return answer{}, transportFailure(purpose, hasEffect, err)
	}
	return answer{
		Reply:      reply,
		purpose:    purpose,
		hasEffect:  hasEffect,
		retryAfter: host.RetryAfter(reply.Header, c.host.Now()),
	}, nil
}
