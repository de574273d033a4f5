package expression

import (
	"reflect"
	"slices"

	"github.com/expr-lang/expr/checker/nature"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// Text compiles a value that is written out, and so cannot be bare money.
func (s Scope) Text(node source.Node) *Scalar {
	scalar := s.Scalar(node)
	if scalar != nil && slices.ContainsFunc(scalar.expressions, (*expression).isMoney) {
		node.Fail("%s: %w", node.Key, value.ErrBareMoney)
	}
	return scalar
}

// Fixed evaluates text at load, in a scope that has only the settings.
func (s Scope) Fixed(node source.Node, settings Variables) string {
	return s.Text(node).fixed(node, settings)
}

// FixedSecret is Fixed for a credential.
func (s Scope) FixedSecret(node source.Node, settings Variables) string {
	return s.Secret(node).fixed(node, settings)
}

func (s *Scalar) fixed(node source.Node, settings Variables) string {
	text, err := s.Text(settings)
	if err != nil {
		node.Fail("%w", err)
	}
	return text
}

// Expression compiles a value that makes sense only as one expression.
func (s Scope) Expression(node source.Node) *Scalar {
	scalar := s.Scalar(node)
	if scalar != nil && scalar.only() == nil {
		node.Fail("%s must be one expression, written as $(…)", node.Key)
		return nil
	}
	return scalar
}

// Condition compiles a value that is true or false.
func (s Scope) Condition(node source.Node) *Scalar {
	if node.Present() && !node.IsString() {
		node.Bool(false)
		return s.Scalar(node)
	}
	return s.ofKind(node, reflect.Bool, "true or false")
}

// List compiles an expression that gives a list.
func (s Scope) List(node source.Node) *Scalar {
	return s.ofKind(node, reflect.Slice, "a list")
}

func (s Scope) ofKind(node source.Node, kind reflect.Kind, description string) *Scalar {
	scalar := s.Expression(node)
	if only := scalar.only(); only != nil && only.result.Kind != kind && !only.result.IsUnknown(new(nature.Cache)) {
		node.Fail("%s must be %s, which %s is not", node.Key, description, only)
	}
	return scalar
}

// Money compiles an amount. Whether a reply holds numbers is not known yet,
// but an expression that has no source of money can never give any.
func (s Scope) Money(node source.Node) *Scalar {
	scalar := s.Scalar(node)
	if scalar == nil || (scalar.IsConstant() && scalar.constant == 0) {
		return scalar
	}
	only := scalar.only()
	if only == nil || !s.mayHoldMoney(scalar) || only.result.Kind == reflect.String || only.result.Kind == reflect.Bool {
		node.Fail("%s is money and needs its unit: write $(reais(…)) or $(centavos(…))", node.Key)
	}
	return scalar
}

func (s Scope) mayHoldMoney(scalar *Scalar) bool {
	for name := range s.priced {
		if scalar.Uses(name) {
			return true
		}
	}
	return scalar.Uses("reais") || scalar.Uses("centavos")
}

// Secret compiles a credential, which must not be written in the file. It comes
// from a secret setting or from one of the given variables.
func (s Scope) Secret(node source.Node, otherSources ...string) *Scalar {
	scalar := s.WithSecrets().Text(node)
	if scalar != nil && !scalar.UsesSecret() && !slices.ContainsFunc(otherSources, scalar.Uses) {
		node.Fail("%s is a secret: declare a setting with secret: true, and write $(settings.NAME) here", node.Key)
	}
	return scalar
}
