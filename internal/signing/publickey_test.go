package signing_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json/v2"
	"maps"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

type object = map[string]any

func TestWhichPublishedKeysVerify(t *testing.T) {
	encode := base64.RawURLEncoding.EncodeToString
	der := must(signing.GenerateKey())
	point, secret := members(must(signing.ParseKey(der))), must(must(x509.ParsePKCS8PrivateKey(der)).(*ecdsa.PrivateKey).Bytes())
	ec := object{"kid": "k", "kty": "EC", "crv": "P-256", "x": point["x"], "y": point["y"]}
	seed := make([]byte, ed25519.SeedSize)
	okp := object{"kid": "k", "kty": "OKP", "crv": "Ed25519", "x": encode(ed25519.NewKeyFromSeed(seed).Public().(ed25519.PublicKey))}

	for _, c := range []struct {
		jwk, change object
		// want is the algorithm, "skipped", or part of why the key is unusable.
		want string
	}{
		{ec, nil, "ecdsa-p256-sha256"},
		{ec, object{"alg": "ES256", "use": "sig", "key_ops": []string{"verify"}, "ext": true}, "ecdsa-p256-sha256"},
		{okp, object{"alg": "EdDSA"}, "ed25519"},
		{okp, object{"alg": "Ed25519"}, "ed25519"},

		{ec, object{"use": "enc"}, "skipped"},
		{ec, object{"use": "tls"}, "skipped"},
		{ec, object{"key_ops": []string{"sign"}}, "skipped"},
		{ec, object{"key_ops": []string{}}, "skipped"},
		{ec, object{"kid": 1}, "skipped"},

		{ec, object{"kty": "RSA"}, "not supported"},
		{ec, object{"kty": "oct", "k": encode(seed)}, "not supported"},
		{ec, object{"crv": "P-521"}, "not supported"},
		{okp, object{"crv": "X25519"}, "not supported"},
		{ec, object{"alg": "ES384"}, "does not go with"},
		{okp, object{"alg": "none"}, "does not go with"},
		{ec, object{"crv": "P-384"}, "not a valid JWK"},
		{ec, object{"y": point["x"]}, "not a valid JWK"},
		{okp, object{"x": "AAAA"}, "not a valid JWK"},
		{ec, object{"d": encode(secret)}, "private part"},
		{okp, object{"d": encode(seed)}, "private part"},
	} {
		jwk := maps.Clone(c.jwk)
		maps.Copy(jwk, c.change)
		key, forSignatures := signing.ParsePublicKey(must(json.Marshal(jwk)))
		got := key.Algorithm
		if !forSignatures {
			got = "skipped"
		} else if key.Unusable != nil {
			got = key.Unusable.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s with %v: got %q, want %q", c.jwk["kty"], c.change, got, c.want)
		}
	}
}

func TestAKeyUnderWhichAnySignatureCouldPassIsUnusable(t *testing.T) {
	// The neutral point, and one of order four.
	for _, x := range []string{"AQ" + strings.Repeat("A", 41), strings.Repeat("A", 43)} {
		key, _ := signing.ParsePublicKey([]byte(`{"kty":"OKP","crv":"Ed25519","x":"` + x + `"}`))
		if key.Unusable == nil || !strings.Contains(key.Unusable.Error(), "small order") {
			t.Errorf("%s: got %v", x, key.Unusable)
		}
	}
}
