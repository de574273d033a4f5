package auth

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"unicode"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func FuzzHeaders(f *testing.F) {
	f.Add(`sig1=("@method" "content-digest";sf "bcp-agent";key="profile");created=1;keyid="k", b=?1`, `sig1=:AAAA:`, `profile="https://a.example/p";v=1`)
	f.Add(`a=(1 1.5 @1 %"%c3%a9")`, `a=(::)`, `profile=%"a", profile=("b")`)
	f.Fuzz(func(t *testing.T, input, value, agent string) {
		if profile, ok := profileMember([]string{agent}); ok && (len(profile) > len(agent) || strings.ContainsFunc(profile, unicode.IsControl)) {
			t.Fatalf("%q names %q", agent, profile)
		}
		signatures, err := parseSignatures(http.Header{"Signature-Input": {input}, "Signature": {value}})
		if _, typed := errors.AsType[*protocol.Error](err); typed == (len(signatures) > 0) || len(signatures) > maxSignatures {
			t.Fatalf("got %d signatures, and %v", len(signatures), err)
		}
		for _, s := range signatures {
			if s.covers("content-digest") && !strings.Contains(input, `"content-digest"`) || !strings.Contains(input, s.Label) {
				t.Fatalf("%q is read as %+v", input, s)
			}
		}
	})
}
