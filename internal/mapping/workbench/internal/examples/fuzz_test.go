package examples

import (
	"os"
	"regexp"
	"testing"
)

func FuzzParse(f *testing.F) {
	demo, err := os.ReadFile("../../../../../examples/demo/shop.test.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(demo)
	f.Add([]byte("examples: [{name: a, operation: quote, input: {items: {a: 1}}, result: {}}, {name: b, after: a, operation: place, failure: refused}]"))
	located := regexp.MustCompile(`^f:\d+: `)
	f.Fuzz(func(t *testing.T, content []byte) {
		all, err := Parse("f", content, func(string) ([]byte, error) { return nil, nil })
		if err == nil && len(all) == 0 || err != nil && !located.MatchString(err.Error()) {
			t.Fatalf("got %d examples, and %v", len(all), err)
		}
	})
}
