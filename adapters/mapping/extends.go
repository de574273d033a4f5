package mapping

import (
	"regexp"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// The lists that are the language's own. One of the same name in a request's
// body is only data.
var (
	namedLists = regexp.MustCompile(`^/(auth|(auth(/-)?/login|\w+)/steps)$`)
	ruleLists  = regexp.MustCompile(`^(/(auth(/-)?/login|\w+)/steps/-)?/errors$`)
)

func merging(path string) source.Merging {
	switch {
	case namedLists.MatchString(path):
		return source.Editing
	case ruleLists.MatchString(path):
		// The first rule that matches decides.
		return source.Preceding
	}
	return source.Replacing
}

// extend lays a file over the preset that it names, if any.
func extend(file *source.File) error {
	name, without := file.Root.Get("extends"), file.Root.Get("without")
	if !name.Present() {
		if without.Present() {
			without.Fail("without takes parts out of a preset, so it needs extends")
		}
		return file.Err()
	}
	file.Root.Need("mapping")
	if preset, err := parsePreset(name.Text()); err != nil {
		name.Fail("%w", err)
	} else {
		file.Extend(preset, without.OneOrMore(), merging)
	}
	return file.Err()
}
