package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Node is a value in the file, or the place where one is absent.
type Node struct {
	Position
	// Key is what the value stands under. A list's entries have the list's.
	Key string

	file *File
	yaml *yaml.Node
	// keysChecked is true if no key at or below it has a mistake to report.
	keysChecked bool
}

func (n Node) child(key string, value *yaml.Node) Node {
	if value.Alias != nil {
		value = value.Alias
	}
	return Node{Position: Position{cmp.Or(n.file.inherited[value], n.file.name), value.Line}, Key: key, file: n.file, yaml: value, keysChecked: n.keysChecked}
}

// Fail reports a mistake at the node.
func (n Node) Fail(format string, args ...any) {
	if n.file.err != nil {
		return
	}
	if n.file.err = n.Errorf(format, args...); n.File != n.file.name {
		n.file.err = fmt.Errorf("%w (in the preset as %s changes it)", n.file.err, n.file.name)
	}
}

// Present reports whether the file has the node.
func (n Node) Present() bool { return n.yaml != nil }

// IsList reports whether the node is a YAML sequence.
func (n Node) IsList() bool { return n.Present() && n.yaml.Kind == yaml.SequenceNode }

// IsMap reports whether the node is a YAML mapping.
func (n Node) IsMap() bool { return n.Present() && n.yaml.Kind == yaml.MappingNode }

// IsNull reports whether the node is null, or a key with nothing after it.
func (n Node) IsNull() bool { return n.Present() && n.yaml.Tag == "!!null" }

// IsBlank reports whether the node is a key with nothing after it.
func (n Node) IsBlank() bool { return n.IsNull() && n.yaml.Value == "" }

// IsString reports whether the node is text to YAML, not a number or the like.
func (n Node) IsString() bool { return n.Present() && n.yaml.Tag == "!!str" }

// invisibleEnd is what an editor does not show at either end of a word, or empty.
func invisibleEnd(text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	for _, end := range []rune{first, last} {
		if unicode.In(end, unicode.Zs, unicode.Cf) {
			return string(end)
		}
	}
	return ""
}

// ownTags are YAML's. The library takes any other word after ! or !! for a tag too, and out of the value.
var ownTags = strings.Fields("!!bool !!str !!int !!float !!timestamp !!binary !!merge")

// Text reads a single value as it is written.
func (n Node) Text() string {
	switch {
	case !n.Present():
		return ""
	case n.yaml.Kind != yaml.ScalarNode:
		n.Fail("%s must be a single value", n.Key)
	case n.IsNull():
		n.Fail("%s has no value", n.Key)
	case !slices.Contains(ownTags, n.yaml.Tag):
		n.Fail("YAML reads %s as a tag; put the value in quotes", n.yaml.Tag)
	case n.yaml.Style == 0 && invisibleEnd(n.yaml.Value) != "":
		n.Fail("%s starts or ends with the invisible character %+q; delete it", n.Key, invisibleEnd(n.yaml.Value))
	}
	return n.yaml.Value
}

var name = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// CheckName makes sure that expressions can spell a name that the node gives.
func (n Node) CheckName(text string) string {
	if n.Present() && !name.MatchString(text) {
		n.Fail("%q cannot be a name: use a-z, 0-9 and _, and start with a letter", text)
	}
	return text
}

// OneOf reads one of the given words. It is empty if the node is absent.
func (n Node) OneOf(words ...string) string {
	text := n.Text()
	if n.Present() && !slices.Contains(words, text) {
		n.Fail("%s cannot be %q; it is one of: %s", n.Key, text, strings.Join(words, ", "))
		return ""
	}
	return text
}

// Bool reads true or false.
func (n Node) Bool(whenAbsent bool) bool {
	if !n.Present() {
		return whenAbsent
	}
	if n.yaml.Tag == "!!bool" {
		// YAML also has True and TRUE.
		return strings.EqualFold(n.Text(), "true")
	}
	return n.OneOf("true", "false") == "true"
}

// List reads a list.
func (n Node) List() []Node {
	if !n.IsList() {
		if n.Present() {
			n.Fail("%s must be a list, whose entries start with a dash", n.Key)
		}
		return nil
	}
	list := make([]Node, len(n.yaml.Content))
	for i, entry := range n.yaml.Content {
		list[i] = n.child(n.Key, entry)
	}
	return list
}

// OneOrMore reads a list, or a value that stands for a list of one.
func (n Node) OneOrMore() []Node {
	if n.Present() && !n.IsList() {
		return []Node{n}
	}
	return n.List()
}

// Entries reads a map whose keys the author chooses, in the order written.
func (n Node) Entries() []Node {
	if !n.IsMap() {
		if n.Present() && !n.IsNull() {
			n.Fail("%s must be a map of keys and values", n.Key)
		}
		return nil
	}
	if !n.keysChecked {
		n.checkKeys()
	}
	entries := make([]Node, 0, len(n.yaml.Content)/2)
	for pair := range slices.Chunk(n.yaml.Content, 2) {
		entries = append(entries, n.entry(pair))
	}
	return entries
}

func (n Node) entry(pair []*yaml.Node) Node {
	key := n.child("a key", pair[0])
	entry := n.child(key.yaml.Value, pair[1])
	entry.Position = key.Position
	return entry
}

func (n Node) checkKeys() {
	lines := map[string]int{}
	for pair := range slices.Chunk(n.yaml.Content, 2) {
		key := n.child("a key", pair[0])
		if first, repeated := lines[key.Text()]; repeated {
			key.Fail("the key %s is already on line %d", key.yaml.Value, first)
		}
		if key.yaml.Tag == "!!merge" {
			key.Fail("merging with << is not supported; an alias can stand for a whole value")
		}
		lines[key.yaml.Value] = key.Line
	}
}

// Only reports any key of a map other than the given ones.
func (n Node) Only(keys ...string) {
	for _, entry := range n.Entries() {
		if slices.Contains(keys, entry.Key) {
			continue
		}
		if entry.IsNull() {
			entry.Fail("unknown key %q in %s; if it is the end of the value before it, %s", entry.Key, n.Key, QuotingHint)
		}
		entry.Fail("unknown key %q in %s; the keys are: %s", entry.Key, n.Key, strings.Join(keys, ", "))
	}
}

// Get finds a key of a map.
func (n Node) Get(key string) Node {
	if !n.IsMap() || !n.keysChecked {
		n.Entries() // for its mistakes
	}
	for i := 0; n.IsMap() && i < len(n.yaml.Content); i += 2 {
		if cmp.Or(n.yaml.Content[i].Alias, n.yaml.Content[i]).Value == key {
			return n.entry(n.yaml.Content[i:])
		}
	}
	return Node{Position: n.Position, Key: key, file: n.file}
}

// Need finds a key that a map must have, if the map itself is there.
func (n Node) Need(key string) Node {
	entry := n.Get(key)
	if n.Present() && !entry.Present() {
		n.Fail("%s lacks the key %s", n.Key, key)
	}
	return entry
}

// Either finds the one key, if any, that a map has out of several.
func (n Node) Either(keys ...string) Node {
	found := Node{Position: n.Position, file: n.file}
	for _, entry := range n.Entries() {
		if !slices.Contains(keys, entry.Key) {
			continue
		}
		if found.Present() {
			entry.Fail("%s and %s cannot be used together", found.Key, entry.Key)
		}
		found = entry
	}
	return found
}

// Called gives the node another name in messages.
func (n Node) Called(name string) Node {
	n.Key = name
	return n
}
