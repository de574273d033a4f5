package textfile

import (
	"bytes"
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a\r\nção\r", "\xff\xfea\x00\x3d\xd8", "\xfe\xff\x00", "\uFEFF\xe9"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		text, err := Decode(content)
		if err != nil {
			if _, typed := errors.AsType[EncodingError](err); !typed {
				t.Fatal(err)
			}
			return
		}
		if !utf8.Valid(text) || bytes.ContainsAny(text, "\r\x00") {
			t.Fatalf("got %q", text)
		}
		forms := editors.Readable("a" + string(text))
		for _, form := range []string{"BOM and CRLF", "UTF-16 LE", "UTF-16 BE"} {
			if again, err := Decode(forms[form]); string(again) != "a"+string(text) {
				t.Fatalf("%q as %s gives %q, %v", text, form, again, err)
			}
		}
	})
}
