package steps

import (
	"context"
	"errors"
	"fmt"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
)

// Result is what a sequence that ran to its end leaves behind.
type Result struct {
	// Variables fit the scope that [API.Sequence] returned.
	Variables expression.Variables
	// Problems are those that rules noted.
	Problems []commerce.Problem

	cookies jar
}

// run is one execution of a sequence.
type run struct {
	*Sequence
	memory *memory
	// variables grow as the steps run.
	variables expression.Variables
	problems  []commerce.Problem
	// tookEffect is set once a step has changed the shop.
	tookEffect bool
	// doubt is the answer that a rule has left for a later step to check.
	doubt error
	// unchecked is the step that got it, until a later one has succeeded.
	unchecked *step
	spent     budget
	// at is the page that a search asks for, and following the one after it, if any.
	at        bookmark
	following *bookmark
	turned    bool
}

// Run makes the calls. Its error is a [commerce.Failure].
func (s *Sequence) Run(ctx context.Context, variables expression.Variables, state adapters.State) (Result, error) {
	return (&run{Sequence: s}).all(ctx, variables, state)
}

func (r *run) all(ctx context.Context, variables expression.Variables, state adapters.State) (_ Result, err error) {
	if r.memory, err = loadMemory(state); err != nil {
		return Result{}, commerce.Fail(commerce.Misconfigured, err)
	}
	results := map[string]any{}
	// The operation's come last, since it may know more of the gateway than all do.
	r.variables = r.api.settings.WithAll(variables)
	r.variables["steps"], r.variables["kept"] = results, r.memory.kept
	for _, step := range r.steps {
		if results[step.name], err = r.repeat(ctx, step); err != nil {
			// A cart that was opened is worth having even so. If it cannot be
			// saved, the step's failure is still the one to report.
			_ = r.memory.save(ctx)
			return Result{}, r.failure(step, err)
		}
	}
	if r.unchecked != nil {
		return Result{}, r.failure(r.unchecked, errors.New("no later step ran"))
	}
	// With no steps there is nothing to save.
	if err := r.memory.save(ctx); err != nil {
		return Result{}, r.failure(r.steps[len(r.steps)-1], err)
	}
	return Result{r.variables, r.problems, r.memory.cookies}, nil
}

// failure names the step in its error. Once the shop has been changed, no
// failure may promise that it has not.
func (r *run) failure(step *step, err error) error {
	// Errors that are no Failure come from expressions, outside any exchange.
	failure := commerce.Failure{Kind: commerce.Misconfigured, Err: err}
	if known, ok := errors.AsType[*commerce.Failure](err); ok {
		failure = *known
	} else if unsendable, ok := errors.AsType[unsendableError](err); ok && (r.purpose == Quoting || r.name == string(adapters.OpPlace)) {
		// Later the buyer can mend nothing, and a refusal would undo a paid order.
		failure.Kind = commerce.Refused
		failure.Problems = []commerce.Problem{unsendable.problem(r.variables)}
	}
	if r.tookEffect && failure.Kind != commerce.UnknownOutcome {
		failure = commerce.Failure{Kind: commerce.UnknownOutcome, Err: fmt.Errorf("after a step took effect: %w", failure.Err)}
	}
	if r.doubt != nil && failure.Kind != commerce.UnknownOutcome {
		failure = commerce.Failure{Kind: commerce.UnknownOutcome, Err: fmt.Errorf("%w; while checking why %w", failure.Err, r.doubt)}
	}
	failure.Err = step.Errorf("%s, step %s: %w", r.name, step.name, failure.Err)
	return &failure
}

// repeat runs a step as often as it counts, and returns the value of steps.NAME.
func (r *run) repeat(ctx context.Context, step *step) (any, error) {
	replies := []any{}
	err := step.repeat.Do(r.variables, func(variables expression.Variables) error {
		members, err := r.read(ctx, step, variables)
		name := step.repeat.Name
		if _, unsendable := errors.AsType[unsendableError](err); unsendable && name != "" && r.purpose.browses() {
			return nil
		} else if err != nil {
			return err
		}
		if name != "" {
			members[name] = variables[name]
		}
		replies = append(replies, members)
		return nil
	})
	switch {
	case step.repeat.Name != "":
		return replies, err
	case len(replies) == 0:
		return nil, err
	}
	return replies[0], err
}

func (r *run) read(ctx context.Context, step *step, variables expression.Variables) (map[string]any, error) {
	if step.paging != nil {
		return r.pages(ctx, step, variables)
	}
	reply, err := r.once(ctx, step, variables)
	return reply.members, err
}

func (r *run) once(ctx context.Context, step *step, variables expression.Variables) (reply, error) {
	reply, verdict, err := r.exchangeLoggedIn(ctx, step, variables)
	if err != nil {
		return reply, err
	}
	if verdict.outcome == note && verdict.problem.Blocks() && r.purpose != Quoting && !r.purpose.browses() {
		// Only a quote can tell the agent that a line was left out.
		verdict.outcome = refuse
	}
	if verdict.byOwnRule && !step.effect && (verdict.outcome == refuse || verdict.outcome == misconfigured) {
		r.doubt = nil
	}
	wait := host.RetryAfter(reply.Header, r.api.host.Now())
	switch verdict.outcome {
	case check:
		r.doubt, r.unchecked = verdict.cause, step
		return reply, r.saveAround(ctx, step)
	case proceed, note:
		r.tookEffect = r.tookEffect || step.effect
		if r.unchecked != step {
			r.unchecked = nil
		}
	case refuse:
		return reply, &commerce.Failure{Kind: commerce.Refused, Problems: []commerce.Problem{verdict.problem}, Err: verdict.cause}
	case unavailable:
		return reply, &commerce.Failure{Kind: commerce.NothingHappened, RetryAfter: wait, Err: verdict.cause}
	case misconfigured, loginExpired:
		return reply, commerce.Fail(commerce.Misconfigured, verdict.cause)
	default:
		return reply, &commerce.Failure{Kind: commerce.UnknownOutcome, RetryAfter: wait, Err: verdict.cause}
	}
	if verdict.outcome == note {
		r.problems = append(r.problems, verdict.problem)
	} else if err := r.capture(step, reply.variables); err != nil {
		return reply, err
	}
	return reply, r.saveAround(ctx, step)
}

// capture evaluates a step's keep and let.
func (r *run) capture(step *step, withReply expression.Variables) error {
	for _, entry := range step.keep {
		kept, err := expression.As(entry.value, withReply, keepable)
		if err != nil {
			return err
		}
		r.memory.kept[entry.name] = kept
	}
	for _, entry := range step.let {
		result, err := entry.value.Value(withReply)
		if err != nil {
			return err
		}
		withReply[entry.name], r.variables[entry.name] = result, result
	}
	return nil
}

// saveAround saves the memory before and after a step with an effect: find may
// need it if the process ends there.
func (r *run) saveAround(ctx context.Context, step *step) error {
	if !step.effect {
		return nil
	}
	return r.memory.save(ctx)
}
