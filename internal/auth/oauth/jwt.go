package oauth

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/lestrrat-go/jwx/v4/jwa"
	"github.com/lestrrat-go/jwx/v4/jwk"
	"github.com/lestrrat-go/jwx/v4/jws"
)

func (p *Provider) readJWT(ctx context.Context, token string) (claims, error) {
	message, err := jws.Parse([]byte(token), jws.WithCompact())
	if err != nil {
		return claims{}, Invalid("The token is not a signed JWT")
	}
	header := message.Signatures()[0].ProtectedHeaders()
	// RFC 9068 asks for at+jwt, and most providers still write JWT.
	if kind, _ := header.Type(); !slices.Contains([]string{"at+jwt", "jwt", ""}, strings.TrimPrefix(strings.ToLower(kind), "application/")) {
		return claims{}, errOtherKind
	}
	keys, err := p.keys.get(ctx, freshFor)
	if err != nil {
		return claims{}, err
	}
	id, named := header.KeyID()
	if named {
		if _, found := keys.LookupKeyID(id); !found {
			if keys, err = p.keys.get(ctx, recheckAfter); err != nil {
				return claims{}, err
			}
		}
	}
	// A kid is optional (RFC 7515), also while the issuer has several keys.
	payload, err := jws.Verify([]byte(token), jws.WithCompact(),
		jws.WithKeySet(keys, jws.WithInferAlgorithmFromKey(true), jws.WithRequireKid(named), jws.WithMultipleKeysPerKeyID(named)))
	if err != nil {
		return claims{}, Invalid("The token is not signed by the issuer")
	}
	var said claims
	if json.Unmarshal(payload, &said) != nil || said.Issuer == "" || said.Expires == nil {
		return claims{}, Invalid("The token's claims are malformed, or lack iss or exp")
	}
	return said, nil
}

func (p *Provider) fetchKeys(ctx context.Context) (jwk.Set, error) {
	found, err := p.metadata.get(ctx, freshFor)
	if err != nil {
		return nil, err
	}
	if err := checkEndpoint("jwks_uri", found.Keys); err != nil {
		return nil, err
	}
	reply, err := p.get(ctx, found.Keys)
	if err != nil {
		return nil, err
	}
	published, err := jwk.Parse(reply.Body, jwk.WithIgnoreParseError(true))
	if err != nil {
		return nil, fmt.Errorf("reading its keys: %w", err)
	}
	keys := jwk.NewSet()
	for _, key := range published.All() {
		// Anyone can sign with a secret that is published.
		if private, _ := jwk.IsPrivateKey(key); !private && key.KeyType() != jwa.OctetSeq() {
			_ = keys.AddKey(key) // fails only for one that is there already
		}
	}
	return keys, nil
}
