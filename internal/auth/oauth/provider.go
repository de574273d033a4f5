// Package oauth checks access tokens, as a resource server does.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/lestrrat-go/jwx/v4/jwk"
	"golang.org/x/time/rate"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/inert"
)

// ErrUnavailable means that a token could not be judged. The cause is logged.
var ErrUnavailable = errors.New("the provider cannot be consulted")

// Invalid says why a token is refused. It quotes nothing from the token, and can
// stand between quotes in a header.
type Invalid string

func (i Invalid) Error() string { return string(i) }

const (
	maxTokenLength = 16 << 10
	// longestLogged is for errors, which may quote all of a provider's document.
	longestLogged = 500
)

// Provider is one issuer of tokens. It is safe for concurrent use.
type Provider struct {
	// settings has its secrets resolved.
	settings config.TokenIssuer
	host     host.Host
	client   *host.Client
	timeout  time.Duration
	metadata *cached[metadata]
	keys     *cached[jwk.Set]
	gate     *gate
	logging  rate.Sometimes
	// inspect, if set, is shown the metadata whenever it is fetched.
	inspect func(published []byte)
}

// NewProvider calls nobody. Its error starts with the name of a setting.
func NewProvider(settings config.TokenIssuer, h host.Host, timeout time.Duration) (_ *Provider, err error) {
	if settings.ClientID, err = h.Resolve(settings.ClientID); err != nil {
		return nil, fmt.Errorf("client_id: %w", err)
	}
	if settings.ClientSecret, err = h.Resolve(settings.ClientSecret); err != nil {
		return nil, fmt.Errorf("client_secret: %w", err)
	}
	p := &Provider{settings: settings, host: h, client: h.NewClient(nil), timeout: timeout, gate: newGate()}
	p.logging.Interval = 10 * time.Second
	p.metadata = &cached[metadata]{fetch: p.discover, now: h.Now, timeout: timeout}
	p.keys = &cached[jwk.Set]{fetch: p.fetchKeys, now: h.Now, timeout: timeout}
	return p, nil
}

// Issuer identifies the provider.
func (p *Provider) Issuer() string { return p.settings.Issuer }

// Check returns what a valid token says. Its error is an Invalid or ErrUnavailable.
func (p *Provider) Check(ctx context.Context, token string) (Token, error) {
	if token == "" || len(token) > maxTokenLength || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Token{}, Invalid("The token is malformed")
	}
	read := p.readJWT
	if p.introspects() {
		read = p.introspect
	}
	said, err := read(ctx, token)
	if err != nil {
		return Token{}, p.conceal(ctx, err)
	}
	return said.judge(p.settings, p.host.Now())
}

func (p *Provider) introspects() bool { return p.settings.ClientID != "" }

// conceal keeps what is wrong with the provider for the operator's log.
func (p *Provider) conceal(ctx context.Context, err error) error {
	if _, invalid := errors.AsType[Invalid](err); invalid {
		return err
	}
	if ctx.Err() == nil {
		p.logging.Do(func() {
			p.host.Logger.ErrorContext(ctx, "the OAuth provider cannot be consulted, so its tokens get 503", "issuer", p.Issuer(), "error", inert.Brief(err, longestLogged))
		})
	}
	return ErrUnavailable
}

func (p *Provider) get(ctx context.Context, address string) (host.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return host.Reply{}, err
	}
	request.Header.Set("Accept", "application/json")
	reply, err := p.client.Do(request)
	if err == nil && reply.Status != http.StatusOK {
		err = fmt.Errorf("%s answered with HTTP %d", address, reply.Status)
	}
	return reply, err
}
