// Package inert writes other people's text so that a page, a terminal or a log shows it and
// does not act on it.
package inert

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var scriptOrBraces = regexp.MustCompile(`(?s)<script\b.*?</script>|\{\{`)

// Page writes each "{{" of some HTML in a way that reads the same. In a site with Caddy's
// templates directive, a buyer's or a shop's text would otherwise be run as one, which can
// read files.
func Page(html []byte) []byte {
	if !bytes.Contains(html, []byte("{{")) {
		return html
	}
	return scriptOrBraces.ReplaceAllFunc(html, func(match []byte) []byte {
		if match[0] == '<' {
			return bytes.ReplaceAll(match, []byte("{{"), []byte(`{\u007b`)) // there it is in a string
		}
		return []byte("{&#123;")
	})
}

// Lines spells out whatever a terminal would act on rather than show, but for line feeds
// and tabs.
func Lines(text string) string {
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

// Line keeps text to one line of a terminal.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// Brief makes a failure, which may quote whatever a server sent, fit for a log and a text
// column. It keeps the most characters given.
func Brief(failure error, most int) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf("%.*s", most, failure.Error()))
}
