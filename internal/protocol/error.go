package protocol

import (
	"cmp"
	"fmt"
	"net/http"
	"time"
)

// Error is a failure of the protocol, as opposed to a business outcome: the
// request was not carried out. Its content is for the platform's developers.
type Error struct {
	Code    Code
	Content string
	// RetryAfter is set when the same request may succeed later.
	RetryAfter time.Duration
	// Challenge is the WWW-Authenticate header, where signing is not the cure.
	Challenge string
	// Path is the JSONPath of the member at fault, or empty.
	Path string
	// status, if set, stands for the code's own.
	status int
}

// Code names a kind of Error.
type Code string

// The codes that BCP defines.
const (
	InvalidProfileURL    Code = "invalid_profile_url"
	ProfileUnreachable   Code = "profile_unreachable"
	ProfileMalformed     Code = "profile_malformed"
	VersionUnsupported   Code = "version_unsupported"
	SignatureMissing     Code = "signature_missing"
	SignatureInvalid     Code = "signature_invalid"
	KeyNotFound          Code = "key_not_found"
	DigestMismatch       Code = "digest_mismatch"
	AlgorithmUnsupported Code = "algorithm_unsupported"
	RequestTooLarge      Code = "request_too_large"
	ProcessorUnavailable Code = "processor_unavailable"
	ProfileNotTrusted    Code = "profile_not_trusted"
	IdentityRequired     Code = "identity_required"
	InsufficientScope    Code = "insufficient_scope"
)

// The codes for which BCP gives at most a status.
const (
	InvalidRequest       Code = "invalid_request"
	RequestTimeout       Code = "request_timeout"
	UnsupportedMediaType Code = "unsupported_media_type"
	NoSuchRoute          Code = "no_such_route"
	MethodNotAllowed     Code = "method_not_allowed"
	IdempotencyConflict  Code = "idempotency_conflict"
	DiscoveryBusy        Code = "discovery_busy"
	CheckoutBusy         Code = "checkout_busy"
	ShopUnavailable      Code = "shop_unavailable"
	GatewayUnavailable   Code = "gateway_unavailable"
	CredentialInvalid    Code = "credential_invalid"
	CredentialMismatch   Code = "credential_mismatch"
	RateLimited          Code = "rate_limited"
	ProviderUnavailable  Code = "identity_provider_unavailable"
)

// The codes of ACP alone.
const (
	MissingAPIVersion      Code = "missing_api_version"
	UnsupportedAPIVersion  Code = "unsupported_api_version"
	IdempotencyKeyRequired Code = "idempotency_key_required"
	AuthenticationRequired Code = "requires_3ds"
	NotFound               Code = "not_found"
	NotCancelable          Code = "not_cancelable"
)

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Content: fmt.Sprintf(format, args...)}
}

// TooMany makes the Error for too long a list. BCP gives it the code of too large
// a body, with another status.
func TooMany(format string, args ...any) *Error {
	failure := Errorf(RequestTooLarge, format, args...)
	failure.status = http.StatusBadRequest
	return failure
}

// Status is the error's HTTP status.
func (e *Error) Status() int { return cmp.Or(e.status, e.Code.Status()) }

// RetrySeconds is RetryAfter, rounded up.
func (e *Error) RetrySeconds() int { return int((e.RetryAfter + time.Second - 1) / time.Second) }

func (e *Error) Error() string { return string(e.Code) + ": " + e.Content }

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case InvalidProfileURL, DigestMismatch, AlgorithmUnsupported, InvalidRequest,
		MissingAPIVersion, UnsupportedAPIVersion, IdempotencyKeyRequired, AuthenticationRequired:
		return http.StatusBadRequest
	case SignatureMissing, SignatureInvalid, KeyNotFound, CredentialInvalid, IdentityRequired:
		return http.StatusUnauthorized
	case ProfileNotTrusted, CredentialMismatch, InsufficientScope:
		return http.StatusForbidden
	case RateLimited:
		return http.StatusTooManyRequests
	case NoSuchRoute, NotFound:
		return http.StatusNotFound
	case MethodNotAllowed, NotCancelable:
		return http.StatusMethodNotAllowed
	case RequestTimeout:
		return http.StatusRequestTimeout
	case IdempotencyConflict:
		return http.StatusConflict
	case RequestTooLarge:
		return http.StatusRequestEntityTooLarge
	case UnsupportedMediaType:
		return http.StatusUnsupportedMediaType
	case ProfileMalformed, VersionUnsupported:
		return http.StatusUnprocessableEntity
	case ProfileUnreachable:
		return http.StatusFailedDependency
	default:
		return http.StatusServiceUnavailable
	}
}
