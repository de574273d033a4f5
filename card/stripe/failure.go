package stripe

import (
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// apiError is Stripe's account of a rejection or a decline. Its message is not read,
// because it quotes tokens and keys.
type apiError struct {
	Type        string `json:"type"`
	Code        string `json:"code"`
	DeclineCode string `json:"decline_code"`
	Param       string `json:"param"`

	status    int
	requestID string
}

var identifier = regexp.MustCompile(`^[\w\[\]]{1,80}$`)

func (e *apiError) Error() string {
	details := slices.DeleteFunc([]string{e.Type, e.Code, e.Param, e.requestID}, func(detail string) bool {
		return !identifier.MatchString(detail)
	})
	return strings.TrimSuffix(fmt.Sprintf("Stripe answered %d (%s)", e.status, strings.Join(details, ", ")), " ()")
}

// rejection is the apiError in err, or an empty one.
func rejection(err error) *apiError {
	if rejected, ok := errors.AsType[*apiError](err); ok {
		return rejected
	}
	return &apiError{}
}

// isInvalid reports that Stripe understood the request and would not carry it out.
func (e *apiError) isInvalid() bool {
	return e.Type == "invalid_request_error" &&
		(e.status == http.StatusBadRequest || e.status == http.StatusPaymentRequired || e.status == http.StatusNotFound)
}

func (e *apiError) is(codes ...string) bool { return e.isInvalid() && slices.Contains(codes, e.Code) }

func (c call) rejected(reply host.Reply, now time.Time) error {
	var body struct {
		Error apiError `json:"error"`
	}
	_ = json.Unmarshal(reply.Body, &body) // a proxy's page leaves the status to judge by
	body.Error.status, body.Error.requestID = reply.Status, reply.Header.Get("Request-Id")
	cause := fmt.Errorf("%s: %w", c.purpose, &body.Error)

	failure := &commerce.Failure{Kind: commerce.Misconfigured, Err: cause}
	switch status := reply.Status; {
	case rest.IsFirewalls(reply) && c.hasEffect:
		failure = c.inDoubt(fmt.Errorf("%w; that is a web page, so check base_url and any firewall on the way", cause))
	case status == http.StatusTooManyRequests, body.Error.Code == "rate_limit":
		failure.Kind = commerce.NothingHappened
	// 409: a request with the same key is still running. 424: a service behind Stripe failed.
	case status >= 500, status < 300, status == http.StatusConflict, status == http.StatusRequestTimeout, status == http.StatusFailedDependency:
		failure = c.inDoubt(cause)
	case body.Error.Type == "":
		failure.Err = fmt.Errorf("%w; check base_url", cause)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		failure.Err = fmt.Errorf("%w; check secret_key and, if it is restricted, its permissions", cause)
	}
	failure.RetryAfter = host.RetryAfter(reply.Header, now)
	return failure
}

func (c call) interrupted(err error) error {
	cause := fmt.Errorf("%s: %w", c.purpose, err)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return commerce.Fail(commerce.Misconfigured, cause)
	}
	if errors.Is(err, host.ErrNotSent) {
		return commerce.Fail(commerce.NothingHappened, cause)
	}
	return c.inDoubt(cause)
}

// inDoubt is the failure of a call that Stripe may have carried out.
func (c call) inDoubt(cause error) *commerce.Failure {
	if c.hasEffect {
		return &commerce.Failure{Kind: commerce.UnknownOutcome, Err: cause}
	}
	return &commerce.Failure{Kind: commerce.NothingHappened, Err: cause}
}

// recast gives a failure another kind.
func recast(err error, kind commerce.FailureKind) error {
	return commerce.Fail(kind, commerce.FailureOf(err).Err)
}
