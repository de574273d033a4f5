package expression

import (
	"reflect"

	"github.com/expr-lang/expr/types"
)

// Shared has the compiled expressions of one file's text, for all shops that load it. An
// expression gets its values only when it runs, so it holds nothing of any shop.
// Only one load may use it at a time: expr's checker writes into the types that it reads.
type Shared struct {
	byCode map[string][]sharedExpression
	// Full stops it from taking more.
	Full bool
}

// sharedExpression is an expression with all that its scope had a say in.
type sharedExpression struct {
	*expression
	// variables has each name that it mentions, with a nil type for one that is no variable.
	variables map[string]variable
	lenient   bool
	zone      string
}

type variable struct {
	of     types.Type
	secret bool
}

// Sharing returns a scope that compiles only what the file's earlier loads have not.
func (s Scope) Sharing(shared *Shared) Scope {
	s.shared = shared
	return s
}

func (s Scope) expression(code string) (*expression, error) {
	if s.shared == nil {
		return s.compile(code)
	}
	for _, earlier := range s.shared.byCode[code] {
		if s.wouldCompile(earlier) {
			for name := range earlier.names {
				if used := s.watched[name]; used != nil {
					*used = true
				}
			}
			return earlier.expression, nil
		}
	}
	compiled, err := s.compile(code)
	if err == nil && !s.shared.Full {
		s.share(compiled)
	}
	return compiled, err
}

func (s Scope) share(compiled *expression) {
	entry := sharedExpression{compiled, map[string]variable{}, s.lenient, s.zoneOf(compiled)}
	for name := range compiled.names {
		entry.variables[name] = s.variable(name)
	}
	if s.shared.byCode == nil {
		s.shared.byCode = map[string][]sharedExpression{}
	}
	s.shared.byCode[compiled.code] = append(s.shared.byCode[compiled.code], entry)
}

// wouldCompile reports whether the scope would make the same of the code, and allow it.
func (s Scope) wouldCompile(earlier sharedExpression) bool {
	if earlier.lenient != s.lenient || earlier.zone != s.zoneOf(earlier.expression) || (earlier.usesSecret && !s.secretsAllowed) {
		return false
	}
	for name, then := range earlier.variables {
		if now := s.variable(name); now.secret != then.secret || !reflect.DeepEqual(now.of, then.of) {
			return false
		}
	}
	return true
}

func (s Scope) variable(name string) variable {
	return variable{s.variables[name], s.secretVariables[name]}
}

// zoneOf is empty unless the expression depends on the zone, which may be a shop's setting.
func (s Scope) zoneOf(e *expression) string {
	if s.conventions.zone == nil || (!e.names["format_time"] && !e.names["parse_time"]) {
		return ""
	}
	return s.conventions.zone.String()
}
