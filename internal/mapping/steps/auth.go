package steps

import (
	"net/http"
	"slices"
	"strings"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// anonymous is the name by which a step asks for no auth.
const anonymous = "none"

// auth is one way to tell the shop who calls. A nil auth tells it nothing.
type auth struct {
	name string
	// sessions is nil if the credentials are sent as they are.
	sessions *sessions

	headers []named
	query   form
	// parameters are the names in query.
	parameters         []string
	bearer             *expression.Scalar
	username, password *expression.Scalar
	signer             *requestSigner
	soapHeader         []element

	grantsToken, sendsToken bool
	// blocked is the auth's node if it uses Authorization for something else.
	blocked source.Node
}

func (api *API) compileAuths(section source.Node, scope expression.Scope, kept types.Type) {
	for _, node := range section.OneOrMore() {
		node.Only("name", "headers", "query", "basic", "bearer", "soap_header", "oauth1", "oauth2", "login")
		name := node.Get("name")
		if section.IsList() {
			node.Need("name")
		}
		a := api.compileAuth(node, scope, kept)
		a.name = name.CheckName(name.Text())
		if a.name == anonymous || slices.ContainsFunc(api.auths, func(other *auth) bool { return other.name == a.name }) {
			name.Fail("the auth name %s is taken", a.name)
		}
		api.auths = append(api.auths, a)
	}
}

func (api *API) compileAuth(node source.Node, scope expression.Scope, kept types.Type) *auth {
	a := &auth{signer: api.compileOAuth1(node.Get("oauth1"), scope)}
	switch origin := node.Either("oauth2", "login"); origin.Key {
	case "oauth2":
		a.sessions = newSessions(api.host.Now, api.compileOAuth2(origin, scope))
	case "login":
		a.sessions = newSessions(api.host.Now, api.compileLogin(origin, scope))
	}
	scope = scope.With("kept", kept)
	a.grantsToken = node.Get("oauth2").Present() || node.Get("login").Get("token").Present()
	if a.sessions != nil {
		scope = scope.With("token", types.Any).Watch("token", &a.sendsToken)
	}
	credential := func(node source.Node) *expression.Scalar { return scope.Secret(node, "token", "kept") }

	// A header or a parameter may also be no credential, such as a client's id.
	var sent []*expression.Scalar
	headers, query := node.Get("headers"), node.Get("query")
	a.headers, a.query = compileHeaders(headers, scope.WithSecrets().Text), compileForm(query, scope.WithSecrets(), api.charset)
	for _, entry := range query.Entries() {
		a.parameters = append(a.parameters, expression.MemberName(entry))
	}
	extras := slices.Concat(headers.Entries(), query.Entries())
	for _, entry := range extras {
		sent = append(sent, scope.WithSecrets().Text(entry))
	}
	authorization := node.Either("basic", "bearer", "oauth1")
	a.bearer = credential(node.Get("bearer"))
	basic := node.Get("basic")
	basic.Only("username", "password")
	if password := basic.Get("password"); password.Present() {
		a.username, a.password = scope.WithSecrets().Text(basic.Need("username")), credential(password)
	} else {
		a.username = credential(basic.Need("username"))
	}
	sent = append(sent, a.bearer, a.username, a.password)

	var inEnvelope bool
	envelopeScope := scope.WithSecrets().Watch("settings", &inEnvelope).Watch("kept", &inEnvelope)
	a.soapHeader = compilerFor(api.soapNamespaces).children(node.Get("soap_header"), envelopeScope)

	isCredential := func(s *expression.Scalar) bool { return s.UsesSecret() || s.Uses("kept") }
	if a.sessions == nil && a.signer == nil && !inEnvelope && !slices.ContainsFunc(sent, isCredential) {
		if len(extras) > 0 {
			credential(extras[0])
		}
		if a.soapHeader != nil {
			node.Get("soap_header").Fail("soap_header holds no credential: declare a setting with secret: true, and write $(settings.NAME) in it")
		}
		node.Fail("an auth needs at least one of: headers, query, basic, bearer, soap_header, oauth1, oauth2, login")
	}
	if authorization.Present() || slices.ContainsFunc(a.headers, func(h named) bool { return h.name == "Authorization" }) {
		a.blocked = node
	}
	if !a.grantsToken && a.sendsToken {
		node.Get("login").Need("token")
	}
	return a
}

// needsBearer reports whether a step is to send the token as a bearer, since
// neither it nor the auth says another way.
func (a *auth) needsBearer(stepSendsToken bool) bool {
	needs := a != nil && a.grantsToken && !a.sendsToken && !stepSendsToken
	if needs && a.blocked.Present() {
		a.blocked.Fail("the token would never be sent, since Authorization is taken; send $(token) in a header, the query or each step's body")
	}
	return needs
}

func (api *API) chooseAuth(choice source.Node) *auth {
	if !choice.Present() && len(api.auths) > 0 {
		return api.auths[0]
	}
	names := []string{anonymous}
	for _, a := range api.auths {
		if a.name == choice.Text() {
			return a
		}
		names = append(names, a.name)
	}
	if choice.Present() && choice.Text() != anonymous {
		choice.Fail("no auth is named %s; there are: %s", choice.Text(), strings.TrimSuffix(strings.Join(names, ", "), ", "))
	}
	return nil
}

// present adds the credentials to a request.
func (a *auth) present(request *http.Request, variables expression.Variables, tokenAsBearer bool) error {
	if a == nil {
		return nil
	}
	bearer, err := a.bearer.Text(variables)
	if err != nil {
		return err
	}
	if tokenAsBearer {
		bearer, _ = variables["token"].(string)
	}
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+escapeHeader(bearer))
	}
	if a.username != nil {
		username, err := a.username.Text(variables)
		if err != nil {
			return err
		}
		password, err := a.password.Text(variables)
		if err != nil {
			return err
		}
		request.SetBasicAuth(username, password)
	}
	if err := setHeaders(request.Header, a.headers, variables); err != nil {
		return err
	}
	if err := a.query.addToQuery(request.URL, variables); err != nil {
		return err
	}
	return a.signer.sign(request)
}
