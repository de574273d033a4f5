package bacen

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// golang.org/x/oauth2 does not fit here: it cannot send a JSON body, reads the
// system's clock, ignores the context of a caller that waits for a token, and
// quotes the reply in its errors.

const (
	tokenPurpose = "getting an access token"
	// assumedTokenLife applies if the PSP does not say. A wrong guess costs a 401.
	assumedTokenLife = 5 * time.Minute
)

type token struct {
	value   string
	renewAt time.Time
}

// accessToken returns the cached token, unless it is near its end or is the one
// just rejected. Callers take turns, since PSPs allow few token requests.
func (c *Client) accessToken(ctx context.Context, rejected *token) (*token, error) {
	select {
	case c.tokenLock <- struct{}{}:
		defer func() { <-c.tokenLock }()
	case <-ctx.Done():
		return nil, commerce.Fail(commerce.NothingHappened, fmt.Errorf("%s: %w", tokenPurpose, ctx.Err()))
	}
	if c.token != nil && c.token != rejected && c.host.Now().Before(c.token.renewAt) {
		return c.token, nil
	}
	// A server runs for months, so the check at its start is not enough.
	c.warnOfExpiry(ctx)
	var err error
	c.token, err = c.fetchToken(ctx)
	return c.token, err
}

func (c *Client) fetchToken(ctx context.Context) (*token, error) {
	request, err := c.newTokenRequest(ctx)
	if err != nil {
		return nil, commerce.Fail(commerce.Misconfigured, errors.New(tokenPurpose+": the request cannot be built; check token_url and the credentials"))
	}
	askedAt := c.host.Now()
	answer, err := c.exchange(request, tokenPurpose, false)
	if err != nil {
		return nil, err
	}
	if answer.isTemporary() {
		return nil, answer.failure()
	}
	if !answer.ok() {
		return nil, answer.fail(commerce.Misconfigured, "check token_url, client_id, client_secret, certificate, scopes, token_auth and token_format")
	}
	var grant struct {
		AccessToken string `json:"access_token"`
		ExpiresIn   scalar `json:"expires_in"`
	}
	// The decoder's error is dropped: it may quote the token.
	if decode(answer.Body, &grant) != nil || grant.AccessToken == "" {
		return nil, answer.fail(commerce.Misconfigured, "the reply holds no access_token; check token_url")
	}
	life, err := grant.ExpiresIn.seconds()
	if err != nil {
		life = assumedTokenLife
	}
	return &token{value: grant.AccessToken, renewAt: askedAt.Add(life - min(time.Minute, life/4))}, nil
}

func (c *Client) newTokenRequest(ctx context.Context) (*http.Request, error) {
	fields := map[string]string{"grant_type": "client_credentials"}
	if len(c.config.Scopes) > 0 {
		fields["scope"] = strings.Join(c.config.Scopes, " ")
	}
	inBody := c.config.TokenAuth == "body"
	if inBody {
		fields["client_id"] = c.config.ClientID
		if c.config.ClientSecret != "" {
			fields["client_secret"] = c.config.ClientSecret
		}
	}
	body, contentType, err := encodeFields(fields, c.config.TokenFormat)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.TokenURL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept", "application/json")
	if !inBody {
		request.SetBasicAuth(c.config.ClientID, c.config.ClientSecret)
	}
	return request, nil
}

func encodeFields(fields map[string]string, format string) (body []byte, contentType string, err error) {
	if format == "json" {
		body, err = json.Marshal(fields, json.Deterministic(true))
		return body, "application/json", err
	}
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, value)
	}
	return []byte(form.Encode()), "application/x-www-form-urlencoded", nil
}
