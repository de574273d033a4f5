package steps

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

var (
	methods     = []string{"get", "post", "put", "patch", "delete"}
	requestKeys = slices.Concat(methods, []string{"base", "query", "headers", "cookies"}, bodyKinds, []string{"variables", "charset"})
)

// request is the part of a step that says what to send.
type request struct {
	method  string
	address Address
	// link, if set, is the next page's URL, and stands in for address.
	link             *url.URL
	headers, cookies []named
	body             body
	// format is how the reply's body is read, and charset is that of a reply that names none.
	format  string
	charset charset
}

type named struct {
	name  string
	value *expression.Scalar
}

func (api *API) compileRequest(step source.Node, scope expression.Scope, a *auth) request {
	path := step.Either(methods...)
	if !path.Present() {
		step.Fail("%s needs one of %s, with a path", step.Key, strings.Join(methods, ", "))
	}
	r := request{
		method:  strings.ToUpper(path.Key),
		address: api.Address(step, path, scope),
		headers: compileHeaders(step.Get("headers"), scope.Text),
		body:    api.compileBody(step, scope, a),
	}
	r.format, r.charset = step.Get("reply").OneOf("json", "form", "text", "xml", "soap"), api.charsetOf(step)
	if kind := step.Either(bodyKinds...).Key; r.format == "" && isXML(kind) {
		r.format = kind
	} else if kind == "soap" && r.format != kind {
		step.Get("reply").Fail("the reply to soap is read as soap, so that no fault passes for success")
	}
	if !step.Get("base").Present() {
		r.headers = slices.Concat(api.headers, r.headers)
	}
	if r.method == http.MethodGet && r.body != nil {
		path.Fail("a get has no body; use query, or post")
	}
	for _, cookie := range step.Get("cookies").Entries() {
		if !httpguts.ValidHeaderFieldName(cookie.Key) {
			cookie.Fail("%q cannot be the name of a cookie", cookie.Key)
		}
		r.cookies = append(r.cookies, named{cookie.Key, scope.Text(cookie)})
	}
	return r
}

func compileHeaders(node source.Node, compile func(source.Node) *expression.Scalar) (headers []named) {
	for _, entry := range node.Entries() {
		name := http.CanonicalHeaderKey(entry.Key)
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			entry.Fail("%q cannot be the name of a header", entry.Key)
		case name == "Cookie":
			entry.Fail("cookies go under a step's cookies")
		case slices.Contains([]string{"Host", "Content-Length", "Transfer-Encoding", "Connection"}, name):
			entry.Fail("the gateway sets the header %s itself", name)
		}
		headers = append(headers, named{name, compile(entry)})
	}
	return headers
}

// onlyReads reports whether the request is harmless by its own protocol.
func (r request) onlyReads() bool {
	operation, ok := r.body.(graphQL)
	return r.method == http.MethodGet || (ok && operation.isQuery())
}

// build makes the request, with the cookies of the jar beside its own.
func (r request) build(ctx context.Context, variables expression.Variables, cookies jar) (*http.Request, error) {
	address, err := r.url(variables)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Accept": {"application/json, */*;q=0.1"}, "User-Agent": {"caddy-bcp"}}
	if isXML(r.format) {
		header.Set("Accept", "text/xml, application/xml, */*;q=0.1")
	}
	if envelope, ok := r.body.(soapBody); ok {
		header.Set("SOAPAction", envelope.action)
	}
	var content []byte
	if r.body != nil {
		header.Set("Content-Type", r.body.contentType())
		if content, err = r.body.encode(variables); err != nil {
			return nil, err
		}
	}
	if err := setHeaders(header, r.headers, variables); err != nil {
		return nil, err
	}
	if err := r.setCookies(header, cookies, variables); err != nil {
		return nil, err
	}
	built, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(content))
	if err != nil {
		// The error quotes the URL.
		return nil, errors.New("the path does not make a valid URL")
	}
	built.Header = header
	return built, nil
}

func (r request) url(variables expression.Variables) (*url.URL, error) {
	if r.link != nil {
		return r.link, nil
	}
	return r.address.build(variables)
}

func setHeaders(header http.Header, headers []named, variables expression.Variables) error {
	for _, entry := range headers {
		text, err := entry.value.Text(variables)
		if err != nil {
			return err
		}
		if text = escapeHeader(text); text != "" {
			header.Set(entry.name, text)
		}
	}
	return nil
}

func (r request) setCookies(header http.Header, stored jar, variables expression.Variables) error {
	cookies := stored.with(nil)
	for _, cookie := range r.cookies {
		text, err := cookie.value.Text(variables)
		if err != nil {
			return err
		}
		cookies[cookie.name] = cmp.Or(escapeCookie(text), cookies[cookie.name])
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(cookies)) {
		if cookies[name] != "" {
			pairs = append(pairs, name+"="+cookies[name])
		}
	}
	if pairs != nil {
		header.Set("Cookie", strings.Join(pairs, "; "))
	}
	return nil
}
