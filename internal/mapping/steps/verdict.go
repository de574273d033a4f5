package steps

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// verdict is the judgement of one exchange with the shop.
type verdict struct {
	outcome outcome
	// problem goes with refuse and note.
	problem commerce.Problem
	// cause is for the operator.
	cause error
	// byRule marks the verdict of a rule, and byOwnRule that of one of the step's own.
	byRule, byOwnRule bool
}

func because(outcome outcome, format string, args ...any) verdict {
	return verdict{outcome: outcome, cause: fmt.Errorf(format, args...)}
}

// ifEffect is the outcome of a request that the shop may have carried out. That
// is in doubt only for a step with an effect.
func (s *step) ifEffect(otherwise outcome) outcome {
	if s.effect {
		return unknown
	}
	return otherwise
}

// judgeSilence judges an exchange that brought no reply.
func (s *step) judgeSilence(err error) verdict {
	cause := withoutQuotes(err)
	if errors.Is(err, host.ErrNotSent) {
		return because(unavailable, "%s", cause)
	}
	return because(s.ifEffect(unavailable), "no reply: %s", cause)
}

// withoutQuotes cuts an error of net/http where it starts to quote the reply.
func withoutQuotes(err error) string {
	cause, _, _ := strings.Cut(err.Error(), ` "`)
	return cause
}

// judge lets no verdict say that the shop did nothing if its reply shows otherwise.
func (s *step) judge(reply reply, variables expression.Variables) verdict {
	v := s.judgeByRules(reply, variables)
	if s.effect && v.outcome != proceed && v.outcome != note && v.outcome != check && s.partlyExecuted(reply) {
		return because(unknown, "%w, and part of the mutation was executed", v.cause)
	}
	// A rule knows the shop better than the defaults do, but was not written for a page
	// that the step cannot read.
	overruled := !v.byRule || (reply.unreadable != nil && reply.IsPage())
	if s.effect && v.outcome != proceed && v.outcome != check && v.outcome != unknown && overruled && reply.isForeignRefusal() {
		return because(unknown, "%w; this is not the API's own answer, so the shop may have acted", v.cause)
	}
	return v
}

// isForeignRefusal is true of a 4xx that does not show that the API wrote it. A firewall
// also inspects answers, and so may send its own after the shop has acted.
func (r reply) isForeignRefusal() bool {
	switch {
	case r.Status/100 != 4, r.Status == http.StatusUnauthorized && r.Header.Get("WWW-Authenticate") != "":
		return false
	case r.Status == http.StatusUnauthorized, r.Status == http.StatusTooManyRequests:
		// APIs often send these two bare, or with a line of text.
		return r.IsPage()
	}
	return r.IsPage() || r.unreadable != nil || len(bytes.TrimSpace(r.Body)) == 0
}

// judgeByRules applies the first rule that matches, or else the defaults.
func (s *step) judgeByRules(reply reply, variables expression.Variables) verdict {
	byDefault := s.judgeByDefault(reply)
	for _, rule := range s.rules {
		matches, err := rule.matches(reply, variables)
		if err == nil && !matches {
			continue
		}
		var ruled verdict
		if err == nil {
			ruled, err = s.judgeByRule(rule, reply, variables)
		}
		switch {
		case err == nil:
			return ruled
		case byDefault.outcome == proceed:
			// The rule may have been meant for this very reply.
			return verdict{outcome: s.ifEffect(misconfigured), cause: err}
		}
		return because(byDefault.outcome, "%w (and %w)", byDefault.cause, err)
	}
	return byDefault
}

func (s *step) judgeByRule(rule rule, reply reply, variables expression.Variables) (verdict, error) {
	ruled := because(rule.then, "the shop's answer (%s) matches the rule on line %d of %s", reply.Diagnosis(), rule.Line, rule.File)
	if said, err := rule.log.Escaped(variables, func(text string, _ []string) (string, error) { return loggable(text), nil }); err == nil && said != "" {
		ruled.cause = fmt.Errorf("%w: %s", ruled.cause, said)
	}
	ruled.byRule, ruled.byOwnRule = true, rule.own
	// Behind a proxy that has given up, the shop may still be at work: a read would prove nothing.
	if rule.then == unknown || (rule.then == check && (isTimeout(reply.Status) || reply.Status > http.StatusInternalServerError)) {
		ruled.outcome = s.ifEffect(unavailable)
	}
	return ruled, rule.problem.Fill(variables, &ruled.problem)
}

