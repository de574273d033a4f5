package mapping_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json/v2"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/adapters"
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

func loadOnly(f *testing.F, sections string) *mapping.Shop {
	h := hostWith(complete(sections))
	h.Logger = slog.New(slog.DiscardHandler)
	shop, err := load("https://shop.example", h)
	if err != nil {
		f.Fatal(err)
	}
	return shop
}

// A webhook is taken with its own signature, whatever its body, and with no other proof.
func FuzzWebhook(f *testing.F) {
	f.Add([]byte(`{"id": [7, "7", "", 1e2]}`), "application/json", "sha256=00")
	f.Add([]byte("id=9&id=%zz"), "", "sha256=")
	f.Add([]byte("<?xml version='1.0' encoding='ISO-8859-1'?><a><pedido id='8'>n\xe3o</pedido></a>"), "text/xml; charset=utf-16", "")
	var shops []*mapping.Shop
	for _, orders := range []string{`body.id`, `xpath_all(body, "//pedido/@id")`} {
		shops = append(shops, loadOnly(f, `webhook: {verify: hmac_sha256, header: X-Proof, prefix: sha256=, secret: $(settings.key), orders: '$(`+orders+`)'}`))
	}
	f.Fuzz(func(t *testing.T, body []byte, contentType, other string) {
		own := "sha256=" + hex.EncodeToString(signature(string(body)))
		for _, shop := range shops {
			notify := func(proof string) ([]string, error) {
				return shop.ChangedOrders(adapters.Notification{Header: http.Header{"X-Proof": {proof}, "Content-Type": {contentType}}, Body: body})
			}
			if ids, err := notify(other); (err == nil || ids != nil) && !strings.EqualFold(other, own) {
				t.Fatalf("%q passes for the signature of %q", other, body)
			}
			if ids, err := notify(own); err != nil || slices.Contains(ids, "") || !slices.Equal(ids, slices.Compact(slices.Sorted(slices.Values(ids)))) {
				t.Fatalf("%q is about %q, %v", body, ids, err)
			}
		}
	})
}

// Anyone chooses a callback's path, which stays text in the reply.
func FuzzCallback(f *testing.F) {
	f.Add(`pvt/orders/"}$(settings.key){env.HOME}/cancel`)
	f.Add("\xff//\x00")
	shop := loadOnly(f, `callback: {json: {path: $(path)}}`)
	f.Fuzz(func(t *testing.T, path string) {
		var said map[string][]string
		reply, err := shop.Acknowledge(strings.Split(path, "/"))
		if err != nil && !utf8.ValidString(path) {
			return
		}
		if err != nil || json.Unmarshal(reply, &said) != nil || len(said) != 1 || strings.Join(said["path"], "/") != string([]rune(path)) {
			t.Fatalf("%q gets %s, %v", path, reply, err)
		}
	})
}
