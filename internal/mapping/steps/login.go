package steps

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

type grant struct {
	token     string
	expiresIn int
}

var grantFields = []expression.Field[grant]{
	expression.TextField("token", func(g *grant) *string { return &g.token }),
	expression.IntegerField("expires_in", func(g *grant) *int { return &g.expiresIn }),
}

func (api *API) compileLogin(node source.Node, scope expression.Scope) opener {
	sequence, scope := api.Sequence(node, loggingIn, scope)
	record := expression.NewRecord(scope, node, grantFields, "steps")
	wantsToken := node.Get("token").Present()
	return func(ctx context.Context) (*session, error) {
		result, err := sequence.Run(ctx, nil, &adapters.MemoryState{})
		if err != nil {
			if failure := commerce.FailureOf(err); failure.Kind == commerce.Refused {
				// The buyer can do nothing about the gateway's own login.
				err = commerce.Fail(commerce.Misconfigured, failure.Err)
			}
			return nil, err
		}
		var granted grant
		err = record.Fill(result.Variables, &granted)
		if err == nil && granted.token == "" && (wantsToken || len(result.cookies) == 0) {
			err = node.Errorf("the login gave no token or cookie; check the credentials")
		}
		if err != nil {
			return nil, commerce.Fail(commerce.Misconfigured, err)
		}
		return &session{token: granted.token, lifetime: time.Duration(granted.expiresIn) * time.Second, cookies: result.cookies}, nil
	}
}

func (api *API) compileOAuth2(node source.Node, scope expression.Scope) opener {
	node.Only("token_url", "client_id", "client_secret", "scopes", "params")
	// Only settings are in scope, so everything is known now.
	text := func(node source.Node) string { return scope.WithSecrets().Fixed(node, api.settings) }
	config := &clientcredentials.Config{
		TokenURL:       text(node.Need("token_url")),
		ClientID:       text(node.Need("client_id")),
		ClientSecret:   scope.FixedSecret(node.Need("client_secret"), api.settings),
		EndpointParams: url.Values{},
	}
	for _, entry := range node.Get("scopes").OneOrMore() {
		config.Scopes = append(config.Scopes, text(entry))
	}
	for _, entry := range node.Get("params").Entries() {
		if entry.Key == "scope" && len(config.Scopes) > 0 {
			entry.Fail("scope cannot stand in params beside scopes")
		}
		config.EndpointParams.Set(entry.Key, text(entry))
	}
	if strings.HasPrefix(config.TokenURL, "/") {
		config.TokenURL = api.base.Scheme + "://" + api.base.Host + strings.TrimSuffix(api.base.EscapedPath(), "/") + config.TokenURL
	}
	if _, err := host.ParseBaseURL(config.TokenURL); err != nil {
		node.Get("token_url").Fail("token_url is a path that starts with /, or a URL: %w", err)
	}
	return func(ctx context.Context) (*session, error) {
		token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, api.client.HTTP()))
		if err != nil {
			failure := api.judgeOAuth2(err)
			failure.Err = node.Errorf("oauth2: %w", failure.Err)
			return nil, failure
		}
		opened := &session{token: token.AccessToken}
		if !token.Expiry.IsZero() {
			// The library dates the expiry by the machine's clock, not the host's.
			opened.lifetime = time.Until(token.Expiry)
		}
		return opened, nil
	}
}

// judgeOAuth2 rewords the library's errors, which quote the URL and the reply.
func (api *API) judgeOAuth2(err error) *commerce.Failure {
	failure := &commerce.Failure{Kind: commerce.NothingHappened, Err: errors.New("the token endpoint's reply cannot be read")}
	if silence, ok := errors.AsType[*url.Error](err); ok {
		failure.Err = fmt.Errorf("no reply: %s", withoutQuotes(silence.Err))
	}
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := answer.Response.StatusCode
		failure.Err = fmt.Errorf("the token endpoint answers %s", host.Reply{Status: status, Header: answer.Response.Header, Body: answer.Body}.Diagnosis())
		failure.RetryAfter = host.RetryAfter(answer.Response.Header, api.host.Now())
		if status < 500 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
			code := loggable(answer.ErrorCode)
			failure.Kind, failure.Err = commerce.Misconfigured, fmt.Errorf("%w, error %s; check token_url and the client's credentials", failure.Err, code)
		}
	}
	return failure
}
