// Package message reads a request or a reply for people and for comparison.
package message

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// Message is the header and body of a request or a reply.
type Message struct {
	Header http.Header
	Body   []byte
	// Charset stands in where the Content-Type names none.
	Charset string
}

// OfRequest reads a request, and returns a copy that can still be sent.
func OfRequest(request *http.Request) (Message, *http.Request, error) {
	m, request := Message{Header: request.Header.Clone()}, request.Clone(request.Context())
	if request.Body == nil || request.Body == http.NoBody {
		return m, request, nil
	}
	defer request.Body.Close()
	var err error
	m.Body, err = io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(m.Body))
	return m, request, err
}

var xmlEncoding = regexp.MustCompile(`^<\?xml [^>]*encoding=["']([\w-]+)`)

func (m Message) contentType() (mediaType, charset string) {
	mediaType, parameters, _ := mime.ParseMediaType(m.Header.Get("Content-Type"))
	if declared := xmlEncoding.FindSubmatch(m.Body); declared != nil {
		m.Charset = string(declared[1])
	}
	return mediaType, cmp.Or(parameters["charset"], m.Charset)
}

func (m Message) decode(raw string) string {
	_, charset := m.contentType()
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return raw
	}
	text, _ := encoding.NewDecoder().String(raw) // A decoder replaces what it cannot read.
	return text
}

// Text is the body in UTF-8.
func (m Message) Text() string { return strings.TrimPrefix(m.decode(string(m.Body)), "\ufeff") }

// IsForm reports whether the body says that it is a form.
func (m Message) IsForm() bool {
	mediaType, _ := m.contentType()
	return mediaType == "application/x-www-form-urlencoded"
}

// Form reads a form or a query in the message's charset.
func (m Message) Form(encoded string) tree.Tree {
	parsed, _ := url.ParseQuery(encoded) // What can be read is worth showing.
	fields := url.Values{}
	for name, values := range parsed {
		for _, value := range values {
			fields.Add(m.decode(name), m.decode(value))
		}
	}
	return tree.FromFields(fields)
}

// Values reads the body as whatever it turns out to be. Plain text is one value.
func (m Message) Values() tree.Tree {
	text := m.Text()
	if m.IsForm() {
		return m.Form(string(m.Body))
	}
	if values, err := tree.FromJSON(text); err == nil {
		return values
	}
	if values, err := tree.FromXML(text, source.Position{}); err == nil {
		return values
	}
	return tree.OfText("", strings.TrimSpace(text))
}

// Readable is the body, with JSON indented.
func (m Message) Readable() string {
	if values, err := tree.FromJSON(m.Text()); err == nil {
		return values.Indented("")
	}
	return strings.TrimSpace(strings.ReplaceAll(m.Text(), "\r\n", "\n"))
}
