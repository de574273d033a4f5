package steps

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// outcome is what a reply means.
type outcome string

const (
	proceed       outcome = "ignore"
	note          outcome = "note"
	refuse        outcome = "refuse"
	unavailable   outcome = "unavailable"
	unknown       outcome = "unknown"
	check         outcome = "check"
	misconfigured outcome = "misconfigured"
	loginExpired  outcome = "login_expired"
)

var outcomes = words(refuse, note, proceed, unavailable, unknown, check, misconfigured, loginExpired)

// ProblemFields describes a problem, in a rule and in a quote.
var ProblemFields = []expression.Field[commerce.Problem]{
	expression.CodeField("code", commerce.CodeInvalid, func(p *commerce.Problem) *string { return &p.Code }).Required(),
	expression.TextField("message", func(p *commerce.Problem) *string { return &p.Message }).Required(),
	expression.WordField("field", words(
		commerce.FieldItem, commerce.FieldCoupon, commerce.FieldName, commerce.FieldLastName, commerce.FieldEmail,
		commerce.FieldPhone, commerce.FieldTaxID, commerce.FieldAddress, commerce.FieldStreet, commerce.FieldNumber,
		commerce.FieldDistrict, commerce.FieldCity, commerce.FieldState, commerce.FieldPostalCode, commerce.FieldCountry,
		commerce.FieldRecipientPhone, commerce.FieldShippingOption, commerce.FieldPayment, commerce.FieldTotal,
	), func(p *commerce.Problem) *commerce.Field { return &p.Field }),
	expression.TextField("key", func(p *commerce.Problem) *string { return &p.Key }),
	expression.WordField("severity", words(
		commerce.NeedsBuyerInput, commerce.NeedsBuyerReview, commerce.Unrecoverable,
		commerce.Warning, commerce.Disclosure, commerce.Info,
	), func(p *commerce.Problem) *commerce.Severity { return &p.Severity }),
}

func words[W ~string](typed ...W) (plain []string) {
	for _, word := range typed {
		plain = append(plain, string(word))
	}
	return plain
}

// rule is an entry of errors.
type rule struct {
	source.Position
	statuses []int
	faults   []string
	when     *expression.Scalar
	then     outcome
	problem  expression.Record[commerce.Problem]
	log      *expression.Scalar
	// own marks a rule of one step, not of the file.
	own bool
}

func compileRules(list source.Node, scope expression.Scope, of *step) (rules []rule) {
	scope = scope.Lenient()
	for _, node := range list.List() {
		node = node.Called("an error rule")
		node.Only("status", "fault", "when", "then", "problem", "log")
		problem := node.Get("problem")
		r := rule{
			Position: node.Position,
			own:      of != nil,
			when:     scope.Condition(node.Get("when")),
			then:     outcome(node.Need("then").OneOf(outcomes...)),
			problem:  expression.NewRecord(scope, problem, ProblemFields),
			log:      scope.Text(node.Get("log")),
		}
		for _, entry := range node.Get("status").OneOrMore() {
			status, _ := strconv.Atoi(entry.Text())
			if status < 200 || status > 599 {
				entry.Fail("status must be an HTTP status such as 404, or a list of them")
			}
			r.statuses = append(r.statuses, status)
		}
		for _, entry := range node.Get("fault").OneOrMore() {
			if r.faults = append(r.faults, entry.Text()); strings.Contains(entry.Text(), ":") {
				entry.Fail("a fault's code is written without its prefix, such as Client.Login")
			} else if entry.Text() == anyFault && r.when == nil && r.then != unknown {
				entry.Fail("fault: any needs when, since a crash is a fault too, after which the order may exist")
			}
		}
		if r.statuses == nil && r.faults == nil && r.when == nil {
			node.Fail("an error rule needs status, when or both, or a SOAP fault")
		}
		if r.then == check && (of == nil || !of.effect) {
			node.Fail("check belongs in the errors of a step with an effect")
		}
		if r.then == refuse || r.then == note {
			node.Need("problem")
		} else if problem.Present() {
			problem.Fail("only refuse and note take a problem")
		}
		rules = append(rules, r)
	}
	return rules
}

func (r rule) matches(reply reply, variables expression.Variables) (bool, error) {
	switch {
	case r.statuses != nil && !slices.Contains(r.statuses, reply.Status):
		return false, nil
	case r.faults != nil && !slices.ContainsFunc(r.faults, reply.fault.is):
		return false, nil
	case r.statuses == nil && r.faults == nil && !r.when.Uses("status") && (!isBusinessAnswer(reply.Status) || reply.fault != ""):
		// Or a catch-all for {"ok": false} would call a crash a refusal.
		return false, nil
	case r.when == nil:
		return true, nil
	case r.when.Uses("body") && reply.body == nil:
		return false, nil
	}
	return expression.As(r.when, variables, value.Bool)
}

// isBusinessAnswer reports whether a status says that the shop weighed the
// request, rather than that something broke or stood in the way.
func isBusinessAnswer(status int) bool {
	obstacles := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}
	return status/100 == 2 || (status/100 == 4 && !isTimeout(status) && !slices.Contains(obstacles, status))
}

// errorCode matches OUT_OF_STOCK, out_of_stock, FMT009 and 1042, but no name,
// address, CEP or tax id.
var errorCode = regexp.MustCompile(`^([A-Za-z]{1,20}(_[A-Za-z]{1,20}){1,6}|[A-Z]{0,5}\d{1,5}|FORBIDDEN|UNAUTHORIZED)$`)

// loggable passes on what a shop said only if it is a code: its messages may
// quote the buyer.
func loggable(text string) string {
	if !errorCode.MatchString(text) {
		return "(withheld)"
	}
	return text
}
