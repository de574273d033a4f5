package negotiation

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

// The cache is bounded by footprints, so all that is kept must be in them.
func FuzzDocuments(f *testing.F) {
	const keys = `"keys": [{"kid": "a", "kty": "OKP", "crv": "Ed25519", "x": "BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBA"}]`
	f.Add([]byte(`{"ucp": {"version": "2026-04-08", "capabilities": {"com.acme.a": [{"version": "2026-04-08", "schema": "https://acme.com/a", "config": {"webhook_url": "https://acme.com/w"}}]},
		"payment_handlers": {"com.acme.b": [{"id": "b", "version": "2026-04-08", "schema": "https://acme.com/b", "available_instruments": [{"type": "card", "constraints": {"brands": ["Elo"]}}]}]}}, `+keys+`}`),
		`a=("@authority";req);created=1;expires=99999999999;keyid="k";tag="http-message-signatures-directory"`)
	f.Add([]byte(`{"client_id": "https://acme.com/", "jwks": {`+keys+`}}`), "")
	f.Fuzz(func(t *testing.T, body []byte, signatureInput string) {
		request := httptest.NewRequest(http.MethodGet, "https://acme.com/", nil)
		response := &http.Response{Header: http.Header{"Content-Type": {directoryType}, "Signature-Input": {signatureInput}}}
		for _, format := range []KeyFormat{"", JWKS, ClientMetadata, Directory} {
			profile, err := format.parse(request, response, body, time.Now())
			if err != nil {
				continue
			}
			kept := len(profile.keysURL)
			for _, key := range profile.keys {
				kept += len(key.ID) + len(key.JWK)
			}
			for _, entry := range slices.Concat(slices.AppendSeq(slices.Collect(maps.Values(profile.capabilities)), maps.Values(profile.handlers))...) {
				kept += len(entry.version + entry.webhookURL + strings.Join(entry.instruments, "") + strings.Join(entry.brands, ""))
			}
			if format == Directory || len(profile.keys) > maxKeys || kept > profile.footprint {
				t.Fatalf("as %q, with no signature, %s is read as %+v", format, body, profile)
			}
		}
	})
}

func FuzzIsBound(f *testing.F) {
	f.Add("com.acme.a", "https://ACME.com.:443/a")
	f.Add("com.acme.a", `https://evil.example\@acme.com/#.acme.com`)
	f.Fuzz(func(t *testing.T, name, schemaURL string) {
		if !IsBound(name, schemaURL) {
			return
		}
		if address, err := url.Parse(schemaURL); err != nil || address.Scheme != "https" || address.User != nil || strings.Count(name, ".") < 2 || IsBound("x"+name, schemaURL) {
			t.Fatalf("%s is bound to %q", name, schemaURL)
		}
	})
}
