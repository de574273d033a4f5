package signing_test

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// A JWS has one spelling, or a used mandate could be sent again under another.
func FuzzParseJWS(f *testing.F) {
	f.Add("eyJhbGciOiJFUzI1NiJ9.e30.AAAA")
	f.Add("e30..")
	f.Fuzz(func(t *testing.T, compact string) {
		parsed, err := signing.ParseJWS(compact)
		if err == nil && (signing.Attach(signing.Detach(compact), parsed.Payload) != compact || !strings.HasPrefix(compact, parsed.Input+".")) {
			t.Fatalf("%q is read as %+v", compact, parsed)
		}
	})
}

func FuzzParsePublicKey(f *testing.F) {
	der, _ := signing.GenerateKey()
	own, _ := signing.ParseKey(der)
	f.Add([]byte(own.PublicJWK), make([]byte, 64))
	f.Add([]byte(`{"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "exp": 1e300, "x": "`+strings.Repeat("B", 42)+`A"}`), []byte{1})
	f.Add([]byte(`{"kty": "EC", "crv": "P-384", "x": "AA", "y": "", "d": "AQ", "key_ops": ["verify"]}`), []byte{})
	f.Fuzz(func(t *testing.T, document, signature []byte) {
		key, forSignatures := signing.ParsePublicKey(document)
		if !forSignatures {
			return
		}
		if key.Unusable == nil && (len(key.Thumbprint) != 43 || key.Algorithm == "") {
			t.Fatalf("%s is read as %+v", document, key)
		}
		if key.Verify([]byte("one"), signature) == nil && key.Verify([]byte("another"), signature) == nil {
			t.Fatalf("under %s, %x signs anything", document, signature)
		}
	})
}

// An @ and a $ stand for the body's SHA-256 and SHA-512.
func FuzzCheckDigest(f *testing.F) {
	for _, seed := range []string{"sha-256=:@:", "md5=:AA==:, sha-512=:$:;a=1", "sha-256=(:@:)", "sha-256", "sha-256=:@:, sha-256=::", ""} {
		f.Add(seed, []byte("{}"))
	}
	f.Fuzz(func(t *testing.T, pattern string, body []byte) {
		short, long := sha256.Sum256(body), sha512.Sum512(body)
		header := http.Header{"Content-Digest": {strings.NewReplacer("@", base64.StdEncoding.EncodeToString(short[:]), "$", base64.StdEncoding.EncodeToString(long[:])).Replace(pattern)}}
		if signing.CheckDigest(header, body) == nil && signing.CheckDigest(header, append(slices.Clone(body), ' ')) == nil {
			t.Fatalf("%q fits two bodies", header)
		}
	})
}
