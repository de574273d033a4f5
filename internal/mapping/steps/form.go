package steps

import (
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// form is a query or a form body.
type form struct {
	source.Position
	fields  expression.Template
	charset charset
}

func compileForm(node source.Node, scope expression.Scope, charset charset) form {
	if node.IsList() {
		for _, entry := range node.List() {
			entry.Called("an entry of " + node.Key).Entries()
		}
		return form{node.Position, scope.Template(node), charset}
	}
	return form{node.Position, compileObject(node, scope), charset}
}

// compileObject compiles a map, or an expression that gives an object.
func compileObject(node source.Node, scope expression.Scope) expression.Template {
	if node.IsMap() {
		return scope.Template(node)
	}
	if node.Present() && (!node.IsString() || !strings.Contains(node.Text(), "$(")) {
		node.Fail("%s must be a map of names and values", node.Key)
	}
	return scope.Expression(node)
}

// encoded takes the objects of a list in turn, so that sku=a&qty=1&sku=b&qty=2
// keeps its pairs together.
func (f form) encoded(variables expression.Variables) (string, error) {
	built, err := f.fields.Value(variables)
	if err != nil {
		return "", err
	}
	groups, isList := built.([]any)
	if !isList {
		groups = []any{built}
	}
	var parts []string
	for _, group := range groups {
		fields, ok := group.(map[string]any)
		if !ok && group != nil {
			return "", f.Errorf("%w", value.Expected("an object", group))
		}
		encoded, err := f.encodeFields(fields)
		if err != nil {
			return "", f.Errorf("%w", err)
		}
		if encoded != "" {
			parts = append(parts, encoded)
		}
	}
	return strings.Join(parts, "&"), nil
}

func (f form) encodeFields(fields map[string]any) (string, error) {
	values, encoded := url.Values{}, url.Values{}
	for name, field := range fields {
		if err := value.AddToForm(values, name, field); err != nil {
			return "", err
		}
	}
	for name, texts := range values {
		name, err := f.charset.encode(name)
		for i := 0; i < len(texts) && err == nil; i++ {
			texts[i], err = f.charset.encode(texts[i])
		}
		if encoded[name] = texts; err != nil {
			return "", err
		}
	}
	return encoded.Encode(), nil
}

func (f form) addToQuery(address *url.URL, variables expression.Variables) error {
	query, err := f.encoded(variables)
	if query != "" {
		// Every server reads %20 in a query as a space, but not every one a plus.
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+strings.ReplaceAll(query, "+", "%20"), "&")
	}
	return err
}
