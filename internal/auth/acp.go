package auth

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// loadACP returns the platforms by their identities.
func loadACP(platforms []config.ACPPlatform, h host.Host) (registry, error) {
	loaded := registry{}
	for i, platform := range platforms {
		hashes, err := loadKeys(platform.Keys, h)
		if err != nil {
			return nil, fmt.Errorf("acp.platforms.%d.keys.%w", i, err)
		}
		if loaded.has(func(other registration) bool { return slices.ContainsFunc(hashes, other.holdsKey) }) {
			return nil, fmt.Errorf("acp.platforms.%d: an earlier platform has the same key, and a key is all that tells them apart", i)
		}
		loaded[platform.Identity()] = registration{Platform: config.Platform{RateLimit: platform.RateLimit}, keyHashes: hashes}
	}
	return loaded, nil
}

// AuthenticateACP is Authenticate for a caller that has only a bearer key, and no profile.
func (a *Authenticator) AuthenticateACP(header http.Header) (caller Caller, _ error) {
	scheme, key, _ := strings.Cut(strings.Join(header.Values("Authorization"), ", "), " ")
	hash := sha256.Sum256([]byte(strings.TrimSpace(key)))
	for identity, platform := range a.Policy.acp {
		if platform.holdsKey(hash) && strings.EqualFold(scheme, "Bearer") {
			caller.Identity, caller.Approved = identity, true
			if failure := a.Policy.limiter.take(caller, platform.RateLimit, a.Now()); failure != nil {
				return Caller{}, failure
			}
			return caller, nil
		}
	}
	return caller, &protocol.Error{
		Code: protocol.CredentialInvalid, Content: "Send Authorization: Bearer with the key that the merchant has given you.", Challenge: `Bearer realm="acp"`,
	}
}
