package tree

import (
	"reflect"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// What is shown of a call must be what was sent.
func FuzzFromJSON(f *testing.F) {
	f.Add(`{"b": [1.10, null, true, "é\n"], "a": {}, "a": []}`)
	f.Fuzz(func(t *testing.T, text string) {
		read, err := FromJSON(text)
		if err != nil {
			return
		}
		if again, err := FromJSON(read.JSON()); err != nil || !reflect.DeepEqual(again, read) {
			t.Fatalf("%s is written as %s: %v", text, read.JSON(), err)
		}
	})
}

func FuzzFromXML(f *testing.F) {
	f.Add(`<n:a xmlns:n="urn:n" b="1"><c>x</c><c/> y </n:a>`)
	f.Fuzz(func(t *testing.T, text string) {
		read, err := FromXML(text, source.Position{})
		if err != nil {
			return
		}
		if commented, err := FromXML(text+"<!-- a -->", source.Position{}); err != nil || !reflect.DeepEqual(commented, read) {
			t.Fatalf("a comment changes %s: %v", text, err)
		}
	})
}
