package steps

import (
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

func isText(v any) bool {
	switch v := v.(type) {
	case string:
		return utf8.ValidString(v)
	case value.Element:
		return utf8.ValidString(v.String())
	case []any:
		return !slices.ContainsFunc(v, func(entry any) bool { return !isText(entry) })
	case map[string]any:
		return isText(slices.Collect(maps.Values(v)))
	}
	return true
}

// In every format and charset, a reply becomes UTF-8 or is unreadable.
func FuzzReadReply(f *testing.F) {
	f.Add([]byte(`<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><s:Fault><faultcode>s:Client.A</faultcode></s:Fault></s:Body></s:Envelope>`), "text/xml")
	f.Add([]byte("<?xml version='1.0' encoding='latin1'?><a>n\xe3o</a>"), "")
	f.Add([]byte("a=n%E3o&a=2"), "text/plain; charset=windows-1252")
	f.Add([]byte("\xff\xfe[\x001\x00]\x00"), "application/json; charset=shift_jis")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		for _, format := range []string{"json", "form", "xml", "soap", "text"} {
			r := readReply(host.Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: body}, format, charset{})
			if !isText(r.body) || r.unreadable != nil && (r.body != nil || r.fault != "") || len(r.fault.loggable()) > 200 {
				t.Fatalf("as %s, %q gives %q, %q, %v", format, body, r.body, r.fault, r.unreadable)
			}
		}
	})
}

// A page that a Link header names is asked of the shop, below its URL, or not at all.
func FuzzNextPage(f *testing.F) {
	f.Add(`</api/p?a=1,2>; title="a, b"; rel="prev next", <b>; rel=last`)
	f.Add(`</api/%2e%2e/admin>;REL=next`)
	f.Add(`<//other.example/api/>;rel=next`)
	f.Fuzz(func(t *testing.T, header string) {
		link, err := nextInHeader(header)
		if err != nil || link == "" {
			return
		}
		var first step
		first.request.address.base = &url.URL{Scheme: "https", Host: "shop.example", Path: "/api"}
		next, err := first.following(link)
		if err != nil {
			return
		}
		if target := next.request.link; target.Host != "shop.example" || !strings.HasPrefix(path.Clean(target.Path)+"/", "/api/") {
			t.Fatalf("%q leads to %s", header, target)
		}
	})
}
