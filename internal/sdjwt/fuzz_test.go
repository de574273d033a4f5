package sdjwt

import (
	"encoding/json/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// The token is put together here, since no mutation would find a digest. An @ and a $ stand
// for those of the two disclosures.
func FuzzParse(f *testing.F) {
	f.Add(`{"_sd": [@], "list": [{"...": $}]}`, name, entry, "")
	f.Add(`{"delegate_payload": [{"...": @}]}`, `["s", {"_sd": [$], "cnf": {"jwk": {}}}]`, name, unsigned(`{"iat": 1}`))
	f.Add(`{"_sd": [@], "_sd_alg": "sha-256"}`, `["s", "a", [{"...": $}]]`, `["s", {"_sd": []}]`, "~~")
	der, _ := signing.GenerateKey()
	key, _ := signing.ParseKey(der)
	issuer, _ := signing.ParsePublicKey(key.PublicJWK)
	f.Fuzz(func(t *testing.T, payload, outer, inner, rest string) {
		outer = strings.ReplaceAll(outer, "$", digestOf(inner))
		payload = strings.NewReplacer("@", digestOf(outer), "$", digestOf(inner)).Replace(payload)
		token, err := Parse(unsigned(payload, outer, inner) + rest)
		if err != nil {
			return
		}
		if _, err := token.Verify(issuer, time.Now()); err == nil {
			t.Fatal("a token with no signature verifies")
		}
		swapped, err := Parse(unsigned(payload, inner, outer) + rest)
		if err != nil || !reflect.DeepEqual(swapped.links[0].Claims, token.links[0].Claims) {
			t.Fatalf("the order of the disclosures counts: %v", err)
		}
		if claims, _ := json.Marshal(token.links[0].Claims); strings.Contains(string(claims), `{"_sd":`) || strings.Contains(string(claims), `,"_sd":`) {
			t.Fatalf("digests are left in %s", claims)
		}
	})
}
