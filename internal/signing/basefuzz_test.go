package signing_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// No value may pass for a line of its own, or two messages could have one base.
func FuzzBase(f *testing.F) {
	f.Add(`("@method" "@query-param";name="a" "mapa";key="b" "mapa";sf "mapa";bs "@target-uri");created=1`, "a=%0A+1;2", "a=1, b=(x y);z")
	f.Add(`("mapa" "@query")`, "a", "1\n\"@query\": ?b")
	f.Add(`(1 "" "@status";req)`, "%", "")
	f.Fuzz(func(t *testing.T, text, query, line string) {
		members, _ := httpsfv.UnmarshalList([]string{text})
		for _, member := range members {
			input, isList := member.(httpsfv.InnerList)
			if !isList {
				continue
			}
			message := signing.Message{Method: "GET", Scheme: "https", Authority: "a.test", Target: &url.URL{RawQuery: query}, Header: http.Header{"Mapa": {line}}}
			if base, err := message.Base(input); err == nil && strings.Count(string(base), "\n") != len(input.Items) {
				t.Fatalf("%s has the base %q", text, base)
			}
		}
	})
}
