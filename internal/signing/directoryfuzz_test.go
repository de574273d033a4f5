package signing_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// A key that signs whatever it is shown is taken once, at its own host and in its own time.
func FuzzDirectory(f *testing.F) {
	const now = 1000
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	jwk := fmt.Appendf(nil, `{"kty": "OKP", "crv": "Ed25519", "alg": "ed25519", "x": %q}`, base64.RawURLEncoding.EncodeToString(private.Public().(ed25519.PublicKey)))
	own, _ := signing.ParsePublicKey(bytes.Replace(jwk, []byte(`"alg": "ed25519",`), nil, 1))
	const authority = 2 + 13 // "@authority";req, for fuzzedList
	f.Add([]byte{authority}, int64(now), int64(now), "", jwk)
	f.Add([]byte{authority, 8}, int64(now+301), int64(now+400), `b=("@authority";req);keyid=1, `, jwk)
	f.Add([]byte{8}, int64(1), int64(now-1), `a=?1, `, jwk)
	f.Fuzz(func(t *testing.T, picks []byte, created, expires int64, before string, listed []byte) {
		input := fuzzedList(picks, "a")
		input.Params.Add("created", created)
		input.Params.Add("expires", expires)
		input.Params.Add("keyid", own.Thumbprint)
		input.Params.Add("tag", "http-message-signatures-directory")
		header, target := http.Header{}, httptest.NewRequest(http.MethodGet, "https://a.test/", nil).URL
		asked := signing.Message{Method: http.MethodGet, Scheme: "https", Authority: "a.test", Target: target}
		base, err := signing.Message{Status: http.StatusOK, Header: header, Request: &asked}.Base(input)
		if err != nil {
			return
		}
		written, _ := httpsfv.Marshal(input) // the base ends with it
		header.Set("Signature-Input", before+"a="+written)
		header.Set("Signature", "a=:"+base64.StdEncoding.EncodeToString(ed25519.Sign(private, base))+":")
		takenAt := func(address string) bool {
			directory, err := signing.ReadDirectory(httptest.NewRequest(http.MethodGet, address, nil), &http.Response{StatusCode: http.StatusOK, Header: header}, nil, time.Unix(now, 0))
			if err != nil {
				return false
			}
			key, taken := directory.ParseKey(listed)
			if _, again := directory.ParseKey(listed); again || taken && key.ID != own.Thumbprint {
				t.Fatalf("%s is taken as %q, and again: %t", listed, key.ID, again)
			}
			return taken
		}
		timely := created > 0 && created <= now+300 && expires >= now
		plain := before == "" && bytes.Equal(listed, jwk) && bytes.Equal(picks, []byte{authority})
		if taken := takenAt("https://a.test/"); taken && !timely || !taken && timely && plain || takenAt("https://b.test/") {
			t.Fatalf("with %s, %s is taken: %t, or it is at another host", header.Get("Signature-Input"), listed, taken)
		}
	})
}
