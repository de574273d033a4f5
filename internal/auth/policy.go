package auth

import (
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/auth/oauth"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Policy is a shop's config.Access, ready for use. The zero value lets in whoever
// signs, without limit.
type Policy struct {
	registry, acp    registry
	allowed, denied  []pattern
	anonymousCatalog bool
	// Each of these may be nil.
	platformTokens, buyerTokens *oauth.Provider
	limiter                     *limiter
	// scopes close their operations to guests.
	scopes []string
}

// LoadPolicy reads the secrets and files that resolved settings name. It calls
// nobody, and its error starts with a setting's path.
func LoadPolicy(shop config.Shop, h host.Host) (policy Policy, err error) {
	policy.anonymousCatalog, policy.limiter = shop.AnonymousCatalog, newLimiter(shop.RateLimits)
	if policy.registry, err = loadRegistry(shop.Platforms, h); err != nil {
		return Policy{}, err
	}
	if policy.acp, err = loadACP(shop.ACP.Platforms, h); err != nil {
		return Policy{}, err
	}
	if policy.allowed, err = parsePatterns("allowed_platforms", shop.AllowedPlatforms); err != nil {
		return Policy{}, err
	}
	if policy.denied, err = parsePatterns("denied_platforms", shop.DeniedPlatforms); err != nil {
		return Policy{}, err
	}
	timeout := shop.Timeouts.Profile.Std()
	if shop.OAuth != nil {
		if policy.platformTokens, err = oauth.NewProvider(*shop.OAuth, h, timeout); err != nil {
			return Policy{}, fmt.Errorf("oauth.%w", err)
		}
	}
	if linking := shop.IdentityLinking; linking != nil {
		policy.scopes = linking.Scopes
		if policy.buyerTokens, err = oauth.NewProvider(linking.TokenIssuer, h, timeout); err != nil {
			return Policy{}, fmt.Errorf("identity_linking.%w", err)
		}
		policy.buyerTokens.ExpectLinking(WireScopes(shop))
	}
	return policy, nil
}

// WireScopes are the scopes that close operations to guests, as each dialect that the
// shop serves names them. The shop must link identities.
func WireScopes(shop config.Shop) (scopes []string) {
	for _, dialect := range []protocol.Dialect{protocol.BCP, protocol.UCP} {
		if slices.Contains(shop.Protocols, string(dialect)) {
			for _, scope := range shop.IdentityLinking.Scopes {
				scopes = append(scopes, dialect.WireName(scope))
			}
		}
	}
	return scopes
}
