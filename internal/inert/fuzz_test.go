package inert

import (
	"bytes"
	"errors"
	"html"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzText(f *testing.F) {
	f.Add("{{{include \"a\"}} \x1b[2J\r\n\u202e\xff")
	f.Add("<script>{{{{</script>{{")
	f.Fuzz(func(t *testing.T, text string) {
		if page := Page([]byte(text)); bytes.Contains(page, []byte("{{")) {
			t.Fatalf("%q is left as the template %q", text, page)
		}
		if page := Page([]byte(html.EscapeString(text))); html.UnescapeString(string(page)) != text {
			t.Fatalf("%q reads otherwise as %q", text, page)
		}
		shown := strings.NewReplacer("\n", "", "\t", "").Replace(Lines(text)) + Line(text) + Brief(errors.New(text), 20)
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }) {
			t.Fatalf("%q is shown as %q", text, shown)
		}
	})
}
