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

	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/expression"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/source"
)

var (
	methods     = []string{"get", "post", "put", "patch", "delete"}
	requestKeys = slices.Concat(methods, []string{"query", "headers", "cookies"}, bodyKinds, []string{"variables"})
)

// request is the part of a step that says what to send.
type request struct {
	method           string
	path             *expression.Scalar
	query            form
	headers, cookies []named
	body             body
}

type named struct {
	name  string
	value *expression.Scalar
}

func compileRequest(step source.Node, scope expression.Scope) request {
	path := step.Either(methods...)
	if !path.Present() {
		step.Fail("%s needs one of %s, with a path", step.Key, strings.Join(methods, ", "))
	}
	r := request{
		method:  strings.ToUpper(path.Key),
		path:    compilePath(path, scope),
		query:   compileForm(step.Get("query"), scope),
		headers: compileHeaders(step.Get("headers"), scope.Text),
		body:    compileBody(step, scope),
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

func compilePath(node source.Node, scope expression.Scope) *expression.Scalar {
	path := scope.Text(node)
	if !strings.HasPrefix(node.Text(), "/") {
		node.Fail("a path starts with /, and is added to the shop's URL")
	}
	if strings.ContainsAny(path.Literal(), "?#") {
		node.Fail("a path holds no ? or #; parameters go under query")
	}
	if _, err := url.PathUnescape(path.Literal()); err != nil {
		node.Fail("a %% in a path is written %%25")
	}
	return path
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
func (r request) build(ctx context.Context, api *API, variables expression.Variables, cookies jar) (*http.Request, error) {
	address, err := r.address(api.base, variables)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Accept": {"application/json, */*;q=0.1"}, "User-Agent": {"caddy-bcp"}}
	var content []byte
	if r.body != nil {
		header.Set("Content-Type", r.body.contentType())
		if content, err = r.body.encode(variables); err != nil {
			return nil, err
		}
	}
	if err := setHeaders(header, slices.Concat(api.headers, r.headers), variables); err != nil {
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

// address changes only the path and the query of the shop's URL.
func (r request) address(base *url.URL, variables expression.Variables) (*url.URL, error) {
	path, err := r.path.Escaped(variables, escapePathSegment)
	if err != nil {
		return nil, err
	}
	var segments []string
	for segment := range strings.SplitSeq(path, "/") {
		segments = append(segments, escapeLiteralSegment(segment))
	}
	address := *base
	address.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + strings.Join(segments, "/")
	// Every % is valid: those of the file were checked at load.
	address.Path, _ = url.PathUnescape(address.RawPath)
	return &address, r.query.addToQuery(&address, variables)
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
