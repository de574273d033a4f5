package steps

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

var replyType = types.Map{"status": types.Int, "headers": types.Any, "cookies": types.Any, "body": types.Any}

// withReply returns the scope of what looks at the reply in hand.
func withReply(scope expression.Scope) expression.Scope {
	for name, of := range replyType {
		scope = scope.With(name, of)
	}
	return scope
}

type reply struct {
	host.Reply
	// from is the URL that was asked for.
	from    *url.URL
	cookies []*http.Cookie
	body    any
	fault   fault
	// unreadable tells why the body is not in the step's format.
	unreadable error
	// members is the reply as a value of replyType, and variables has them beside the step's own.
	members   map[string]any
	variables expression.Variables
}

func isXML(format string) bool { return format == "xml" || format == "soap" }

func readReply(raw host.Reply, format string, charset charset) reply {
	r := reply{Reply: raw, cookies: (&http.Response{Header: raw.Header}).Cookies()}
	content := charset.decode(raw.Body, raw.Header)
	switch {
	case format == "text":
		r.body = strings.ToValidUTF8(string(content), "\ufffd")
	case len(bytes.TrimSpace(content)) == 0:
		// An empty 200 is also what a crashed PHP script sends.
		if raw.Status == http.StatusOK {
			r.unreadable = errors.New("it is empty")
		}
	case !utf8.Valid(content):
		r.unreadable = errCharset
	case format == "form":
		r.body, r.unreadable = readForm(content, raw.Header, charset)
	case isXML(format):
		if r.body, r.unreadable = readXML(content); r.unreadable == nil && format == "soap" {
			r.fault, r.unreadable = readFault(r.body)
		}
	default:
		r.body, r.unreadable = value.FromJSON(content)
	}
	if r.unreadable != nil {
		r.body = nil
	}
	return r
}

func readXML(content []byte) (any, error) {
	document, err := value.FromXML(content)
	if page, _ := htmlRoot.All(document); page != nil {
		return nil, errors.New("it is HTML")
	}
	return document, err
}

// ReadXML reads the body of a request from the shop.
func (api *API) ReadXML(content []byte, header http.Header) (any, error) {
	return readXML(api.charset.decode(content, header))
}

func readForm(content []byte, header http.Header, charset charset) (any, error) {
	text := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	fields, err := url.ParseQuery(text)
	if err != nil || !strings.Contains(text, "=") || strings.Contains(text, "<") {
		return nil, errors.New("it is not a form")
	}
	// The charset shows only once the percent signs are decoded.
	for _, texts := range fields {
		for i := range texts {
			if texts[i] = string(charset.decode([]byte(texts[i]), header)); !utf8.ValidString(texts[i]) {
				return nil, errCharset
			}
		}
	}
	return value.FromForm(fields), nil
}

// show makes the reply known to expressions, which also have the given variables.
func (r *reply) show(variables expression.Variables) {
	cookies := map[string]any{}
	for _, cookie := range r.cookies {
		cookies[cookie.Name] = cookie.Value
	}
	r.members = map[string]any{"status": r.Status, "headers": value.FromHeader(r.Header), "cookies": cookies, "body": r.body}
	r.variables = variables.WithAll(r.members)
}

// member reads down a path of objects, and is nil where the path ends.
func member(v any, path ...string) any {
	for _, name := range path {
		object, _ := v.(map[string]any)
		v = object[name]
	}
	return v
}
