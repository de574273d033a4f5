package mapping_test

import (
	"bytes"
	"os"
	"regexp"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
)

// A whole mapping loads, or is refused with a place to look at.
func FuzzLoad(f *testing.F) {
	demo, err := os.ReadFile("../../examples/demo/shop.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(demo)
	f.Add([]byte("mapping: 1\nextends: vtex\nwithout: [search]\nquote: {steps: [{after: simulation, name: b, get: /b}]}"))
	f.Add([]byte("mapping: 1\ncharset: latin1\nnamespaces: {n: urn:n}\nquote: {steps: [{name: a, post: /a, soap: {body: {n:A: {'@b': 1}}}}]}"))
	located := regexp.MustCompile(`^[^:]+:\d+: |setting`)
	f.Fuzz(func(t *testing.T, content []byte) {
		h := host.System()
		h.ReadFile = func(string) ([]byte, error) { return content, nil }
		config := mapping.Config{File: "f", URL: "https://shop.example"}
		if bytes.Contains(content, []byte("  token:")) {
			config.Settings = map[string]string{"token": "t"}
		}
		if _, err := mapping.New(config, h); err != nil && !located.MatchString(err.Error()) {
			t.Fatalf("the error has no place: %v", err)
		}
	})
}
