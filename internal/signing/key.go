// Package signing signs and verifies HTTP messages (RFC 9421) as BCP has it, and JWS.
package signing

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/lestrrat-go/jwx/v4/jwk"
)

// Key is a private ES256 key, the one algorithm that every peer verifies.
type Key struct {
	// ID is the RFC 7638 thumbprint.
	ID string
	// PublicJWK is the key as a profile publishes it.
	PublicJWK jsontext.Value
	Public    PublicKey
	private   *ecdsa.PrivateKey
}

// GenerateKey makes a key, in the PKCS #8 form that ParseKey reads.
func GenerateKey() ([]byte, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return x509.MarshalPKCS8PrivateKey(private)
}

// ParseKey reads a key in PKCS #8 form.
func ParseKey(der []byte) (*Key, error) {
	parsed, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, fmt.Errorf("reading the signing key: %w", err)
	}
	private, ok := parsed.(*ecdsa.PrivateKey)
	if !ok || private.Curve != elliptic.P256() {
		return nil, errors.New("the signing key is not a P-256 key")
	}
	public, err := jwk.Import[jwk.Key](&private.PublicKey)
	if err != nil {
		return nil, err
	}
	key := &Key{private: private}
	if key.ID, err = thumbprint(public); err != nil {
		return nil, err
	}
	err = errors.Join(public.Set(jwk.KeyIDKey, key.ID), public.Set(jwk.KeyUsageKey, "sig"), public.Set(jwk.AlgorithmKey, "ES256"))
	if err != nil {
		return nil, err
	}
	if key.PublicJWK, err = json.Marshal(public); err != nil {
		return nil, err
	}
	key.Public, _ = ParsePublicKey(key.PublicJWK)
	return key, key.Public.Unusable
}

func thumbprint(key jwk.Key) (string, error) {
	sum, err := key.Thumbprint(crypto.SHA256)
	return base64.RawURLEncoding.EncodeToString(sum), err
}
