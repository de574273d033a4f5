package oauth

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/inert"
)

// Where a resource (RFC 9728) and a provider (RFC 8414) describe themselves.
const (
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	ServerMetadataPath   = "/.well-known/oauth-authorization-server"
)

type metadata struct {
	Issuer        string `json:"issuer"`
	Keys          string `json:"jwks_uri"`
	Introspection string `json:"introspection_endpoint"`
	published     []byte
}

// ExpectLinking has the operator told, once the provider's metadata is read, what it
// lacks of what BCP asks for linking with these scopes. It is called before any use.
func (p *Provider) ExpectLinking(scopes []string) {
	var once sync.Once
	p.inspect = func(published []byte) {
		once.Do(func() {
			if lacks := lacksForLinking(published, scopes); len(lacks) > 0 {
				p.host.Logger.Warn("the provider's metadata lacks what BCP requires for identity linking, so platforms may refuse to link",
					"issuer", p.Issuer(), "lacks", strings.Join(lacks, "; "))
			}
		})
	}
}

func lacksForLinking(published []byte, scopes []string) (lacks []string) {
	var stated struct {
		Scopes       []string `json:"scopes_supported"`
		PKCE         []string `json:"code_challenge_methods_supported"`
		ClientAuth   []string `json:"token_endpoint_auth_methods_supported"`
		Revocation   string   `json:"revocation_endpoint"`
		StatesIssuer bool     `json:"authorization_response_iss_parameter_supported"`
	}
	if err := json.Unmarshal(published, &stated); err != nil {
		return []string{"well-formed members: " + inert.Brief(err, longestLogged)}
	}
	need := func(has bool, what string) {
		if !has {
			lacks = append(lacks, what)
		}
	}
	for _, scope := range scopes {
		need(slices.Contains(stated.Scopes, scope), scope+" in scopes_supported")
	}
	need(slices.Contains(stated.PKCE, "S256"), "S256 in code_challenge_methods_supported")
	need(len(stated.ClientAuth) > 0, "token_endpoint_auth_methods_supported")
	need(stated.Revocation != "", "revocation_endpoint")
	need(stated.StatesIssuer, "authorization_response_iss_parameter_supported")
	return lacks
}

// Metadata is the provider's document as it publishes it.
func (p *Provider) Metadata(ctx context.Context) ([]byte, error) {
	found, err := p.metadata.get(ctx, freshFor)
	if err != nil {
		return nil, p.conceal(ctx, err)
	}
	return found.published, nil
}

// discover takes the steps that BCP gives platforms: RFC 8414, and OpenID's
// document only after a 404.
func (p *Provider) discover(ctx context.Context) (metadata, error) {
	base := strings.TrimSuffix(p.Issuer(), "/")
	issuer, err := url.Parse(base)
	if err != nil {
		return metadata{}, err
	}
	reply, err := p.get(ctx, issuer.Scheme+"://"+issuer.Host+ServerMetadataPath+issuer.EscapedPath())
	if reply.Status == http.StatusNotFound {
		reply, err = p.get(ctx, base+"/.well-known/openid-configuration")
	}
	if err != nil {
		return metadata{}, err
	}
	found := metadata{published: reply.Body}
	if err := json.Unmarshal(reply.Body, &found); err != nil {
		return metadata{}, fmt.Errorf("reading its metadata: %w", err)
	}
	if found.Issuer != p.Issuer() {
		return metadata{}, fmt.Errorf("its metadata has the issuer %.200q, and the setting must be exactly that", found.Issuer)
	}
	if p.inspect != nil {
		p.inspect(found.published)
	}
	return found, nil
}

// checkEndpoint keeps tokens, secrets and keys off plain HTTP.
func checkEndpoint(member, text string) error {
	address, err := url.Parse(text)
	if err != nil || (address.Scheme != "https" && (address.Scheme != "http" || !config.IsLoopback(address.Hostname()))) {
		return fmt.Errorf("its metadata has no HTTPS %s", member)
	}
	return nil
}
