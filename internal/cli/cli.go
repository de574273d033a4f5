// Package cli has the ways in which a command can end, each of which has its exit code.
package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/caddybcp/caddy-bcp/internal/inert"
)

// These errors say that a command ran. Any other says that it could not run.
var (
	// ErrFailed is the end of a command that has printed what went wrong.
	ErrFailed = errors.New("failed")
	// ErrUnknownOutcome is the failure of a call that may have changed something.
	ErrUnknownOutcome = errors.New("the outcome is unknown")
)

// PrintError shows a command's error, which may quote a file, as plain text.
func PrintError(out io.Writer, err error) {
	_, _ = fmt.Fprintln(out, "Error:", inert.Lines(err.Error()))
}
