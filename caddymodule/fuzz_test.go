package caddymodule

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
)

// A block is refused with its line, or gives settings that survive Caddy's JSON. Only its tokens
// are read, so that no input imports a file.
func FuzzBlock(f *testing.F) {
	for _, name := range []string{"access", "acp", "everything"} {
		content, err := os.ReadFile(filepath.Join("testdata", name+".caddyfile"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content[bytes.LastIndex(content, []byte("bcp {")):]))
	}
	f.Add("bcp {\nurl https://loja.example\n" + aSeller + "\n" + aShop + "\nlimits {\nbody_size 1e3EiB\n}\nlifetimes {\npix 9999999d\n}\n}")
	f.Fuzz(func(t *testing.T, text string) {
		tokens, err := caddyfile.Tokenize([]byte(text), "Caddyfile")
		if err != nil || len(tokens) == 0 {
			return
		}
		h, p := new(Handler), newParser(startedOn(tokens))
		if err = p.block(h.settings(p))(); err == nil {
			_, err = h.Resolve()
			err = p.locate(err)
		}
		if err != nil {
			if !strings.Contains(err.Error(), "Caddyfile:") {
				t.Fatalf("the error has no line: %v", err)
			}
			return
		}
		var loaded Handler
		written, _ := json.Marshal(h)
		err = json.Unmarshal(written, &loaded)
		if again, _ := json.Marshal(&loaded); err != nil || !bytes.Equal(again, written) {
			t.Fatalf("%s is loaded as %s, %v", written, again, err)
		}
	})
}

func FuzzQuoteToken(f *testing.F) {
	for _, seed := range []string{`Loja "A" {$HOME}`, "a\\", "`", "{env.A}", "<<A"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// The answers that init quotes are single lines.
		if strings.ContainsFunc(text, unicode.IsControl) {
			return
		}
		if token, err := quoteToken(text); err == nil && !readsBack(token, text) {
			t.Fatalf("%q is written as %s", text, token)
		}
	})
}
