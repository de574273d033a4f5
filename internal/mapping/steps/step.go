package steps

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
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
	// Browsing has no effect and no checkout. It goes on past problems, and
	// past an entry of a for_each that cannot be sent.
	Browsing
	// Searching is Browsing that reads one page at a time.
	Searching
	// HandingOver is Browsing that may have no steps.
	HandingOver
	// loggingIn has no effect, no auth and no checkout.
	loggingIn
)

func (p Purpose) browses() bool { return p == Browsing || p == Searching || p == HandingOver }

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
	// elsewhere marks a request to a base of its own.
	elsewhere bool
	// paging is nil if one reply says it all.
	paging *paging
	// effect marks a request that must not arrive twice.
	effect bool
	// auth is nil for an anonymous step.
	auth          *auth
	tokenAsBearer bool
	// let lasts for the operation, and keep for the checkout.
	let, keep []named
	rules     []rule
}

// Sequence compiles an operation's steps. It returns the scope of what follows
// them, in which all have run.
func (api *API) Sequence(operation source.Node, purpose Purpose, scope expression.Scope) (*Sequence, expression.Scope) {
	sequence := &Sequence{api: api, name: operation.Key, purpose: purpose}
	list := operation.Get("steps")
	if purpose != HandingOver {
		operation.Need("steps")
	}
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
	if len(sequence.steps) == 0 && purpose != HandingOver {
		list.Fail("%s needs at least one step", operation.Key)
	}
	if last := len(sequence.steps) - 1; last >= 0 && slices.ContainsFunc(sequence.steps[last].rules, func(r rule) bool { return r.then == check }) {
		list.List()[last].Fail("check needs a later step, which reads what the shop has done")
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
		keys = append(keys, "auth", "effect", "keep", "paging")
	}
	node.Only(keys...)
	name := node.Need("name")
	s := &step{Position: node.Position, name: name.CheckName(name.Text())}
	node = node.Called("step " + s.name)

	var scope expression.Scope
	s.repeat, scope = outer.Repeat(node)
	s.paging, scope = compilePaging(node.Get("paging"), purpose, scope)
	s.elsewhere = node.Get("base").Present()
	if choice := node.Get("auth"); purpose != loggingIn && (choice.Present() || !s.elsewhere) {
		s.auth = api.chooseAuth(choice)
	}
	var sendsPage, sendsToken bool
	sending := scope.WithSecrets().Watch("page", &sendsPage).Watch("token", &sendsToken)
	if s.auth != nil && s.auth.grantsToken {
		sending = sending.With("token", types.Any)
	}
	s.request = api.compileRequest(node, sending, s.auth)
	s.tokenAsBearer = s.auth.needsBearer(sendsToken)
	s.effect = node.Get("effect").Bool(purpose == Changing && !s.request.onlyReads())
	if s.effect && purpose != Changing {
		node.Get("effect").Fail("only steps of place, mark_paid, cancel, record_refund, add_note, issue_pix and charge_card can have an effect")
	}
	s.checkPaging(node, sendsPage)

	scope = withReply(scope)
	s.rules = slices.Concat(compileRules(node.Get("errors"), scope, s), api.rules)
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

func (s *step) checkPaging(node source.Node, sendsPage bool) {
	at, capture := node.Get("paging"), node.Get("let")
	if !capture.Present() {
		capture = node.Get("keep")
	}
	switch {
	case s.paging == nil:
	case s.effect:
		at.Fail("a step with an effect cannot have paging; if it only reads, say effect: false")
	case !sendsPage && pageTypes[s.paging.by] != nil:
		at.Fail("the request never says which page it wants; send $(page.%s)", slices.Collect(maps.Keys(pageTypes[s.paging.by]))[0])
	case s.paging.all && capture.Present():
		capture.Fail("a step that reads all pages has many replies, so it cannot have %s; steps.%s.items lists their entries", capture.Key, s.name)
	case !s.paging.all && s.repeat.Name != "":
		at.Fail("a step with for_each cannot turn the search's page; say all: true to read all its pages")
	}
}

// resultType is the type of steps.NAME.
func (s *step) resultType() types.Type {
	result := maps.Clone(replyType)
	if s.paging != nil {
		if s.paging.all {
			// The body of the last page would pass for the whole list.
			clear(result)
		}
		result["items"] = types.Array(types.Any)
	}
	if s.repeat.Name == "" {
		return result
	}
	result[s.repeat.Name] = s.repeat.Element
	return types.Array(result)
}
