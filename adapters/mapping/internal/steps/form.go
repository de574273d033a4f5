package steps

import (
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/expression"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/source"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/value"
)

// form is a query or a form body.
type form struct {
	source.Position
	fields expression.Template
}

func compileForm(node source.Node, scope expression.Scope) form {
	return form{node.Position, compileObject(node, scope)}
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

func (f form) values(variables expression.Variables) (url.Values, error) {
	built, err := f.fields.Value(variables)
	if err != nil {
		return nil, err
	}
	fields, ok := built.(map[string]any)
	if !ok && built != nil {
		return nil, f.Errorf("%w", value.Expected("an object", built))
	}
	values := url.Values{}
	for name, field := range fields {
		if err := value.AddToForm(values, name, field); err != nil {
			return nil, f.Errorf("%w", err)
		}
	}
	return values, nil
}

func (f form) addToQuery(address *url.URL, variables expression.Variables) error {
	values, err := f.values(variables)
	if len(values) > 0 {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+values.Encode(), "&")
	}
	return err
}
