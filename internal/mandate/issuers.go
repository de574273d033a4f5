package mandate

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/sdjwt"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

// Issuers are those that the merchant trusts, by their iss.
type Issuers map[string]issuer

// issuer has its keys, or else their address.
type issuer struct {
	keys    []signing.PublicKey
	address *url.URL
}

// LoadIssuers reads the files that resolved settings name. Its error starts with a setting's path.
func LoadIssuers(settings []config.MandateIssuer, h host.Host) (Issuers, error) {
	issuers := Issuers{}
	for i, configured := range settings {
		var (
			loaded issuer
			err    error
		)
		if configured.Fetched() {
			loaded.address, err = protocol.ParseURL(configured.Keys)
		} else {
			loaded.keys, err = readKeys(configured.Keys, h)
		}
		if err != nil {
			return nil, fmt.Errorf("ap2.issuers.%d: %s: %w", i, configured.Keys, err)
		}
		issuers[configured.Issuer] = loaded
	}
	return issuers, nil
}

func readKeys(file string, h host.Host) (keys []signing.PublicKey, _ error) {
	content, err := h.ReadFile(file)
	if err == nil {
		content, err = textfile.Decode(content)
	}
	if err != nil {
		return nil, err
	}
	var set struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.Unmarshal(content, &set); err != nil {
		return nil, fmt.Errorf("it is not a JWK Set: %w", err)
	}
	unusable := errors.New(`it must read {"keys": [...]}, with a public key for signatures`)
	usable := false
	for i, published := range set.Keys {
		key, forSignatures := signing.ParsePublicKey(published)
		switch {
		case !forSignatures:
			h.Logger.Warn("an issuer's key is left out: it is malformed, or its use or key_ops is not for signatures", "file", file, "position", i+1)
			continue
		case key.Unusable != nil:
			unusable = fmt.Errorf("the key %q cannot be used: %w", key.ID, key.Unusable)
			h.Logger.Warn("an issuer's key is left out", "file", file, "error", unusable)
		}
		// One that cannot be used stays, so that a mandate that names it is told why.
		keys, usable = append(keys, key), usable || key.Unusable == nil
	}
	if !usable {
		return nil, unusable
	}
	return keys, nil
}

// issuerKeys returns the keys of a token's issuer, and whether that is a trusted one. Its
// error is a *protocol.Error.
func (a *Authority) issuerKeys(ctx context.Context, token sdjwt.Token) (keys []signing.PublicKey, trusted bool, _ error) {
	name, keyID := token.Issuer()
	known, trusted := a.Issuers[name]
	if known.address == nil {
		return known.keys, trusted, nil
	}
	set, err := a.Platforms.Keys(ctx, negotiation.KeyQuery{Format: negotiation.JWKS, URL: known.address, KeyID: keyID, Trusted: true})
	if err != nil {
		a.Logger.WarnContext(ctx, "the keys of a mandate's issuer cannot be fetched", "issuer", name, "error", err)
		return nil, true, &protocol.Error{
			Code: protocol.ProviderUnavailable, Content: "The keys of the mandate's issuer cannot be fetched now. Try again shortly.", RetryAfter: 5 * time.Second,
		}
	}
	return set.All(), true, nil
}

// platformKeys fetches the profile again if the token names a key that it lacks.
func (a *Authority) platformKeys(ctx context.Context, token sdjwt.Token, platform negotiation.Platform) []signing.PublicKey {
	if _, keyID := token.Issuer(); keyID != "" && !slices.ContainsFunc(platform.Profile.Keys(), func(key signing.PublicKey) bool { return key.ID == keyID }) {
		platform = a.Platforms.Refresh(ctx, platform)
	}
	return platform.Profile.Keys()
}
