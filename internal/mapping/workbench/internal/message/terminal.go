package message

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out whatever a terminal would act on rather than show, but for
// line feeds and tabs.
func Printable(text string) string {
	var shown strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\n' || r == '\t' || (unicode.IsGraphic(r) && r != utf8.RuneError) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return shown.String()
}

// Indent puts the prefix before every line, and ends the last one.
func Indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+prefix) + "\n"
}
