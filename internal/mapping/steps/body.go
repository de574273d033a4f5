package steps

import (
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

var bodyKinds = []string{"json", "form", "graphql", "xml", "soap"}

// body is one of the bodyKinds.
type body interface {
	contentType() string
	encode(expression.Variables) ([]byte, error)
}

// compileBody returns nil for a step that sends none.
func (api *API) compileBody(step source.Node, scope expression.Scope, a *auth) body {
	node, variables := step.Either(bodyKinds...), step.Get("variables")
	if variables.Present() && node.Key != "graphql" {
		variables.Fail("variables belong with graphql")
	}
	switch node.Key {
	case "json":
		if node.IsString() {
			// Text with expressions in it would be sent as one JSON string.
			return jsonBody{node.Position, compileObject(node, scope)}
		}
		return jsonBody{node.Position, scope.Template(node)}
	case "form":
		return compileForm(node, scope, api.charsetOf(step))
	case "graphql":
		return compileGraphQL(node, variables, scope)
	case "xml":
		return api.compileXML(node, scope, api.charsetOf(step))
	case "soap":
		return api.compileSOAP(node, scope, api.charsetOf(step), a)
	}
	return nil
}

const formType = "application/x-www-form-urlencoded"

func (f form) contentType() string {
	if f.charset.name == "" {
		return formType
	}
	return formType + "; charset=" + f.charset.name
}

func (f form) encode(variables expression.Variables) ([]byte, error) {
	encoded, err := f.encoded(variables)
	return []byte(encoded), err
}

type jsonBody struct {
	source.Position
	document expression.Template
}

func (jsonBody) contentType() string { return "application/json" }

func (b jsonBody) encode(variables expression.Variables) ([]byte, error) {
	document, err := b.document.Value(variables)
	if err != nil {
		return nil, err
	}
	content, err := value.ToJSON(document)
	if err != nil {
		return nil, b.Errorf("%w", err)
	}
	return content, nil
}

// graphQL is a JSON body whose document never changes.
type graphQL struct {
	jsonBody
	document string
}

var (
	graphQLComment  = regexp.MustCompile(`(?m)^\s*#.*$`)
	graphQLQuery    = regexp.MustCompile(`^\s*(\{|query\b)`)
	graphQLVariable = regexp.MustCompile(`\$(?<name>\w+)\s*:(?<type>[\w\[\]!\s]+)(?<default>=?)`)
)

func compileGraphQL(node, variables source.Node, scope expression.Scope) graphQL {
	document := graphQLComment.ReplaceAllString(node.Text(), "")
	if strings.Contains(document, "$(") {
		node.Fail("a GraphQL document cannot hold an expression; pass the value under variables")
	}
	if !variables.Present() || variables.IsMap() {
		checkGraphQLVariables(document, node, variables)
	}
	envelope := graphQLEnvelope{node.Text(), compileObject(variables, scope)}
	return graphQL{jsonBody{node.Position, envelope}, document}
}

// checkGraphQLVariables finds misspelt variables, which servers pass over.
func checkGraphQLVariables(document string, node, variables source.Node) {
	declared := map[string]bool{}
	declarations := graphQLVariable.FindAllStringSubmatch(document, -1)
	for _, declaration := range declarations {
		declared[declaration[1]] = true
	}
	given := map[string]bool{}
	for _, entry := range variables.Entries() {
		name := expression.MemberName(entry)
		if given[name] = true; !declared[name] {
			entry.Fail("the GraphQL document declares no $%s", name)
		}
	}
	for _, declaration := range declarations {
		name, nonNull, hasDefault := declaration[1], strings.HasSuffix(strings.TrimSpace(declaration[2]), "!"), declaration[3] != ""
		if nonNull && !hasDefault && !given[name] {
			node.Fail("the GraphQL document requires $%s, which variables lacks", name)
		}
	}
}

func (g graphQL) isQuery() bool { return graphQLQuery.MatchString(g.document) }

type graphQLEnvelope struct {
	document  string
	variables expression.Template
}

func (e graphQLEnvelope) Value(variables expression.Variables) (any, error) {
	given, err := e.variables.Value(variables)
	if given == nil {
		given = map[string]any{}
	}
	return map[string]any{"query": e.document, "variables": given}, err
}
