// Package steps makes the calls that a mapping describes, and decides what
// each failure has left behind in the shop.
package steps

import (
	"net/url"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// API is what all calls to one shop have in common.
type API struct {
	base   *url.URL
	host   host.Host
	client *host.Client
	// settings is the only variable that is the same for every checkout.
	settings expression.Variables
	headers  []named
	rules    []rule
	charset  charset
	// namespaces are the file's, and soapNamespaces those with SOAP's own.
	namespaces, soapNamespaces map[string]string
	// auths has the default first.
	auths []*auth
}

// NewAPI compiles the file's headers, errors and auth. The scope and the
// variables hold only the settings.
func NewAPI(root source.Node, scope expression.Scope, settings expression.Variables, base *url.URL, h host.Host) *API {
	api := &API{base: base, host: h, client: h.NewShopClient(base), settings: settings}
	api.charset = compileCharset(root.Get("charset"), charset{})
	api.namespaces, api.soapNamespaces = compileNamespaces(root), Namespaces(root)
	api.headers = compileHeaders(root.Get("headers"), scope.WithSecrets().Text)
	api.rules = compileRules(root.Get("errors"), withReply(scope), nil)
	api.compileAuths(root.Get("auth"), scope, KeptType(root))
	return api
}

// KeptType is the type of the variable kept. It has every name that any
// operation keeps, since a step may read what an earlier call left.
func KeptType(root source.Node) types.Map {
	kept := types.Map{}
	for _, section := range root.Entries() {
		if !section.IsMap() || !section.Get("steps").IsList() {
			continue
		}
		for _, step := range section.Get("steps").List() {
			for _, entry := range step.Called("a step").Get("keep").Entries() {
				kept[entry.Key] = types.Any
			}
		}
	}
	return kept
}
