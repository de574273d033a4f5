package weburl

import (
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{" Loja.Example.com.br/a?b ", "localhost:8080", "[::1]", "https://ana:s3cret@loja.example"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, err := Parse(text)
		if err != nil {
			if strings.Contains(err.Error(), "s3cret") {
				t.Fatalf("the error quotes the text: %v", err)
			}
			return
		}
		if again, err := ParseOrigin(Origin(address)); err != nil || Origin(again) != Origin(address) {
			t.Fatalf("%q gives %q, whose origin gives %v, %v", text, address, again, err)
		}
	})
}
