package expression

import (
	"encoding/json/jsontext"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// Scalar is a single value of the file: a constant, one expression, whose type
// it keeps, or text with expressions in it. A nil Scalar stands for an absent
// key, and its value is nothing.
type Scalar struct {
	source.Position
	key string
	// literals surround the expressions, so there is one more of them.
	literals    []string
	expressions []*expression
	constant    any
}

// otherSyntax matches how other tools embed values. Sent as text, it would
// fail far from its cause.
var otherSyntax = regexp.MustCompile(`\$\{|\{\{|\{(env|file)\.`)

// Scalar compiles a single value.
func (s Scope) Scalar(node source.Node) *Scalar {
	if !node.Present() {
		return nil
	}
	text := node.Text()
	scalar := &Scalar{Position: node.Position, key: node.Key, constant: constantOf(node)}
	// A block scalar's line break does not turn one expression into text.
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "$(") && closing(trimmed[2:]) == len(trimmed)-3 {
		text = trimmed
	}
	for {
		literal, rest, found := strings.Cut(text, "$(")
		if mark := otherSyntax.FindString(literal); mark != "" {
			node.Fail("%s means nothing here: write an expression as $(…), and take outside values from settings", mark)
		}
		scalar.literals = append(scalar.literals, literal)
		if !found {
			return scalar
		}
		end := closing(rest)
		if end < 0 {
			node.Fail("$(%s is not closed; %s", rest, source.QuotingHint)
			return nil
		}
		compiled, err := s.expression(rest[:end])
		if err != nil {
			node.Fail("%s: %w", &expression{code: rest[:end]}, err)
			return nil
		}
		scalar.expressions = append(scalar.expressions, compiled)
		text = rest[end+1:]
	}
}

// constantOf takes for a number only what JSON does, so 01310100 stays a CEP.
func constantOf(node source.Node) any {
	text := node.Text()
	switch {
	case node.IsString():
		return text
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true")
	case jsontext.Value(text).IsValid():
		return value.NewNumber(text)
	}
	return text
}

// closing finds the parenthesis that ends an expression, or returns -1.
func closing(code string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

// only returns the expression that is the whole value, if one is.
func (s *Scalar) only() *expression {
	if s != nil && len(s.expressions) == 1 && s.literals[0] == "" && s.literals[1] == "" {
		return s.expressions[0]
	}
	return nil
}

// Value implements Template.
func (s *Scalar) Value(variables Variables) (any, error) {
	switch {
	case s == nil:
		return nil, nil
	case len(s.expressions) == 0:
		return s.constant, nil
	case s.only() == nil:
		return s.Text(variables)
	}
	result, err := s.only().run(variables)
	if err != nil {
		return nil, s.Errorf("%s: %w", s.only(), err)
	}
	return result, nil
}

// Text evaluates the scalar as text.
func (s *Scalar) Text(variables Variables) (string, error) {
	return s.Escaped(variables, func(text string, _ []string) (string, error) { return text, nil })
}

// Escaped is Text, with the result of each expression passed through escape.
// That is also told which variables the text came from.
func (s *Scalar) Escaped(variables Variables, escape func(text string, sources []string) (string, error)) (string, error) {
	if s == nil {
		return "", nil
	}
	var whole strings.Builder
	whole.WriteString(s.literals[0])
	for i, part := range s.expressions {
		var text string
		result, err := part.run(variables)
		if err == nil {
			text, err = value.Text(result)
		}
		if err == nil {
			text, err = escape(text, part.sources)
		}
		if err != nil {
			return "", s.Errorf("%s: %w", part, err)
		}
		whole.WriteString(text + s.literals[i+1])
	}
	return whole.String(), nil
}

// As evaluates a scalar and converts its value.
func As[T any](s *Scalar, variables Variables, convert func(any) (T, error)) (converted T, err error) {
	result, err := s.Value(variables)
	if err != nil {
		return converted, err
	}
	// A scalar that is absent, or did not compile, has no place to name.
	if converted, err = convert(result); err != nil && s != nil {
		err = s.Errorf("%s: %w", s.key, err)
	}
	return converted, err
}

// Literal is the text outside the expressions.
func (s *Scalar) Literal() string {
	if s == nil {
		return ""
	}
	return strings.Join(s.literals, "")
}

// IsConstant reports whether the scalar is there and holds no expression.
func (s *Scalar) IsConstant() bool { return s != nil && len(s.expressions) == 0 }

// Uses reports whether an expression mentions the variable or function.
func (s *Scalar) Uses(name string) bool {
	return s != nil && slices.ContainsFunc(s.expressions, func(e *expression) bool { return e.names[name] })
}

// UsesSecret reports whether an expression reads a secret setting.
func (s *Scalar) UsesSecret() bool {
	return s != nil && slices.ContainsFunc(s.expressions, func(e *expression) bool { return e.usesSecret })
}

func (e *expression) isMoney() bool { return e.result.Type == reflect.TypeFor[commerce.Money]() }
