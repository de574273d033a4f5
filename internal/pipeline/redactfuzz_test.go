package pipeline

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Wherever a body has the card's token as a value, however spelt, it is gone from what is kept.
func FuzzRedact(f *testing.F) {
	const token = "tok_1"
	f.Add([]byte(`{"a": ["x tok\u005f1"], "credential": {"type": "pix_charge", "code": "tok_1"}, "Card-Number": 1, "b": {"number": 4242424242424242}}`))
	f.Add([]byte(`{"a": "tok_1", "a": 1}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		card := &commerce.CardChoice{Token: token}
		kept, changed := redact(body, card)
		if again, _ := redact(kept, card); !changed && !bytes.Equal(kept, body) || !bytes.Equal(again, kept) {
			t.Fatalf("%s gives %s, and then %s", body, kept, again)
		}
		for from := jsontext.NewDecoder(bytes.NewReader(kept)); ; {
			container, length := from.StackIndex(from.StackDepth())
			read, err := from.ReadToken()
			if err != nil {
				return
			}
			if isName := container == '{' && length%2 == 0; !isName && strings.Contains(read.String(), token) {
				t.Fatalf("%s gives %s", body, kept)
			}
		}
	})
}