func (s *step) judgeByDefault(reply reply) verdict {
	switch status := reply.Status; {
	case status == http.StatusTooManyRequests:
		return because(unavailable, "%s", reply.Diagnosis())
	case status == http.StatusUnauthorized:
		return because(loginExpired, "the shop rejects the credentials; check them, and that no proxy strips Authorization: %s", reply.Diagnosis())
	case reply.fault != "":
		// A service may crash after it has saved the order, and blame the client.
		outcome := unavailable
		if reply.fault.blamesRequest() {
			outcome = misconfigured
		}
		return because(s.ifEffect(outcome), "the shop answers with the SOAP fault %s (HTTP %d), which no error rule covers", reply.fault.loggable(), status)
	case status == http.StatusForbidden && !reply.IsPage():
		return because(misconfigured, "the shop forbids the call (HTTP 403); check the credentials' permissions and any firewall")
	case status/100 == 3 && s.effect:
		// Old shops answer a form that they have carried out with any redirect.
		return because(unknown, "%s; if that is success, add a rule to ignore it", reply.Diagnosis())
	case status/100 == 3:
		return because(misconfigured, "%s", reply.Diagnosis())
	case status == http.StatusConflict:
		return because(s.ifEffect(misconfigured), "the shop reports a conflict, which no error rule covers: %s", reply.Diagnosis())
	case status/100 == 4 && !isTimeout(status):
		return because(misconfigured, "no error rule covers the shop's answer%s: %s", s.graphQLErrorCode(reply), reply.Diagnosis())
	case status/100 != 2:
		return because(s.ifEffect(unavailable), "the shop answers %s", reply.Diagnosis())
	case reply.unreadable != nil && reply.IsPage():
		return because(s.ifEffect(unavailable), "the reply cannot be read, as %w: %s", reply.unreadable, reply.Diagnosis())
	case reply.unreadable != nil:
		return because(s.ifEffect(unavailable), "the reply (HTTP %d) cannot be read: %w; check the step's reply (json, form, text or xml) and the charset",
			status, reply.unreadable)
	case s.graphQLErrors(reply) != nil:
		return because(s.ifEffect(unavailable), "the shop answers with a GraphQL error%s, which no error rule covers", s.graphQLErrorCode(reply))
	case s.isGraphQL() && member(reply.body, "data") == nil:
		return because(s.ifEffect(unavailable), "the GraphQL reply has no data")
	}
	return verdict{outcome: proceed}
}

// isTimeout includes 499, by which a proxy says that it gave up on the shop.
func isTimeout(status int) bool { return status == http.StatusRequestTimeout || status == 499 }

func (s *step) isGraphQL() bool {
	_, ok := s.request.body.(graphQL)
	return ok
}

func (s *step) graphQLErrors(reply reply) []any {
	if list, _ := member(reply.body, "errors").([]any); s.isGraphQL() && len(list) > 0 {
		return list
	}
	return nil
}

func (s *step) graphQLErrorCode(reply reply) string {
	for _, entry := range s.graphQLErrors(reply) {
		if code, _ := value.Text(member(entry, "extensions", "code")); errorCode.MatchString(code) {
			return " (" + code + ")"
		}
	}
	return ""
}

// partlyExecuted reports whether any field of a GraphQL operation has a result,
// or failed only below the top.
func (s *step) partlyExecuted(reply reply) bool {
	for _, entry := range s.graphQLErrors(reply) {
		if path, _ := member(entry, "path").([]any); len(path) > 1 {
			return true
		}
	}
	data, _ := member(reply.body, "data").(map[string]any)
	for _, result := range data {
		if result != nil && s.graphQLErrors(reply) != nil {
			return true
		}
	}
	return false
}
