package woocommerce

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

const (
	codeNoSuchOrder = "woocommerce_rest_shop_order_invalid_id"
	codeNoRoute     = "rest_no_route"
	// The Store API's own limit comes with HTTP 400.
	codeRateLimit = "rate_limit_exceeded"
)

// objection is an error as WordPress writes it. Only its code may be logged: the
// message can quote the buyer.
type objection struct {
	Code    string         `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data"`
}

var plainCode = regexp.MustCompile(`^[a-z_-]{1,80}$`)

func (o *objection) Error() string {
	if !plainCode.MatchString(o.Code) {
		return "the shop objects"
	}
	return "the shop says " + o.Code
}

// objectionIn returns nil for a body that is none.
func objectionIn(body []byte) *objection {
	var o objection
	if json.Unmarshal(body, &o) != nil || o.Code == "" {
		return nil
	}
	return &o
}

// inDoubt is true of a 4xx to a call with an effect, unless WordPress wrote it. A
// firewall also inspects answers, and so may send its own after the shop has acted.
func (c call) inDoubt(reply host.Reply) bool {
	said := objectionIn(reply.Body)
	// Proxies have errors with a code too, but only WordPress's all have data.
	return c.effect && reply.Status/100 == 4 && (said == nil || said.Data == nil)
}

func codeOf(err error) string {
	if o, ok := errors.AsType[*objection](err); ok {
		return o.Code
	}
	return ""
}

func (c call) fail(kind commerce.FailureKind, cause error) *commerce.Failure {
	return &commerce.Failure{Kind: kind, Err: fmt.Errorf("%s %s: %w", c.method, c.route, cause)}
}

func misconfigured(cause error) error { return commerce.Fail(commerce.Misconfigured, cause) }

// unsure is the kind of a failure that may have come after the shop did its work.
func (c call) unsure(otherwise commerce.FailureKind) commerce.FailureKind {
	if c.effect {
		return commerce.UnknownOutcome
	}
	return otherwise
}

func (c call) unanswered(err error) error {
	if errors.Is(err, host.ErrNotSent) {
		return c.fail(commerce.NothingHappened, err)
	}
	return c.fail(c.unsure(commerce.NothingHappened), err)
}

// read decodes a reply, or says what it left behind and what the operator can do.
func (a *api) read(c call, reply host.Reply, into any) error {
	cause := errors.New(reply.Diagnosis())
	if reply.Status/100 == 2 {
		err := json.Unmarshal(reply.Body, into)
		if err == nil {
			return nil
		}
		if !reply.IsPage() {
			cause = unreadable(err)
		}
		return c.fail(c.unsure(commerce.Misconfigured), cause)
	}
	if o := objectionIn(reply.Body); o != nil {
		cause = fmt.Errorf("%w: %w%s", cause, o, advice(c, reply.Status, o.Code))
	}
	failure := c.fail(c.unsure(commerce.NothingHappened), cause)
	switch {
	// With a 5xx, the limit may be one that a plugin met after the shop had acted.
	case reply.Status == http.StatusTooManyRequests || (reply.Status/100 == 4 && codeOf(cause) == codeRateLimit):
		wait := cmp.Or(reply.Header.Get("Retry-After"), reply.Header.Get("RateLimit-Retry-After"))
		failure.Kind, failure.RetryAfter = commerce.NothingHappened, host.RetryAfter(http.Header{"Retry-After": {wait}}, a.host.Now())
	case reply.Status/100 == 4 && reply.Status != http.StatusRequestTimeout:
		failure.Kind = commerce.Misconfigured
	case reply.Status/100 == 3:
		// A plugin can redirect in the middle of a change.
		failure.Kind = c.unsure(commerce.Misconfigured)
	}
	if c.inDoubt(reply) {
		failure.Kind = commerce.UnknownOutcome
	}
	return failure
}

// unreadable leaves out the decoder's own words, which quote the reply.
func unreadable(err error) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the answer is not as WooCommerce writes it, at %q", wrong.JSONPointer)
	}
	return errors.New("the answer is not JSON: if PHP prints warnings into it, turn display_errors off")
}

func advice(c call, status int, code string) string {
	switch {
	case code == codeRateLimit:
		return ": all agents come from the gateway's address, so raise or turn off the Store API's rate limit"
	case code == codeNoRoute:
		return ": check that WooCommerce is active, and that no plugin turns its APIs off"
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
		return ""
	case c.keyed():
		return ": check the key and the secret, that the key has Read/Write permission and belongs to a shop manager, and that both clocks are right"
	}
	return ": a plugin may be closing the API to visitors"
}
