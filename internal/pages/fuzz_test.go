package pages

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// What a form puts in a checkout is stored and sent on as JSON, so it must be text, and short.
func FuzzAnswers(f *testing.F) {
	all := url.Values{newAddressInput: {"1"}, shippingInput: {"pac"}}
	for _, input := range inputs {
		all.Set(input.Name, "Rua São João, 12 - Sé")
	}
	f.Add([]byte(all.Encode()))
	f.Add([]byte(destinationInput + "=a&" + shippingInput + "=pac"))
	f.Fuzz(func(t *testing.T, body []byte) {
		typed, ok := parseAnswers(body)
		if !ok {
			return
		}
		change := typed.change(commerce.Terms{Delivery: commerce.Delivery{Destinations: []commerce.Destination{{ID: "a"}}}})
		if text := fmt.Sprint(*change.Buyer, *change.Delivery); !utf8.ValidString(text) || strings.Contains(text, "\x00") || len(text) > 30_000 {
			t.Fatalf("%q gives %q", body, text)
		}
	})
}

func TestAFormWithWhatNoBrowserSendsIsRefused(t *testing.T) {
	for _, name := range []string{inputs[commerce.FieldCity].Name, destinationInput, shippingInput} {
		for value, want := range map[string]bool{"S%C3%A9": true, "S%E9": false, "a%00": false, strings.Repeat("a", longestChoice+1): false} {
			if _, ok := parseAnswers([]byte(name + "=" + value)); ok != want {
				t.Errorf("%s=%.20s is taken: %v", name, value, ok)
			}
		}
	}
}
