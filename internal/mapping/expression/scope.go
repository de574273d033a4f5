// Package expression compiles the values of a mapping file, in which $(…)
// holds an expression, and evaluates them. Only text from the file is ever
// compiled. Errors name file and line and may quote the file, but no value.
package expression

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/checker/nature"
	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// Variables are what expressions read when they run.
type Variables map[string]any

// With returns a copy that has one more variable.
func (v Variables) With(name string, value any) Variables {
	return with(v, name, value)
}

// WithAll returns a copy that has more variables, which replace any of the same names.
func (v Variables) WithAll(more map[string]any) Variables { return merged(v, more) }

// Scope is what the expressions at one place of the file may use.
type Scope struct {
	variables types.Map
	// priced names the variables that may hold money.
	priced  map[string]bool
	secrets map[string]bool
	// secretVariables are whole variables that are kept as secret settings are.
	secretVariables map[string]bool
	secretsAllowed  bool
	lenient         bool
	conventions     conventions
	// watched has a flag for each name whose use someone asks about.
	watched map[string]*bool
	// shared is nil if every expression is compiled anew.
	shared *Shared
}

// NewScope makes a scope of settings, given by name with whether each is secret.
func NewScope(settings map[string]bool) Scope {
	members := types.Map{}
	for name := range settings {
		members[name] = types.Any
	}
	return Scope{secrets: settings}.With("settings", members).WithConventions(nil, nil)
}

// With returns a scope that has one more variable.
func (s Scope) With(name string, of types.Type) Scope {
	s.variables = with(s.variables, name, of)
	return s
}

// WithMoney is With for a variable that holds money somewhere.
func (s Scope) WithMoney(name string, of types.Type) Scope {
	s.priced = with(s.priced, name, true)
	return s.With(name, of)
}

// WithSecret is With for text that only requests may use.
func (s Scope) WithSecret(name string) Scope {
	s.secretVariables = with(s.secretVariables, name, true)
	return s.With(name, types.String)
}

// Let returns a scope in which the node's key names the value of the scalar.
func (s Scope) Let(node source.Node, value *Scalar) Scope {
	s.claim(node, node.CheckName(node.Key))
	var of types.Type = types.Any
	if only := value.only(); only != nil {
		of = inferred{only.result}
	}
	return s.derive(node.Key, of, value)
}

// Add is With for a variable that the node brings among an author's own.
func (s Scope) Add(node source.Node, name string, of types.Type) Scope {
	s.claim(node, name)
	return s.With(name, of)
}

func (s Scope) claim(node source.Node, name string) {
	if s.isTaken(name) {
		node.Fail("the name %s is taken", name)
	}
}

// Watch returns a scope that sets the flag once it has compiled a use of the name.
func (s Scope) Watch(name string, used *bool) Scope {
	s.watched = with(s.watched, name, used)
	return s
}

// OnlySettings returns the scope of what is known when the file is loaded.
func (s Scope) OnlySettings() Scope {
	s.variables = types.Map{"settings": s.variables["settings"]}
	return s
}

// derive adds a variable whose value comes from a scalar.
func (s Scope) derive(name string, of types.Type, from *Scalar) Scope {
	if s.mayHoldMoney(from) {
		return s.WithMoney(name, of)
	}
	return s.With(name, of)
}

func (s Scope) isTaken(name string) bool {
	_, taken := s.variables[name]
	return taken || functions[name] != nil || slices.Contains(builtins, name) || slices.Contains(reserved, name)
}

// reserved are the variables that come into scope later than an author's own.
var reserved = []string{"status", "headers", "cookies", "body", "token", "order"}

// WithSecrets returns a scope that may use secret settings. It is for what is
// sent to the shop, never for what is stored, logged or shown to an agent.
func (s Scope) WithSecrets() Scope {
	s.secretsAllowed = true
	return s
}

// Lenient returns a scope in which a member of nothing is nothing, and nothing
// is an empty list. It is for probing replies whose shape is not known.
func (s Scope) Lenient() Scope {
	s.lenient = true
	return s
}

func with[M ~map[string]V, V any](original M, key string, value V) M {
	return merged(original, M{key: value})
}

// merged makes the map once, at its full size.
func merged[M ~map[string]V, V any](first, second M) M {
	both := make(M, len(first)+len(second))
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}

// inferred is a type that the checker has worked out.
type inferred struct{ nature nature.Nature }

func (t inferred) Nature() nature.Nature { return t.nature }
func (t inferred) Equal(types.Type) bool { return false }
func (t inferred) String() string        { return t.nature.String() }
