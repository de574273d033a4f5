package gateway

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/auth/oauth"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

// access is who may call a shop, as far as that is known once it is loaded.
type access struct {
	origin *url.URL
	policy auth.Policy
	// relaysMetadata is true if buyers sign in on another origin. On the shop's own,
	// the provider answers for its metadata itself.
	relaysMetadata bool
}

func (s *Shop) loadAccess() (err error) {
	if s.access.origin, err = url.Parse(s.Config.URL); err != nil {
		return err
	}
	if linking := s.Config.IdentityLinking; linking != nil {
		issuer, err := protocol.ParseURL(linking.Issuer)
		if err != nil {
			return fmt.Errorf("identity_linking: %w", err)
		}
		s.access.relaysMetadata = issuer.Host != s.access.origin.Host
	}
	s.access.policy, err = auth.LoadPolicy(s.Config, s.Host)
	return err
}

func (s Shop) logAccessShortcomings() {
	if linking := s.Config.IdentityLinking; linking != nil && linking.ClientID == "" {
		s.Logger.Warn("a buyer's token that is revoked goes on working until it expires, which BCP forbids; " +
			"give identity_linking a client_id and a client_secret, so that the provider is asked about each")
	}
}

func (s *Shop) ownsForAccess(path string) bool {
	return (path == oauth.ResourceMetadataPath && s.linksIdentities()) || (path == oauth.ServerMetadataPath && s.access.relaysMetadata)
}

func (s Shop) linksIdentities() bool { return s.Config.IdentityLinking != nil }

// scopes are those that need a buyer's token, by their BCP names.
func (s Shop) scopes() []string {
	if !s.linksIdentities() {
		return nil
	}
	return s.Config.IdentityLinking.Scopes
}

func (g *Gateway) mountAccess(shop Shop, platforms *negotiation.Platforms) (*auth.Authenticator, error) {
	authenticator := &auth.Authenticator{
		Platforms: platforms, Origin: shop.access.origin, Anonymous: shop.Config.Anonymous,
		SignatureAge: shop.Config.Lifetimes.Signature.Std(), Now: shop.Host.Now, Policy: shop.access.policy,
	}
	if !shop.linksIdentities() {
		return authenticator, nil
	}
	return authenticator, g.publishResourceMetadata(shop)
}

// publishResourceMetadata tells platforms where buyers sign in (RFC 9728).
func (g *Gateway) publishResourceMetadata(shop Shop) error {
	metadata := struct {
		Resource string   `json:"resource"`
		Name     string   `json:"resource_name"`
		Servers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported,omitempty"`
		Methods  []string `json:"bearer_methods_supported"`
	}{
		Resource: shop.Config.URL, Name: shop.Config.Seller.Name, Servers: []string{shop.Config.IdentityLinking.Issuer},
		Scopes: auth.WireScopes(shop.Config), Methods: []string{"header"},
	}
	body, err := json.Marshal(metadata)
	g.publish(oauth.ResourceMetadataPath, body)
	return err
}

// relayProviderMetadata is for platforms that look for the provider on the shop's own host.
func (g *Gateway) relayProviderMetadata(w http.ResponseWriter, r *http.Request) {
	body, err := g.common.Authenticator.Policy.ProviderMetadata(r.Context())
	if err != nil {
		g.fail(w, r, err)
		return
	}
	g.serveDocument(w, r, documentOf(body))
}
