package expression

import (
	"regexp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// Template is a part of the file that builds a value. It builds a structure,
// not text, so nothing in a value can break out of its place.
type Template interface {
	Value(Variables) (any, error)
}

// Template compiles maps, lists and single values to any depth.
func (s Scope) Template(node source.Node) Template {
	switch {
	case node.IsMap():
		return s.object(node.Entries())
	case node.IsList():
		return s.list(node)
	case node.IsBlank():
		// In {note: Olá, mundo} and in {a:1}, YAML sees such a key.
		node.Fail("%s has no value; write null to send one, put a space after a key's colon, and %s", node.Key, source.QuotingHint)
		return null{}
	case node.IsNull():
		return null{}
	}
	return s.Text(node)
}

// null is a null that the author wrote. Unlike a missing value, it is sent.
type null struct{}

func (null) Value(Variables) (any, error) { return nil, nil }

type member struct {
	name     string
	template Template
}

type object []member

func (s Scope) object(entries []source.Node) object {
	members := make(object, len(entries))
	for i, entry := range entries {
		if isRepeatKey(entry) && entry.Key != "as" {
			entry.Fail("%[1]s belongs in an entry of a list, after a dash; a member of that name is written $(%[1]q)", entry.Key)
		}
		members[i] = member{MemberName(entry), s.Template(entry)}
	}
	return members
}

var literalKey = regexp.MustCompile(`^\$\("([^"\\]*)"\)$`)

// MemberName is the name under which an entry of a request is sent. The key
// $("when") sends when. YAML's own quotes would not do for that: formatters add
// and remove them at will.
func MemberName(entry source.Node) string {
	if literal := literalKey.FindStringSubmatch(entry.Key); literal != nil {
		return literal[1]
	}
	if strings.Contains(entry.Key, "$(") {
		entry.Fail("a key cannot be computed; in a form or a query, a list of maps makes items[0][sku], items[1][sku] and so on")
	}
	return entry.Key
}

func (o object) Value(variables Variables) (any, error) {
	built := make(map[string]any, len(o))
	for _, member := range o {
		result, err := member.template.Value(variables)
		if err != nil {
			return nil, err
		}
		if _, written := member.template.(null); result != nil || written {
			built[member.name] = result
		}
	}
	return built, nil
}

type listEntry struct {
	repeat   Repeat
	template Template
}

type list []listEntry

func (s Scope) list(node source.Node) (entries list) {
	for _, entry := range node.List() {
		if !entry.IsMap() {
			entries = append(entries, listEntry{template: s.Template(entry)})
			continue
		}
		repeat, inner := s.Repeat(entry)
		entries = append(entries, listEntry{repeat, inner.object(slices.DeleteFunc(entry.Entries(), isRepeatKey))})
	}
	return entries
}

func isRepeatKey(entry source.Node) bool {
	return slices.Contains(RepeatKeys, entry.Key)
}

func (l list) Value(variables Variables) (any, error) {
	built := []any{}
	for _, entry := range l {
		err := entry.repeat.Do(variables, func(variables Variables) error {
			result, err := entry.template.Value(variables)
			if _, written := entry.template.(null); result != nil || written {
				built = append(built, result)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return built, nil
}
