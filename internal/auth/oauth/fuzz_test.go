package oauth

import (
	"encoding/json/v2"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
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
