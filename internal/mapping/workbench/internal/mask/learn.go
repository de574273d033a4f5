package mask

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

var credentialName = regexp.MustCompile(
	`(?i)(token|secret|password|passwd|senha|sess(ion|ao)(.?id)?|signature|assinatura|(api|app|access|consumer|order).?key|authorization|nonce)$`)

// IsCredential reports whether a value of this name is likely to be one.
func IsCredential(name string) bool { return credentialName.MatchString(name) }

// minGlobal is the length from which a value is unlikely to turn up by chance.
const minGlobal = 8

// AddNamed hides a value that was seen under a name: everywhere, or if it is
// short, only after that name.
func (m *Mask) AddNamed(name, value string) {
	switch {
	case len(value) >= minGlobal:
		m.add(derived, "(", value, "")
	case value != "":
		m.add(derived, anyEncoding(strings.TrimPrefix(name, "@"))+`(?:\s[^<>]*>|\W{1,6}?)(`, value, "")
	}
}

// Learn finds the credentials in a request, with its query, or in a reply.
func (m *Mask) Learn(seen message.Message, query string) {
	for _, name := range []string{"Authorization", "Proxy-Authorization"} {
		for _, value := range seen.Header.Values(name) {
			if scheme, credential, spaced := strings.Cut(value, " "); spaced {
				m.AddNamed(scheme, credential)
			} else {
				m.AddNamed(name, value)
			}
		}
	}
	for _, cookie := range append((&http.Request{Header: seen.Header}).Cookies(), (&http.Response{Header: seen.Header}).Cookies()...) {
		m.AddNamed(cookie.Name, cookie.Value)
		if decoded, err := url.QueryUnescape(cookie.Value); err == nil {
			m.AddNamed(cookie.Name, decoded)
		}
	}
	_, redirectQuery, _ := strings.Cut(seen.Header.Get("Location"), "?")
	headers := tree.FromFields(seen.Header).Without("Authorization").Without("Proxy-Authorization")
	for _, values := range []tree.Tree{headers, seen.Form(query), seen.Form(redirectQuery), seen.Values()} {
		for name, value := range values.Leaves() {
			if IsCredential(name) {
				m.AddNamed(name, value)
			}
		}
	}
}

var (
	word = regexp.MustCompile(`[^\s"'<>&;,]{8,}`)
	// plain is a word of a sentence, an error's code, or a media type.
	plain = regexp.MustCompile(`^(\p{Lu}?\p{Ll}{1,14}[.:!]?|[A-Z]+(_[A-Z]+)+|(text|application)/.*|charset=.*)$`)
)

// LearnLogin hides whatever in a login's reply could be a token, whether or not
// the mapping found it there.
func (m *Mask) LearnLogin(reply message.Message) {
	for _, values := range []tree.Tree{tree.FromFields(reply.Header).Without("Set-Cookie"), reply.Values()} {
		for name, value := range values.Leaves() {
			for _, candidate := range word.FindAllString(value, -1) {
				if name != "@xmlns" && !plain.MatchString(candidate) {
					m.AddNamed(name, candidate)
				}
			}
		}
	}
}
