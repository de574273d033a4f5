package adaptertest

import (
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/testenv/verdict"
)

// Names lists the checks.
func Names() []string { return names() }

// Verdict makes one check, and returns what it complains of and whether it was skipped.
func Verdict(name string, subject Subject) (complaints []string, skipped bool) {
	return verdict.Of(func(r *verdict.Recorder) { checks[slices.Index(Names(), name)].run(newTrial(r, subject)) })
}
