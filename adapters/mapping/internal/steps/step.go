package steps

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/expression"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/source"
)

// Purpose tells what the steps of a sequence may do.
type Purpose int

// The purposes.
const (
	// Quoting has no effect, and can go on past a problem that blocks the sale.
	Quoting Purpose = iota
	// Reading has no effect.
	Reading
	// Changing has at least one step with an effect.
	Changing
	// loggingIn has no effect, no auth and no checkout.
	loggingIn
)

// Sequence is the steps of one operation.
type Sequence struct {
	api     *API
	name    string
	purpose Purpose
	steps   []*step
}

type step struct {
	source.Position
	name    string
	repeat  expression.Repeat
	request request
	// format is how the reply's body is read.
	format string
	// effect marks a request that must not arrive twice.
	effect bool
	// auth is nil for an anonymous step.
	auth *auth
	// let lasts for the operation, and keep for the checkout.
	let, keep []named
	rules     []rule
}

// Sequence compiles an operation's steps. It returns the scope of what follows
// them, in which all have run.
func (api *API) Sequence(operation source.Node, purpose Purpose, scope expression.Scope) (*Sequence, expression.Scope) {
	sequence := &Sequence{api: api, name: operation.Key, purpose: purpose}
	list := operation.Need("steps")
	done := types.Map{}
	for _, node := range list.List() {
		var step *step
		step, scope = api.compileStep(node.Called("a step"), purpose, scope.With("steps", maps.Clone(done)))
		if _, taken := done[step.name]; taken {
			node.Fail("%s already has a step named %s", operation.Key, step.name)
		}
		done[step.name] = step.resultType()
		sequence.steps = append(sequence.steps, step)
	}
	if len(sequence.steps) == 0 {
		list.Fail("%s needs at least one step", operation.Key)
	}
	if purpose == Changing && !slices.ContainsFunc(sequence.steps, func(s *step) bool { return s.effect }) {
		list.Fail("no step of %s has an effect; mark the one that changes the shop with effect: true", operation.Key)
	}
	return sequence, scope.With("steps", done)
}

// compileStep also returns the scope of the next step.
func (api *API) compileStep(node source.Node, purpose Purpose, outer expression.Scope) (*step, expression.Scope) {
	keys := slices.Concat([]string{"name"}, expression.RepeatKeys, requestKeys, []string{"reply", "errors", "let"})
	if purpose != loggingIn {
		keys = append(keys, "auth", "effect", "keep")
	}
	node.Only(keys...)
	name := node.Need("name")
	s := &step{Position: node.Position, name: name.CheckName(name.Text())}
	node = node.Called("step " + s.name)

	var scope expression.Scope
	s.repeat, scope = outer.Repeat(node)
	s.request = compileRequest(node, scope.WithSecrets())
	s.format = node.Get("reply").OneOf("json", "form", "text")
	s.effect = node.Get("effect").Bool(purpose == Changing && !s.request.onlyReads())
	if s.effect && purpose != Changing {
		node.Get("effect").Fail("only steps of place, mark_paid and cancel can have an effect")
	}
	if purpose != loggingIn {
		s.auth = api.chooseAuth(node.Get("auth"))
	}

	scope = withReply(scope)
	s.rules = slices.Concat(compileRules(node.Get("errors"), scope), api.rules)
	for _, entry := range node.Get("keep").Entries() {
		s.keep = append(s.keep, named{entry.CheckName(entry.Key), scope.Text(entry)})
	}
	for _, entry := range node.Get("let").Entries() {
		if s.repeat.Name != "" {
			entry.Fail("a step with for_each has many replies, so it cannot have let; steps.%s lists them", s.name)
		}
		value := scope.Scalar(entry)
		s.let = append(s.let, named{entry.Key, value})
		scope, outer = scope.Let(entry, value), outer.Let(entry, value)
	}
	return s, outer
}

// resultType is the type of steps.NAME.
func (s *step) resultType() types.Type {
	if s.repeat.Name == "" {
		return replyType
	}
	element := maps.Clone(replyType)
	element[s.repeat.Name] = s.repeat.Element
	return types.Array(element)
}
