package tree

import (
	"encoding/json/jsontext"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// FromYAML reads a value of a file. What JSON would not take for a number, such
// as a CEP with its leading zero, is a string.
func FromYAML(node source.Node) Tree {
	t := Tree{At: node.Position}
	switch {
	case !node.Present():
	case node.IsBlank():
		node.Fail("%s has no value; write null to say that there is none", node.Key)
	case node.IsNull():
		t.Kind = Null
	case node.IsMap():
		t.Kind = Object
		for _, member := range node.Entries() {
			t.Children = append(t.Children, FromYAML(member).Named(member.Key))
		}
	case node.IsList():
		t.Kind = List
		for _, entry := range node.List() {
			t.Children = append(t.Children, FromYAML(entry))
		}
	default:
		t.Kind, t.Value = String, node.Text()
		switch lower := strings.ToLower(t.Value); {
		case node.IsString():
		case lower == "true" || lower == "false":
			t.Kind, t.Value = Bool, lower
		case jsontext.Value(t.Value).IsValid():
			t.Kind = Number
		}
	}
	return t
}

// FromJSON reads a JSON document, keeping its order and its numbers as written.
func FromJSON(text string) (Tree, error) {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	if !jsontext.Value(text).IsValid(lenient...) {
		return Tree{}, errors.New("this is not JSON")
	}
	return readJSON(jsontext.NewDecoder(strings.NewReader(text), lenient...))
}

// maxDepth is well beyond what an adapter reads, and bounds the work of showing it.
const maxDepth = 100

var errTooDeep = errors.New("it is nested too deeply")

func readJSON(decoder *jsontext.Decoder) (Tree, error) {
	if decoder.StackDepth() > maxDepth {
		return Tree{}, errTooDeep
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return Tree{}, err
	}
	t := Tree{Kind: map[jsontext.Kind]Kind{'n': Null, 't': Bool, 'f': Bool, '"': String, '0': Number, '{': Object, '[': List}[token.Kind()]}
	if !t.isObject() && !t.isList() {
		t.Value = token.String()
		return t, nil
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var name Tree
		if t.isObject() {
			if name, err = readJSON(decoder); err != nil {
				return Tree{}, err
			}
		}
		child, err := readJSON(decoder)
		if err != nil {
			return Tree{}, err
		}
		t.Children = append(t.Children, child.Named(name.Value))
	}
	_, err = decoder.ReadToken()
	return t, err
}

// FromFields reads a form, a query or headers.
func FromFields(fields map[string][]string) Tree {
	t := Tree{Kind: Object}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values := OfTexts(name, fields[name])
		values.Kind = Repeated
		t.Children = append(t.Children, values)
	}
	return t
}
