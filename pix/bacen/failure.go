package bacen

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// answer is the PSP's reply to a call, and what is needed to judge it.
type answer struct {
	host.Reply
	purpose    string
	hasEffect  bool
	retryAfter time.Duration
}

func (a answer) ok() bool { return a.Status >= 200 && a.Status < 300 }

// isRejection reports a status that a PSP gives both to a wrong request and to
// a repeated one. Only a read tells which it was.
func (a answer) isRejection() bool {
	return a.Status == http.StatusBadRequest || a.Status == http.StatusConflict || a.Status == http.StatusUnprocessableEntity
}

func (a answer) isTemporary() bool {
	switch a.Status {
	case http.StatusRequestTimeout, http.StatusLocked, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	}
	return a.Status >= 500
}

// failure judges a status that the caller has no use for. It is never Refused,
// which is final and has to be established by the caller.
func (a answer) failure() error {
	switch {
	case rest.IsFirewalls(a.Reply) && a.hasEffect:
		return a.fail(commerce.UnknownOutcome, "that is a web page, so check base_url and any firewall on the way")
	case a.Status == http.StatusTooManyRequests, a.isTemporary() && !a.hasEffect:
		return a.fail(commerce.NothingHappened, "")
	case a.isTemporary():
		return a.fail(commerce.UnknownOutcome, "")
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden:
		return a.fail(commerce.Misconfigured, "check the certificate, the scopes granted to client_id, and any header or query that the PSP requires")
	default:
		return a.fail(commerce.Misconfigured, "check base_url, the certificate, and any header or query that the PSP requires")
	}
}

func (a answer) fail(kind commerce.FailureKind, advice string) error {
	text := fmt.Sprintf("%s: the PSP answered %d", a.purpose, a.Status)
	if codes := a.problem().codes(); len(codes) > 0 {
		text += " (" + strings.Join(codes, ", ") + ")"
	}
	if advice != "" {
		text += "; " + advice
	}
	return &commerce.Failure{Kind: kind, RetryAfter: a.retryAfter, Err: errors.New(text)}
}

// acknowledged judges a success whose body is not needed. A proxy's page, which
// also comes with a 200, is none.
func (a answer) acknowledged() error {
	if len(bytes.TrimSpace(a.Body)) > 0 && decode(a.Body, new(any)) != nil {
		return a.untrusted(errors.New("the reply is not JSON; check base_url"))
	}
	return nil
}

// untrusted is the failure of a call that succeeded with a body that makes no
// sense, or that is about something else.
func (a answer) untrusted(cause error) error {
	kind := commerce.Misconfigured
	if a.hasEffect {
		kind = commerce.UnknownOutcome
	}
	return commerce.Fail(kind, fmt.Errorf("%s: %w", a.purpose, cause))
}

// undecided is the failure of a write whose effect a read was to tell, and did
// not. It does not wrap the read's error, which may be psp.ErrNoCharge.
func (a answer) undecided(readErr error) error {
	read := commerce.FailureOf(readErr)
	a.retryAfter = max(a.retryAfter, read.RetryAfter)
	return a.fail(commerce.UnknownOutcome, "then "+read.Err.Error())
}

func transportFailure(purpose string, hasEffect bool, cause error) error {
	if advice := tlsAdvice(cause); advice != "" {
		return commerce.Fail(commerce.Misconfigured, fmt.Errorf("%s: %w; %s", purpose, cause, advice))
	}
	kind := commerce.NothingHappened
	if hasEffect && !errors.Is(cause, host.ErrNotSent) {
		kind = commerce.UnknownOutcome
	}
	return commerce.Fail(kind, fmt.Errorf("%s: %w", purpose, cause))
}

// tlsAdvice is empty unless the error is a handshake that will fail again.
func tlsAdvice(err error) string {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "check the address; if the PSP has its own authority, name it in root_ca"
	}
	notSent := errors.Is(err, host.ErrNotSent)
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok && notSent {
		return "the address does not speak TLS; check base_url and token_url"
	}
	// In TLS 1.3 the verdict on our certificate arrives after the request has
	// left. crypto/tls tells alerts apart only by their text.
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		for _, sign := range []string{"certificate", "handshake failure", "access denied", "protocol version"} {
			if strings.Contains(alert.Err.Error(), sign) {
				return "the PSP refused the connection; check that certificate is valid and meant for this environment"
			}
		}
	}
	return ""
}
