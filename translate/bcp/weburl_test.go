package bcp

import (
	"testing"

	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

func TestAShopsLinkBecomesAURIOrNothing(t *testing.T) {
	for link, want := range map[string]string{
		"https://loja.example/a%2Fb?z=1&a=%c3%a9+2#top": "https://loja.example/a%2Fb?z=1&a=%c3%a9+2#top",
		" HTTP://loja.example:8080 ":                    "http://loja.example:8080",
		"https://[2001:db8::1]/a":                       "https://[2001:db8::1]/a",
		"https://loja.example/100% café\xe9.png":        "https://loja.example/100%25%20caf%C3%A9%E9.png",
		"https://loja.example/?z=a b;c&flag&a[]=`%#x#y": "https://loja.example/?z=a%20b;c&flag&a%5B%5D=%60%25#x%23y",
		"https://loja.example/€\n?":                     "https://loja.example/%E2%82%AC%0A?",
		"https://café.example/":                         "https://caf%C3%A9.example/",
		"https://user:s3cret@loja.example/":             "",
		"https://loja .example/":                        "",
		"https://<loja>/":                               "",
		"https://:443/":                                 "",
		"//loja.example/a.png":                          "",
		"/a.png":                                        "",
		"javascript:alert(1)":                           "",
		"":                                              "",
	} {
		equal(t, wire.WebURL(link), want)
		c := readyCheckout()
		c.Quote.Items[0].ImageURL = link
		if d := showCheckout(t, c, allBut()); want == "" {
			d.has("line_items/0/item/image_url", absent)
		}
	}
}
