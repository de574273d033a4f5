package wire

import (
	"net/url"
	"slices"
	"strings"
	"testing"
)

func FuzzWebURL(f *testing.F) {
	for _, seed := range []string{" HTTPS://loja.example/a b/é?c=%zz&d=%2F#e#f", "http://ação.example:80", "http://[::1]", "javascript:alert(1)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		link := WebURL(text)
		if link == "" {
			return
		}
		if address, err := url.Parse(link); err != nil || !strings.HasPrefix(address.Scheme, "http") || address.User != nil || strings.ContainsAny(link, "\"<> \r\n") || WebURL(link) != link {
			t.Fatalf("%q gives %q, and then %q, %v", text, link, WebURL(link), err)
		}
	})
}

// A card's number is found among any words, and under any name without being echoed.
func FuzzRefuseCardNumbers(f *testing.F) {
	f.Add("card", "tok", "fim")
	f.Add("4111111111111111", "4", "1")
	f.Fuzz(func(t *testing.T, name, before, after string) {
		const number = "4111111111111111"
		err := RefuseCardNumbers(map[string]any{name: []any{before + " " + number + " " + after}}, "$")
		if (err == nil) != slices.Contains(neverCards, name) || err != nil && strings.Contains(err.Error(), number) {
			t.Fatalf("between %q and %q, under %q: %v", before, after, name, err)
		}
	})
}

// With its security code or its expiry, a number still has the shape of one, but another checksum.
func TestACardsNumberIsFoundBesideOtherDigits(t *testing.T) {
	for text, want := range map[string]bool{"4111111111111111 123": true, "4111 1111 1111 1111 123": true, "4111111111111111 12": true, "4111111111111112 123": false} {
		if hasCardNumber(text) != want {
			t.Errorf("%s holds a card's number: %v", text, !want)
		}
	}
}
