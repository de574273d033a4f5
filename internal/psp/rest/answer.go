package rest

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// Answer is the PSP's reply to a call.
type Answer struct {
	host.Reply
	api        API
	call       Call
	retryAfter time.Duration
}

// OK reports a status of success.
func (a Answer) OK() bool { return a.Status/100 == 2 }

// IsRejection reports that the PSP itself, not a proxy before it, found fault with the request.
func (a Answer) IsRejection() bool {
	return (a.Status == http.StatusBadRequest || a.Status == http.StatusUnprocessableEntity) && !a.IsPage()
}

// Has reports whether the answer is an error with one of these codes.
func (a Answer) Has(codes ...string) bool {
	return slices.ContainsFunc(a.codes(), func(code string) bool { return slices.Contains(codes, code) })
}

// plainCode is too short for a tax id and, with no digit among letters, fits no token.
var plainCode = regexp.MustCompile(`^(\d{1,6}|[a-zA-Z_]{1,40})$`)

func (a Answer) codes() []string {
	if a.OK() {
		return nil
	}
	codes := slices.DeleteFunc(a.api.Codes(a.Body), func(code string) bool { return !plainCode.MatchString(code) })
	return codes[:min(len(codes), 8)]
}

// Decode reads the body of a success. Any other answer gives its [Answer.Failure].
func (a Answer) Decode(into any) error {
	if !a.OK() {
		return a.Failure()
	}
	if err := Unmarshal(a.Body, into); err != nil {
		return a.Untrusted(err)
	}
	return nil
}

// Unmarshal reads JSON. Its error names the place and quotes no value.
func Unmarshal(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if err == nil {
		return nil
	}
	if misfit, ok := errors.AsType[*json.SemanticError](err); ok && misfit.JSONPointer != "" {
		return fmt.Errorf("the reply has an unreadable value at %.80s", misfit.JSONPointer)
	}
	return errors.New("the reply is not the API's JSON; check base_url")
}

// Failure judges a status that the caller has no use for. It is never Refused,
// which is final and has to be established by the caller.
func (a Answer) Failure() error {
	unsettled := a.Status >= 500 || slices.Contains([]int{
		http.StatusRequestTimeout, http.StatusConflict, http.StatusLocked, http.StatusFailedDependency, http.StatusTooEarly,
	}, a.Status)
	switch {
	case IsFirewalls(a.Reply) && a.call.hasEffect():
		return a.Fail(commerce.UnknownOutcome, "that is a web page, so check base_url and any firewall on the way")
	case a.Status == http.StatusTooManyRequests, unsettled && !a.call.hasEffect():
		return a.Fail(commerce.NothingHappened, "")
	case unsettled:
		return a.Fail(commerce.UnknownOutcome, "")
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden:
		return a.Fail(commerce.Misconfigured, "check "+a.api.Credential+", its permissions and its environment")
	}
	return a.Fail(commerce.Misconfigured, "check base_url")
}

// Fail describes the answer to the operator.
func (a Answer) Fail(kind commerce.FailureKind, advice string) *commerce.Failure {
	text := fmt.Sprintf("%s: %s answered %d", a.call.Purpose, a.api.Name, a.Status)
	if codes := a.codes(); len(codes) > 0 {
		text += " (" + strings.Join(codes, ", ") + ")"
	}
	if advice != "" {
		text += "; " + advice
	}
	return &commerce.Failure{Kind: kind, RetryAfter: a.retryAfter, Err: errors.New(text)}
}

// Untrusted is the failure of a call that succeeded with a body that makes no sense.
func (a Answer) Untrusted(cause error) error {
	if a.call.hasEffect() {
		return commerce.Fail(commerce.UnknownOutcome, fmt.Errorf("%s: %w", a.call.Purpose, cause))
	}
	return Nonsense(a.call.Purpose, cause)
}

// Nonsense is the failure of a read whose result cannot be believed.
func Nonsense(purpose string, cause error) error {
	return commerce.Fail(commerce.Misconfigured, fmt.Errorf("%s: %w", purpose, cause))
}

// Undecided is the failure of a step that follows a write, which may have taken
// effect. It does not wrap the step's error, which may be psp.ErrNoCharge.
func Undecided(err error) error {
	step := commerce.FailureOf(err)
	return &commerce.Failure{Kind: commerce.UnknownOutcome, RetryAfter: step.RetryAfter, Err: errors.New(fmt.Sprint(step.Err))}
}

// Invalid is the failure of a request that is not worth sending.
func Invalid(format string, args ...any) error {
	return commerce.Fail(commerce.Refused, fmt.Errorf(format, args...))
}

// IsFirewalls is true of a page that a firewall may have put in the place of the reply to a call
// that has run. Routers and rate limiters send their pages, 404 and 429, before any call runs.
func IsFirewalls(reply host.Reply) bool {
	return reply.Status/100 == 4 && reply.Status != http.StatusNotFound && reply.Status != http.StatusTooManyRequests && reply.IsPage()
}
