package protocol

import (
	"encoding/json/v2"
	"maps"
	"slices"
	"testing"
)

// A URL is an identity, so its normal form must be its own normal form.
func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"HTTPS://Agente.Example:0443/a%2Fb?q=1#f", "http://[::1%25eth0]:80", "https://ação.example.:/é", "//a:1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, err := ParseURL(text)
		if err != nil {
			return
		}
		if again, err := ParseURL(address.String()); err != nil || again.String() != address.String() || address.Hostname() == "" {
			t.Fatalf("%q gives %q, and that gives %v, %v", text, address, again, err)
		}
	})
}

func depthOf(value any) (depth int) {
	inner, isNested := value.([]any)
	if object, isObject := value.(map[string]any); isObject {
		inner, isNested = slices.Collect(maps.Values(object)), true
	}
	if !isNested {
		return 0
	}
	for _, entry := range inner {
		depth = max(depth, depthOf(entry))
	}
	return depth + 1
}

func FuzzCheckNesting(f *testing.F) {
	f.Add([]byte(`{"a": [[{}]], "b": "[[[["}`))
	f.Add([]byte(`[[[1], "\"["], [{}]]`))
	f.Fuzz(func(t *testing.T, body []byte) {
		var value any
		if err := CheckNesting(body, 2, 1); json.Unmarshal(body, &value) == nil && (err != nil) != (depthOf(value) > 3) {
			t.Fatalf("%s gives %v", body, err)
		}
	})
}
