package steps

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// leavesSegment stops text that no escaping keeps in its segment. PHP, Python and
// nginx decode %2F and %2E before they route, so the item "1/excluir" would reach
// another endpoint, with the gateway's credentials.
var leavesSegment = obstacle{
	cause:   `"/", "\", "." and ".." cannot be sent in a path; use a query, or keep the value if it is the shop's own`,
	message: `A loja não aceita códigos com "/" ou "\", nem os códigos "." e "..".`,
	stops:   func(text string) bool { return strings.ContainsAny(text, `/\`) || climbs(text) },
}

func climbs(path string) bool {
	pieces := strings.Split(strings.ReplaceAll(path, `\`, "/"), "/")
	return slices.Contains(pieces, ".") || slices.Contains(pieces, "..")
}

// notTheBuyers are the variables whose slashes are sent, as in the order 2026/17.
var notTheBuyers = []string{"settings", "kept", "order_id", "token"}

func escapePathSegment(text string, sources []string) (string, error) {
	if text == "" {
		// /orders/ is another resource than /orders/1.
		return "", errors.New("the value is missing, and the path needs it")
	}
	mayBeBuyers := slices.ContainsFunc(sources, func(name string) bool { return !slices.Contains(notTheBuyers, name) })
	switch {
	case mayBeBuyers && leavesSegment.stops(text):
		return "", unsendableError{leavesSegment, text}
	case climbs(text):
		return "", errors.New(`"." and ".." cannot be sent in a path`)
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
