package auth

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/auth/oauth"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// ProviderMetadata is the RFC 8414 document of the provider at which buyers sign in.
func (p Policy) ProviderMetadata(ctx context.Context) ([]byte, error) {
	if p.buyerTokens == nil {
		return nil, protocol.Errorf(protocol.NoSuchRoute, "This shop does not link identities.")
	}
	published, err := p.buyerTokens.Metadata(ctx)
	if err != nil {
		return nil, providerUnavailable()
	}
	return published, nil
}

// GuardsCatalog reports whether a scope keeps guests from any of the catalog.
func (p Policy) GuardsCatalog() bool {
	return slices.Contains(p.scopes, scopeOf(protocol.SearchCatalog)) || slices.Contains(p.scopes, scopeOf(protocol.LookupCatalog))
}

// customer finds the buyer, and refuses a guest an operation that a scope closes.
// A bad token is refused for any operation: its sender is not asking as a guest.
func (a *Authenticator) customer(ctx context.Context, message Message, identity string, b bearer) (commerce.Customer, error) {
	provider := a.Policy.buyerTokens
	if provider == nil {
		return commerce.Customer{}, nil
	}
	var token oauth.Token
	if b.sent && (!b.provesPlatform || provider.Issuer() == a.Policy.platformTokens.Issuer()) {
		var err error
		switch token, err = a.checkBuyerToken(ctx, message, identity, b.token); {
		case errors.Is(err, oauth.ErrUnavailable) || (err != nil && b.undecided):
			return commerce.Customer{}, providerUnavailable()
		case err != nil && !b.provesPlatform:
			return commerce.Customer{}, a.challenge(protocol.IdentityRequired, err.Error()+".", fmt.Sprintf(`, error="invalid_token", error_description="%v"`, err))
		}
	}
	if scope := scopeOf(message.Operation); slices.Contains(a.Policy.scopes, scope) {
		named := message.Dialect.WireName(scope)
		if token.Subject == "" {
			return commerce.Customer{}, a.challenge(protocol.IdentityRequired, "This operation needs a buyer's token with the scope "+named+".", `, scope="`+named+`"`)
		}
		if !slices.ContainsFunc(token.Scopes, func(granted string) bool { return protocol.InnerName(granted) == scope }) {
			return commerce.Customer{}, a.challenge(protocol.InsufficientScope, "This operation needs the scope "+named+".", `, error="insufficient_scope", scope="`+named+`"`)
		}
	}
	return commerce.Customer{ID: token.Subject, Email: token.Email}, nil
}

func (a *Authenticator) checkBuyerToken(ctx context.Context, message Message, identity, text string) (oauth.Token, error) {
	token, err := a.Policy.buyerTokens.Check(ctx, text)
	switch {
	case err != nil:
	// A provider that takes URLs as client ids needs no list of clients.
	case token.Client != identity && !slices.Contains(a.Policy.registry[identity].LinkingClients, token.Client):
		err = oauth.Invalid("The token was not issued to this platform")
	case token.Subject == "":
		err = oauth.Invalid("The token names no buyer")
	default:
		err = token.CheckConnection(message.TLS)
	}
	if err != nil {
		return oauth.Token{}, err
	}
	return token, nil
}

// challenge takes the parameters that go between realm and resource_metadata.
func (a *Authenticator) challenge(code protocol.Code, content, parameters string) *protocol.Error {
	return &protocol.Error{Code: code, Content: content, Challenge: fmt.Sprintf(
		`Bearer realm="%s"%s, resource_metadata="%s"`, a.Policy.buyerTokens.Issuer(), parameters, a.Origin.String()+oauth.ResourceMetadataPath)}
}

// scopeOf is the well-known scope that covers an operation, by its BCP name.
func scopeOf(operation protocol.Operation) string {
	capability := operation.Capability()
	if capability == protocol.Checkout || capability == protocol.Cart {
		return capability + ":manage"
	}
	return capability + ":read"
}
