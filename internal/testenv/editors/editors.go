// Package editors saves text as Windows' editors and shells do.
package editors

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// UTF8 has the forms of a text that are still UTF-8, by name.
func UTF8(text string) map[string][]byte {
	return map[string][]byte{
		"plain":           []byte(text),
		"CRLF":            []byte(crlf(text)),
		"BOM and CRLF":    []byte("\uFEFF" + crlf(text)),
		"trailing blanks": []byte(strings.ReplaceAll(text, "\n", " \t\r\n") + " \r\n"),
		"no last newline": []byte(strings.TrimSuffix(text, "\n")),
	}
}

// Readable has all the forms that need no guess.
func Readable(text string) map[string][]byte {
	forms := UTF8(text)
	forms["UTF-16 LE"] = encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text)
	forms["UTF-16 BE"] = encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text)
	return forms
}

// Unreadable has those that do not say what they are. The text needs an accent.
func Unreadable(text string) map[string][]byte {
	return map[string][]byte{
		"Windows-1252":       encode(charmap.Windows1252, text),
		"UTF-16 with no BOM": encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), text),
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func encode(as encoding.Encoding, text string) []byte {
	encoded, err := as.NewEncoder().Bytes([]byte(crlf(text)))
	if err != nil {
		panic(err)
	}
	return encoded
}
