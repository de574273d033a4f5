package signing

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dunglas/httpsfv"
)

// Message is a request or a response, as far as a signature can cover it.
type Message struct {
	Header http.Header
	// Method, Scheme, Authority and Target, which has the path and the query, are a request's.
	Method, Scheme, Authority string
	Target                    *url.URL
	// Status and Request, which may be nil, are a response's.
	Status  int
	Request *Message
}

func ofRequest(r *http.Request) Message {
	return Message{Header: r.Header, Method: r.Method, Scheme: cmp.Or(r.URL.Scheme, "http"), Authority: cmp.Or(r.Host, r.URL.Host), Target: r.URL}
}

// Base returns what a member of Signature-Input signs (RFC 9421, section 2.5). Its errors
// quote no value, since they are logged and a query may hold a secret.
//
// It is written here because httpsign, which judges it in tests, reads every header anew for
// each step and so costs half as much again as the mathematics. Nor can that library show a base,
// or take a query with a semicolon.
func (m Message) Base(input httpsfv.InnerList) ([]byte, error) {
	base, listed := make([]byte, 0, 768), make([]byte, 0, 256)
	covered := make([]selection, 0, 16)
	for _, component := range input.Items {
		s, err := readSelection(component)
		if err == nil && slices.Contains(covered, s) {
			err = errors.New("is listed twice")
		}
		var value string
		if err == nil {
			value, err = m.component(s)
		}
		if err == nil && strings.ContainsFunc(value, isUnsignable) {
			err = errors.New("is not printable ASCII; percent-encode a query, and cover such a header with bs")
		}
		if err != nil {
			return nil, fmt.Errorf("the component %.40q %w", s.name, err)
		}
		identifier, err := httpsfv.Marshal(component)
		if err != nil {
			return nil, err
		}
		base = append(append(append(append(base, identifier...), ": "...), value...), '\n')
		covered, listed = append(covered, s), append(append(listed, identifier...), ' ')
	}
	// The components have been serialised, and go between this list's parentheses.
	emptyList, err := httpsfv.Marshal(httpsfv.InnerList{Params: input.Params})
	base = append(append(base, parametersLine+"("...), bytes.TrimSuffix(listed, []byte(" "))...)
	return append(base, strings.TrimPrefix(emptyList, "(")...), err
}

// isUnsignable is true of what a base cannot hold: peers would encode it differently, or
// read it as the end of a line.
func isUnsignable(r rune) bool { return r > '~' || (r < ' ' && r != '\t') }

// parametersLine starts a base's last line.
const parametersLine = `"@signature-params": `

var errAbsent = errors.New("is not in the message")

// selection is what a component asks for, in whatever order its parameters come.
type selection struct {
	name string
	// member is the key in a dictionary, or the name in a query.
	member                        string
	structured, binary, ofRequest bool
}

func readSelection(component httpsfv.Item) (s selection, _ error) {
	s.name, _ = component.Value.(string)
	for _, name := range component.Params.Names() {
		value, _ := component.Params.Get(name)
		text, _ := value.(string)
		switch isField := !strings.HasPrefix(s.name, "@"); {
		case name == "req" && value == true:
			s.ofRequest = true
		case name == "sf" && value == true && isField:
			s.structured = true
		case name == "bs" && value == true && isField:
			s.binary = true
		case text != "" && ((name == "key" && isField) || (name == "name" && s.name == "@query-param")):
			s.member = text
		default:
			return s, fmt.Errorf("cannot have the parameter %.20q", name)
		}
	}
	if s.binary && (s.structured || s.member != "") {
		return s, errors.New("cannot have bs together with sf or key")
	}
	return s, nil
}

func (m Message) component(s selection) (string, error) {
	name := s.name
	if s.ofRequest {
		if m.Request == nil {
			return "", errAbsent
		}
		m = *m.Request
	}
	if strings.HasPrefix(name, "@") {
		return m.derived(name, s.member)
	}
	if name != strings.ToLower(name) {
		return "", errors.New("must be in lower case")
	}
	lines := m.Header.Values(name)
	if name == "host" && m.Authority != "" {
		lines = []string{m.Authority} // net/http keeps it apart
	}
	if len(lines) == 0 {
		return "", errAbsent
	}
	return s.field(lines)
}

func (s selection) field(lines []string) (string, error) {
	if !s.structured && s.member == "" {
		values := make([]string, len(lines))
		for i, line := range lines {
			if values[i] = strings.Trim(line, " \t"); s.binary {
				values[i] = byteSequence([]byte(values[i]))
			}
		}
		return strings.Join(values, ", "), nil
	}
	// Every structured header that the protocols name is a dictionary.
	dictionary, err := httpsfv.UnmarshalDictionary(lines)
	if err != nil {
		return "", errors.New("is not a structured dictionary")
	}
	if s.member == "" {
		return httpsfv.Marshal(dictionary)
	}
	member, found := dictionary.Get(s.member)
	if !found {
		return "", errAbsent
	}
	return httpsfv.Marshal(member)
}

func byteSequence(value []byte) string { return ":" + base64.StdEncoding.EncodeToString(value) + ":" }

func (m Message) derived(name, queryName string) (string, error) {
	if m.Target == nil {
		if name != "@status" {
			return "", errAbsent
		}
		return strconv.Itoa(m.Status), nil
	}
	switch name {
	case "@method":
		return m.Method, nil
	case "@scheme":
		return m.Scheme, nil
	case "@authority":
		return m.Authority, nil
	case "@path":
		return cmp.Or(m.Target.EscapedPath(), "/"), nil
	case "@query":
		return "?" + m.Target.RawQuery, nil
	case "@query-param":
		return queryParameter(m.Target.RawQuery, queryName)
	case "@request-target":
		return m.Target.RequestURI(), nil
	case "@target-uri":
		return m.Scheme + "://" + m.Authority + m.Target.RequestURI(), nil
	}
	return "", errAbsent
}

// formEncoding turns net/url's escaping into that of section 2.2.8.
var formEncoding = strings.NewReplacer("+", "%20", "~", "%7E", "%2A", "*")

func queryParameter(query, name string) (string, error) {
	// In a form's encoding a semicolon is a character like any other.
	parsed, _ := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B")) // a pair with a stray % is absent
	plain, err := url.QueryUnescape(name)
	switch values := parsed[plain]; {
	case err != nil || name == "" || len(values) == 0:
		return "", errAbsent
	case len(values) > 1:
		return "", errors.New("names a parameter that comes twice")
	default:
		return formEncoding.Replace(url.QueryEscape(values[0])), nil
	}
}
