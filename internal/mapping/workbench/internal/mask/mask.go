// Package mask hides secrets in text, in whatever encoding they appear.
package mask

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// derived is the label of a secret that has no setting's name.
const derived = "secret"

// Mask is a set of secrets. The zero value hides only what looks like a JWT.
type Mask struct {
	patterns []pattern
	known    map[string]bool
}

// pattern hides the first group of an expression.
type pattern struct {
	label string
	// anchor is in every match, but for its case. Most texts lack it, and are not searched.
	anchor     string
	expression func() *regexp.Regexp
}

func newPattern(label, anchor, expression string) pattern {
	return pattern{label, strings.ToLower(anchor), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

var jwt = newPattern(derived, "eyJ", `(eyJ[\w-]{8,}\.[\w-]+\.[\w-]*)`)

// escaped is any one character as a URL, XML, JSON or a wrong charset may write it,
// also twice over.
const escaped = `(?:%(?:25)?[0-9a-f]{2}){1,4}|&(?:amp;)?#?\w+;|(?:\\+u[0-9a-f]{4}){1,2}|\\+.|\+|[^\x00-\x7f]{1,4}`

func mayBeEscaped(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
}

// maxSpelt is how much of a text is matched letter by letter, which bounds the
// size of an expression.
const maxSpelt = 2000

// anyEncoding matches the text however its punctuation and accents are escaped.
// Of a long one, the rest is whatever comes up to a space or a quote.
func anyEncoding(text string) string {
	var expression strings.Builder
	for i, r := range text {
		switch {
		case i >= maxSpelt:
			return expression.String() + `[^\s"<]*`
		case mayBeEscaped(r):
			expression.WriteString("(?:" + escaped + "|" + regexp.QuoteMeta(string(r)) + ")")
		default:
			expression.WriteRune(r)
		}
	}
	return expression.String()
}

// add hides a secret between two expressions, of which the first may open the group early.
func (m *Mask) add(label, before, secret, after string) {
	expression := "(?i)" + before + anyEncoding(secret) + after + ")"
	if m.known[expression] {
		return
	}
	if m.known == nil {
		m.known = map[string]bool{}
	}
	m.known[expression] = true
	runs := append(strings.FieldsFunc(secret[:min(len(secret), maxSpelt)], mayBeEscaped), "")
	m.patterns = append(m.patterns, newPattern(label, slices.MaxFunc(runs, func(a, b string) int { return len(a) - len(b) }), expression))
}

// Add hides a secret wherever it appears, also inside base64.
func (m *Mask) Add(label, secret string) {
	if secret = strings.TrimSpace(secret); secret == "" {
		return
	}
	m.add(label, "(", secret, "")
	// What comes before the secret shifts its encoding by up to two bytes.
	for skip := range min(3, len(secret)) {
		whole := []byte(secret[skip:])
		if whole = whole[:len(whole)/3*3]; len(whole) > 0 {
			m.add(label, `([\w+/-]{0,3}`, base64.StdEncoding.EncodeToString(whole), `[\w+/=%-]*`)
			m.add(label, `([\w+/-]{0,3}`, base64.URLEncoding.EncodeToString(whole), `[\w+/=%-]*`)
		}
	}
}

// Hide replaces every secret with its label in guillemets.
func (m *Mask) Hide(text string) string {
	type span struct {
		from, to int
		label    string
	}
	var spans []span
	lower := strings.ToLower(text)
	for _, p := range append(slices.Clip(m.patterns), jwt) {
		if !strings.Contains(lower, p.anchor) {
			continue
		}
		for _, match := range p.expression().FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{match[2], match[3], p.label})
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var hidden strings.Builder
	done := 0
	for _, s := range spans {
		if s.from >= done {
			hidden.WriteString(text[done:s.from] + "«" + s.label + "»")
		}
		done = max(done, s.to)
	}
	return hidden.String() + text[done:]
}
