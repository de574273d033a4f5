package signing_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() *signing.Key { return must(signing.ParseKey(must(signing.GenerateKey()))) }

func members(key *signing.Key) (jwk map[string]string) {
	err := json.Unmarshal(key.PublicJWK, &jwk)
	return must(jwk, err)
}

// wantSigned verifies with the standard library alone that the header has an
// ES256 signature over exactly these pairs of a component and its value.
func wantSigned(t *testing.T, key *signing.Key, header http.Header, pairs ...string) {
	t.Helper()
	var base string
	var names []string
	for pair := range slices.Chunk(pairs, 2) {
		base += fmt.Sprintf("%q: %s\n", pair[0], pair[1])
		names = append(names, `"`+pair[0]+`"`)
	}
	input := header.Get("Signature-Input")
	if !regexp.MustCompile(`^sig1=\(` + strings.Join(names, " ") + `\);created=\d+;keyid="` + key.ID + `"$`).MatchString(input) {
		t.Fatalf("got %s, want %v with created and keyid, and no alg", input, names)
	}
	jwk, decode := members(key), base64.RawURLEncoding.DecodeString
	public := must(ecdsa.ParseUncompressedPublicKey(elliptic.P256(), slices.Concat([]byte{4}, must(decode(jwk["x"])), must(decode(jwk["y"])))))
	hash := sha256.Sum256([]byte(base + `"@signature-params": ` + strings.TrimPrefix(input, "sig1=")))
	raw := must(base64.StdEncoding.DecodeString(strings.Split(header.Get("Signature"), ":")[1]))
	if len(raw) != 64 || !ecdsa.Verify(public, hash[:], new(big.Int).SetBytes(raw[:32]), new(big.Int).SetBytes(raw[32:])) {
		t.Errorf("the signature of %d bytes does not verify over\n%s", len(raw), base)
	}
}

func TestAKeyIsPublishedUnderItsThumbprintWithoutItsSecret(t *testing.T) {
	der := must(signing.GenerateKey())
	key := must(signing.ParseKey(der))
	jwk := members(key)
	sum := sha256.Sum256(fmt.Appendf(nil, `{"crv":"P-256","kty":"EC","x":%q,"y":%q}`, jwk["x"], jwk["y"]))
	id := base64.RawURLEncoding.EncodeToString(sum[:])
	want := map[string]string{"kid": id, "kty": "EC", "crv": "P-256", "alg": "ES256", "use": "sig", "x": jwk["x"], "y": jwk["y"]}
	if key.ID != id || !maps.Equal(jwk, want) {
		t.Errorf("got %s as %v, want %v", key.ID, jwk, want)
	}
	if again := must(signing.ParseKey(der)); string(again.PublicJWK) != string(key.PublicJWK) {
		t.Errorf("read again, the key is published as %s", again.PublicJWK)
	}
}

func TestOnlyAP256KeySigns(t *testing.T) {
	p384 := must(x509.MarshalPKCS8PrivateKey(must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))))
	for cause, der := range map[string][]byte{"not a P-256 key": p384, "reading the signing key": p384[:20]} {
		if _, err := signing.ParseKey(der); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestAResponseIsSignedWithItsStatusAndAnyBody(t *testing.T) {
	key, header := newKey(), http.Header{}
	if err := key.SignResponse(http.StatusNoContent, header, nil); err != nil {
		t.Fatal(err)
	}
	wantSigned(t, key, header, "@status", "204")

	header.Set("Content-Type", "application/json")
	if err := key.SignResponse(http.StatusCreated, header, body); err != nil {
		t.Fatal(err)
	}
	wantSigned(t, key, header, "@status", "201", "content-digest", sha256Digest, "content-type", "application/json")

	public, _ := signing.ParsePublicKey(key.PublicJWK)
	for status, valid := range map[int]bool{201: true, 200: false} {
		if err := public.VerifyResponse("sig1", &http.Response{StatusCode: status, Header: header}); (err == nil) != valid {
			t.Errorf("verified as a %d: %v", status, err)
		}
	}
}

func TestARequestIsSignedWithItsTargetAndTheGivenHeaders(t *testing.T) {
	key := newKey()
	request := must(http.NewRequest(http.MethodPost, "https://agent.test:8443/hooks/a%2Fb?token=x%20y", nil))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", "w1")
	if err := key.SignRequest(request, body, "webhook-id"); err != nil {
		t.Fatal(err)
	}
	wantSigned(t, key, request.Header, "@method", "POST", "@authority", "agent.test:8443", "@path", "/hooks/a%2Fb", "@query", "?token=x%20y",
		"webhook-id", "w1", "content-digest", sha256Digest, "content-type", "application/json")

	request = must(http.NewRequest(http.MethodGet, "https://agent.test/p", nil))
	if err := key.SignRequest(request, nil); err != nil {
		t.Fatal(err)
	}
	wantSigned(t, key, request.Header, "@method", "GET", "@authority", "agent.test", "@path", "/p")
}

func TestWhatCannotBeSignedGetsNoSignatureHeader(t *testing.T) {
	key, request := newKey(), must(http.NewRequest(http.MethodGet, "https://agent.test/p", nil))
	if err := key.SignRequest(request, nil, "webhook-id"); err == nil || request.Header["Signature"] != nil {
		t.Errorf("without a header to cover: got %v and %v", err, request.Header)
	}
	header := http.Header{}
	if err := key.SignResponse(http.StatusOK, header, body); err == nil || header["Signature"] != nil {
		t.Errorf("without a content type: got %v and %v", err, header)
	}
}

func TestAQueryIsSignedAsItStands(t *testing.T) {
	key, request := newKey(), must(http.NewRequest(http.MethodPost, "https://agent.test?token=10%;v=1", nil))
	if err := key.SignRequest(request, nil); err != nil {
		t.Fatal(err)
	}
	wantSigned(t, key, request.Header, "@method", "POST", "@authority", "agent.test", "@path", "/", "@query", "?token=10%;v=1")
}
