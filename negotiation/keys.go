package negotiation

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// KeyFormat is the kind of document that a Signature-Agent header points to, by
// Web Bot Auth's name for it.
type KeyFormat string

// The formats.
const (
	// JWKS is a JWK Set, which a profile also is.
	JWKS KeyFormat = "jwks_uri"
	// ClientMetadata is an OAuth Client ID Metadata Document.
	ClientMetadata KeyFormat = "cimd"
	// Directory is a JWK Set at a well-known path, signed by each of its keys.
	Directory KeyFormat = "directory"
)

const directoryPath = "/.well-known/http-message-signatures-directory"

// ParseKeyURL turns a member of Signature-Agent into the URL of its document.
func (p *Platforms) ParseKeyURL(format KeyFormat, text string) (*url.URL, error) {
	if format != JWKS && format != ClientMetadata && format != Directory {
		return nil, errors.New("its type must be jwks_uri, cimd or directory, with no quotes")
	}
	address, err := protocol.ParseURL(text)
	if err != nil {
		return nil, err
	}
	if format == Directory {
		if (address.Path != "/" && address.Path != directoryPath) || address.RawQuery != "" {
			return nil, errors.New("a directory is named by its origin alone; for another URL, say type=jwks_uri or type=cimd")
		}
		address = &url.URL{Scheme: address.Scheme, Host: address.Host, Path: directoryPath}
	}
	return address, p.client.CheckScheme(address)
}

// KeyQuery asks for the keys at a URL that ParseKeyURL has passed.
type KeyQuery struct {
	Format KeyFormat
	URL    *url.URL
	// Trusted is true for a URL from the shop's settings, which counts as approved.
	Trusted bool
	// KeyID causes a refresh if no key has it.
	KeyID string
	// Refuses is asked before a URL found in the document is fetched.
	Refuses func(*url.URL) bool
}

// KeySet has the keys that a Signature-Agent publishes.
type KeySet struct {
	source Platform
	// now is in seconds since 1970.
	now int64
}

// Approved reports whether the shop has approved the URL that was asked for.
func (s KeySet) Approved() bool { return s.source.Approved }

// Key finds a key by its kid, unless its own nbf or exp rules it out.
func (s KeySet) Key(id string) (signing.PublicKey, bool) {
	key, found := s.source.Profile.Key(id)
	return key, found && key.ValidAt(s.now)
}

// All returns the keys that are valid now.
func (s KeySet) All() []signing.PublicKey {
	return slices.DeleteFunc(slices.Clone(s.source.Profile.keys), func(key signing.PublicKey) bool { return !key.ValidAt(s.now) })
}

// Keys fetches under the same guard, cache, budget and refresh rules as profiles.
func (p *Platforms) Keys(ctx context.Context, query KeyQuery) (KeySet, error) {
	source, err := p.resolveKeys(ctx, Platform{URL: query.URL, Approved: query.Trusted || p.Approves(query.URL), format: query.Format}, query.KeyID)
	if err == nil && source.Profile.keysURL != "" {
		var address *url.URL
		if address, err = p.ParseKeyURL(JWKS, source.Profile.keysURL); err != nil {
			return KeySet{}, protocol.Errorf(protocol.ProfileMalformed, "Its jwks_uri cannot be used: %v.", err)
		}
		if query.Refuses(address) {
			return KeySet{}, protocol.Errorf(protocol.ProfileNotTrusted, "This shop does not accept the jwks_uri of %.200s.", query.URL)
		}
		source, err = p.resolveKeys(ctx, Platform{URL: address, Approved: source.Approved, format: JWKS}, query.KeyID)
	}
	return KeySet{source, p.cache.now().Unix()}, err
}

func (p *Platforms) resolveKeys(ctx context.Context, source Platform, keyID string) (Platform, error) {
	source, err := p.resolve(ctx, source)
	if err != nil {
		return source, err
	}
	if _, found := source.Profile.Key(keyID); !found && source.Profile.keysURL == "" {
		return p.Refresh(ctx, source), nil
	}
	return source, nil
}

// noun is what errors call a document of the format. A profile has none.
func (f KeyFormat) noun() string {
	if f == "" {
		return "profile"
	}
	return strings.TrimSuffix(string(f), "_uri") + " document"
}
