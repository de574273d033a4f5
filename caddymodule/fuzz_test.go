package caddymodule

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"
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

// fuzzDirective asks of another directive what FuzzBlock asks of bcp, and that what the
// Caddyfile takes is not refused later, where there is no line to name.
func fuzzDirective[H any](f *testing.F, parse httpcaddyfile.UnmarshalHandlerFunc, checkLoaded func(*H) error) {
	f.Fuzz(func(t *testing.T, text string) {
		tokens, err := caddyfile.Tokenize([]byte(text), "Caddyfile")
		if err != nil || len(tokens) == 0 {
			return
		}
		handler, err := parse(httpcaddyfile.Helper{Dispenser: caddyfile.NewDispenser(tokens)})
		if err != nil {
			if !strings.Contains(err.Error(), "Caddyfile:") {
				t.Fatalf("the error has no line: %v", err)
			}
			return
		}
		loaded := new(H)
		written, _ := json.Marshal(handler)
		err = errors.Join(caddy.StrictUnmarshalJSON(written, loaded), checkLoaded(loaded))
		if again, _ := json.Marshal(loaded); err != nil || !bytes.Equal(again, written) {
			t.Fatalf("%s is loaded as %s, %v", written, again, err)
		}
	})
}

func FuzzTenantsBlock(f *testing.F) {
	f.Add("bcp_tenants {\nencryption_keys {env.A} b\nallow public 10.0.0.0/8:80 shop.example\nupstream 10.0.0.5:8080\nfiles a.yaml\nlocked shop rules\n}")
	f.Add("bcp_tenants {\nencryption_keys a\ndefaults {\n" + aSeller + "\n" + aShop + "\nlimits {\nbody_size 2MiB\n}\n}\n}")
	fuzzDirective(f, parseTenants, func(loaded *Tenants) error {
		_, err := loaded.provider()
		return err
	})
}

func FuzzConsoleBlock(f *testing.F) {
	f.Add("bcp_console {\nsite loja.example ana rui\nsite outra \"bia lima\"\nsite outra eva\n}")
	f.Add("bcp_console {\nsite a ana\nsite b ana\n}")
	fuzzDirective(f, parseConsole, func(loaded *Console) error {
		_, err := loaded.siteLogins()
		return err
	})
}
