package steps

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// errDotSegment is the one value that no escaping makes safe: servers decode
// %2E, and some %2F, before they resolve the path.
var errDotSegment = errors.New(`"." and ".." cannot be sent in a path`)

func escapePathSegment(text string) (string, error) {
	if text == "" {
		// /orders/ is another resource than /orders/1.
		return "", errors.New("the value is missing, and the path needs it")
	}
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' }) {
		if piece == "." || piece == ".." {
			return "", errDotSegment
		}
	}
	return url.PathEscape(text), nil
}

// escapeLiteralSegment escapes what the file itself writes bare, such as the ç
// of /orçamento. With one such byte, net/url would encode the whole path anew,
// and turn a value's %2F back into a slash.
func escapeLiteralSegment(segment string) string {
	return percentEncode(segment, "\"<>\\^`{|}")
}

// escapeHeader turns line breaks and other control characters into spaces,
// since headers have no way to encode them.
func escapeHeader(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}

func escapeCookie(text string) string { return percentEncode(text, `",;\%+`) }

// percentEncode encodes the given characters and all but visible ASCII.
func percentEncode(text, special string) string {
	var encoded strings.Builder
	for _, c := range []byte(text) {
		if c <= ' ' || c > '~' || strings.IndexByte(special, c) >= 0 {
			fmt.Fprintf(&encoded, "%%%02X", c)
		} else {
			encoded.WriteByte(c)
		}
	}
	return encoded.String()
}
