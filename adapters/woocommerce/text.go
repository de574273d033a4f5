package woocommerce

import (
	"regexp"
	"strings"

	"github.com/k3a/html2text"
)

// line turns a name, which the shop writes as HTML, into text.
func line(markup string) string {
	return strings.Join(strings.Fields(html2text.HTML2Text(markup)), " ")
}

// run matches a word or a number.
var run = regexp.MustCompile(`\pL+|\p{Nd}+`)

var breaks = regexp.MustCompile(`\s*\n\s*`)

// prose turns HTML into text with a line for each paragraph. A link's address
// follows its words.
func prose(markup string) string {
	text := html2text.HTML2TextWithOptions(markup, html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText(), html2text.WithListSupport())
	return strings.TrimSpace(breaks.ReplaceAllString(strings.ReplaceAll(text, "\u00a0", " "), "\n"))
}
