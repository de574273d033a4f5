package commerce

import (
	"errors"
	"strings"
	"time"
)

// FailureKind tells what a failed call to a shop or a PSP left behind, and so
// what may be done next.
type FailureKind int

// The kinds of failure.
const (
	// UnknownOutcome: the call may have taken effect. It is not repeated before
	// a look-up has decided. Any error that is no Failure counts as this kind.
	UnknownOutcome FailureKind = iota
	// Refused: the other side said no, and nothing took effect.
	Refused
	// NothingHappened: nothing took effect, and the call may be repeated.
	NothingHappened
	// Misconfigured: nothing took effect, and only the operator can mend it.
	Misconfigured
)

func (k FailureKind) String() string {
	return [...]string{"unknown outcome", "refused", "nothing happened", "misconfigured"}[k]
}

// Failure is the error of a call to a shop or a PSP. Its text is logged, so it
// holds no secret and no buyer data.
type Failure struct {
	Kind FailureKind
	// Problems tells the agent why a shop refused.
	Problems []Problem
	// RetryAfter is how long the other side asked to be left alone, or zero.
	RetryAfter time.Duration
	// Err tells the operator the cause.
	Err error
}

// Fail makes a Failure of the given kind.
func Fail(kind FailureKind, cause error) error {
	return &Failure{Kind: kind, Err: cause}
}

// Refuse makes the Failure of a shop that said no.
func Refuse(problems ...Problem) error {
	return &Failure{Kind: Refused, Problems: problems}
}

// FailureOf finds the Failure in err, which is not nil. An error without one
// is an unknown outcome.
func FailureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	return &Failure{Kind: UnknownOutcome, Err: err}
}

func (f *Failure) Error() string {
	parts := []string{f.Kind.String()}
	// A problem's message may quote the buyer; its code does not.
	for _, problem := range f.Problems {
		parts = append(parts, problem.Code)
	}
	if f.Err != nil {
		parts = append(parts, f.Err.Error())
	}
	return strings.Join(parts, ": ")
}

func (f *Failure) Unwrap() error { return f.Err }
