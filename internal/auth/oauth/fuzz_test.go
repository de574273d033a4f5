package oauth

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
)

func FuzzClaims(f *testing.F) {
	f.Add([]byte(`{"aud": ["a"], "exp": 1e300, "azp": "c", "sub": "s", "scope": "x y", "scp": ["z"], "email": "e", "email_verified": true, "cnf": {"x5t#S256": "h"}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		var read claims
		if json.Unmarshal(payload, &read) != nil {
			return
		}
		token, err := read.judge(config.TokenIssuer{Audience: "a"}, time.Now())
		_, elsewhere := read.judge(config.TokenIssuer{Audience: "\xff"}, time.Now())
		if _, typed := errors.AsType[Invalid](err); elsewhere == nil || !typed && (token.Client == "" || token.Subject == token.Client || slices.Contains(token.Scopes, "")) {
			t.Fatalf("%s gives %+v, %v", payload, token, err)
		}
	})
}

type answering func(*http.Request) []byte

func (answer answering) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(answer(r)))}, nil
}

// Whatever a provider publishes, nothing is sent in the clear or for another issuer, no key that
// anyone can sign with is kept, and what is logged stays short. No call leaves the process.
func FuzzMetadata(f *testing.F) {
	const issuer = "https://login.example"
	f.Add([]byte(`{"issuer": "`+issuer+`", "jwks_uri": "https://login.example/k", "introspection_endpoint": "https://login.example/i", "scopes_supported": ["a"]}`),
		[]byte(`{"active": true, "token_type": "Bearer", "keys": [{"kty": "oct", "k": "YQ"}, {"kty": "OKP", "crv": "Ed25519", "x": "BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBA"}]}`))
	f.Add([]byte(`{"issuer": "`+issuer+`", "jwks_uri": "http://localhost.example/k", "introspection_endpoint": "http://localhost@login.example/i"}`), []byte(`{"kty": "oct", "k": "YQ"}`))
	f.Add([]byte(`{"issuer": "`+strings.Repeat("a", 3000)+`"}`), []byte(nil))
	f.Add([]byte(`{"issuer": "`+issuer+`", "jwks_uri": "https://login.example/k"}`), []byte(`{"kty": "`+strings.Repeat("a", 3000)+`"}`))
	f.Fuzz(func(t *testing.T, published, other []byte) {
		var log bytes.Buffer
		calls, h := 0, host.System()
		h.Logger = slog.New(slog.NewTextHandler(&log, nil))
		h.Intercept = func(http.RoundTripper) http.RoundTripper {
			return answering(func(r *http.Request) []byte {
				if r.URL.Scheme != "https" && !config.IsLoopback(r.URL.Hostname()) {
					t.Errorf("%s leads to %s", published, r.URL)
				}
				if calls++; calls == 1 {
					return published
				}
				return other
			})
		}
		p, err := NewProvider(config.TokenIssuer{Issuer: issuer, ClientID: "c", ClientSecret: "s"}, h, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		p.ExpectLinking([]string{"a"})
		relayed, err := p.Metadata(t.Context())
		var members map[string]jsontext.Value
		var named string
		if err == nil && (!bytes.Equal(relayed, published) || json.Unmarshal(relayed, &members) != nil || json.Unmarshal(members["issuer"], &named) != nil || named != issuer) {
			t.Fatalf("%s is relayed as %s", published, relayed)
		}
		if err == nil {
			_, _ = p.introspect(t.Context(), "token") // for where it is sent
			keys, err := p.fetchKeys(t.Context())
			if err != nil {
				_ = p.conceal(t.Context(), err)
			} else if written, _ := json.Marshal(keys); bytes.Contains(written, []byte(`"kty":"oct"`)) {
				t.Fatalf("%s gives the keys %s", other, written)
			}
		}
		for line := range strings.Lines(log.String()) {
			if utf8.RuneCountInString(line) > 2000 {
				t.Fatalf("%s and %s log %s", published, other, line)
			}
		}
	})
}
