package inert

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

var (
	// unseen hold text that a browser does not show.
	unseen = strings.Fields("iframe noembed noframes noscript script style title")
	// blocks stand on lines of their own.
	blocks = strings.Fields("address article aside blockquote br caption center dd details dialog dir div dl dt fieldset figcaption figure footer form " +
		"h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol optgroup option p pre search section summary table tr ul")
	followable = regexp.MustCompile(`^(?i:https?|mailto|tel|sms):[[:graph:]\pL]+$`)
)

// Words are those that a browser shows of some HTML, on one line.
func Words(markup string) string { return strings.Join(shown(markup, false), " ") }

// Prose is the text of some HTML, with a line for each paragraph. An entry of a list
// starts with a dash, and a link's address follows its words.
func Prose(markup string) string { return strings.Join(shown(markup, true), "\n") }

func shown(markup string, annotated bool) (lines []string) {
	var (
		line       strings.Builder
		dash, link string
		hidden     bool
	)
	endLine := func() {
		if words := strings.Fields(strings.Map(printable, line.String())); len(words) > 0 {
			lines, dash = append(lines, dash+strings.Join(words, " ")), ""
		}
		line.Reset()
	}
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		opens := token.Type != html.EndTagToken
		switch name := token.Data; {
		case token.Type == html.TextToken && !hidden:
			line.WriteString(token.Data)
		case token.Type == html.TextToken, token.Type == html.CommentToken, token.Type == html.DoctypeToken:
		case slices.Contains(unseen, name):
			hidden = opens
		case name == "td", name == "th":
			line.WriteByte(' ')
		case name == "a" && annotated:
			line.WriteString(link)
			link = addressOf(token)
		case slices.Contains(blocks, name):
			if endLine(); name == "li" && annotated {
				if dash = ""; opens {
					dash = "- "
				}
			}
		}
	}
	endLine()
	return lines
}

func addressOf(anchor html.Token) string {
	for _, attribute := range anchor.Attr {
		if address := strings.TrimSpace(attribute.Val); attribute.Key == "href" && followable.MatchString(address) {
			return " <" + address + ">"
		}
	}
	return ""
}

// printable drops control characters, and the soft hyphen, which would split a word for a search.
func printable(r rune) rune {
	if r == '\u00ad' || (unicode.IsControl(r) && !unicode.IsSpace(r)) {
		return -1
	}
	return r
}
