package signing_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/dunglas/httpsfv"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// fuzzedList builds components from a byte each: text, changed at random, is seldom a
// structured list any more, and so would not reach the code that reads components.
func fuzzedList(picks []byte, member string) httpsfv.InnerList {
	names := []string{"@method", "@scheme", "@authority", "@path", "@query", "@query-param", "@request-target", "@target-uri", "@status", "mapa", "Mapa", "host", member}
	parameters := [][]string{nil, {"req"}, {"sf"}, {"bs"}, {"key"}, {"name"}, {"key", "sf"}, {"bs", "key"}, {"req", "name"}, {member}}
	list := httpsfv.InnerList{Params: httpsfv.NewParams()}
	for _, pick := range picks {
		item := httpsfv.NewItem(names[int(pick)%len(names)])
		for _, name := range parameters[int(pick)/len(names)%len(parameters)] {
			if item.Params.Add(name, true); name == "key" || name == "name" {
				item.Params.Add(name, member)
			}
		}
		list.Items = append(list.Items, item)
	}
	return list
}

// No value may pass for a line of its own, or two messages could have one base.
func FuzzBase(f *testing.F) {
	f.Add([]byte{0, 7, 35, 48, 61, 70}, "a", "/a\n", "a=%0A+1;2", "a=1, b=(x y);z")
	f.Add([]byte{9, 4}, "", "", "a", "1\n\"@query\": ?b")
	f.Add([]byte{12, 21}, "a\nb", "", "%", "")
	f.Fuzz(func(t *testing.T, picks []byte, member, path, query, line string) {
		input := fuzzedList(picks, member)
		request := signing.Message{Method: "GET", Scheme: "https", Authority: "a.test", Target: &url.URL{Path: path, RawQuery: query}, Header: http.Header{"Mapa": {line}}}
		for _, message := range []signing.Message{request, {Status: 200, Header: request.Header, Request: &request}} {
			base, err := message.Base(input)
			if err == nil && (strings.Count(string(base), "\n") != len(input.Items) || strings.Contains(string(base), "\r")) {
				t.Fatalf("the base is %q", base)
			}
		}
	})
}
