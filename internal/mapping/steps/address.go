package steps

import (
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// Address is a URL of which values can change only the path and the query.
type Address struct {
	base  *url.URL
	path  *expression.Scalar
	query form
}

// Address compiles a path, and the base and the query that stand beside it.
func (api *API) Address(owner, path source.Node, scope expression.Scope) Address {
	return Address{api.compileBase(owner.Get("base"), scope), compilePath(path, scope), compileForm(owner.Get("query"), scope, api.charsetOf(owner))}
}

// compileBase is evaluated at load, so that no buyer and no reply can name a host.
func (api *API) compileBase(node source.Node, scope expression.Scope) *url.URL {
	text := scope.OnlySettings().Fixed(node, api.settings)
	if text == "" {
		return api.base
	}
	base, err := host.ParseBaseURL(text)
	if err != nil {
		node.Fail("base: %w", err)
		return api.base
	}
	return base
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

// ForBrowser builds the URL without the query of its base, which may hold a key.
func (a Address) ForBrowser(variables expression.Variables) (*url.URL, error) {
	a.base = &url.URL{Scheme: a.base.Scheme, Host: a.base.Host, Path: a.base.Path, RawPath: a.base.RawPath}
	return a.build(variables)
}

func (a Address) build(variables expression.Variables) (*url.URL, error) {
	path, err := a.path.Escaped(variables, escapePathSegment)
	if err != nil {
		return nil, err
	}
	var segments []string
	for segment := range strings.SplitSeq(path, "/") {
		segments = append(segments, escapeLiteralSegment(segment))
	}
	address := *a.base
	address.RawPath = strings.TrimSuffix(a.base.EscapedPath(), "/") + strings.Join(segments, "/")
	// Every % is valid: those of the file were checked at load.
	address.Path, _ = url.PathUnescape(address.RawPath)
	return &address, a.query.addToQuery(&address, variables)
}
