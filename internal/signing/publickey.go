package signing

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"filippo.io/edwards25519"
	"github.com/lestrrat-go/jwx/v4/jwk"
)

// PublicKey is a key that a peer publishes for its signatures.
type PublicKey struct {
	ID string
	// Unusable tells why the key cannot verify anything, or is nil. The members
	// below are set only if it is nil.
	Unusable error
	// Thumbprint is that of RFC 7638, and Algorithm the name in RFC 9421.
	Thumbprint string
	Algorithm  string
	// JWK is the key as it was published.
	JWK string
	raw any
	// jose has the names that a JWS may give its algorithm.
	jose []string
	// Each is nil unless the JWK has a number for it.
	notBefore, expires *float64
}

type publishedKey struct {
	ID    string   `json:"kid"`
	Type  string   `json:"kty"`
	Curve string   `json:"crv"`
	Alg   string   `json:"alg"`
	Use   string   `json:"use"`
	Ops   []string `json:"key_ops"`
	// These are no part of JOSE, so a profile may have anything in them.
	NotBefore any `json:"nbf"`
	Expires   any `json:"exp"`
}

// ParsePublicKey reads one JWK. It returns false for one that is not meant for
// verifying signatures.
func ParsePublicKey(document []byte) (PublicKey, bool) {
	var published publishedKey
	if json.Unmarshal(document, &published) != nil || (published.Use != "" && published.Use != "sig") ||
		(published.Ops != nil && !slices.Contains(published.Ops, "verify")) {
		return PublicKey{}, false
	}
	key := PublicKey{ID: published.ID, notBefore: seconds(published.NotBefore), expires: seconds(published.Expires)}
	key.Unusable = key.load(published, document)
	return key, true
}

// seconds reads a time. Cloudflare's example directory, which others copy, counts
// milliseconds; no time in seconds is that large before the year 5000.
func seconds(member any) *float64 {
	value, isNumber := member.(float64)
	if !isNumber {
		return nil
	}
	if value > 1e11 {
		value /= 1000
	}
	return &value
}

// curves lists what is verified: the JOSE names that a key may state, and the
// RFC 9421 name that a signature may.
var curves = map[[2]string]struct {
	jose      []string
	algorithm string
}{
	{"EC", "P-256"}:    {[]string{"ES256"}, "ecdsa-p256-sha256"},
	{"EC", "P-384"}:    {[]string{"ES384"}, "ecdsa-p384-sha384"},
	{"OKP", "Ed25519"}: {[]string{"EdDSA", "Ed25519"}, "ed25519"},
}

func (k *PublicKey) load(published publishedKey, document []byte) error {
	curve, ok := curves[[2]string{published.Type, published.Curve}]
	if !ok {
		return fmt.Errorf("kty %.20q with crv %.20q is not supported; use ES256, ES384 or Ed25519", published.Type, published.Curve)
	}
	if published.Alg != "" && !slices.Contains(curve.jose, published.Alg) {
		return fmt.Errorf("alg %.20q does not go with crv %s", published.Alg, published.Curve)
	}
	parsed, err := jwk.ParseKey(document)
	if err != nil {
		return fmt.Errorf("it is not a valid JWK: %w", err)
	}
	if k.Thumbprint, err = thumbprint(parsed); err != nil {
		return err
	}
	raw, err := jwk.Export[any](parsed)
	if err != nil {
		return fmt.Errorf("it is not a valid JWK: %w", err)
	}
	switch public := raw.(type) {
	case *ecdsa.PublicKey:
	case ed25519.PublicKey:
		point, err := new(edwards25519.Point).SetBytes(public)
		if err != nil {
			return fmt.Errorf("it is not a valid JWK: %w", err)
		}
		if point.MultByCofactor(point).Equal(edwards25519.NewIdentityPoint()) == 1 {
			return errors.New("it is a point of small order, so anyone can sign with it")
		}
	default:
		return errors.New("it is published with its private part, so anyone can sign with it")
	}
	k.Algorithm, k.JWK, k.raw, k.jose = curve.algorithm, string(document), raw, curve.jose
	return nil
}
