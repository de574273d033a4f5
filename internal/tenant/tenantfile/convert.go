package tenantfile

import (
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// deepest also ends an alias that holds itself.
const deepest = 32

// ownTags are YAML's. The library takes any other word after ! or !! for a tag too, and out of the value.
var ownTags = strings.Fields("!!null !!bool !!str !!int !!float !!timestamp !!binary !!seq !!map")

// thousands is a thousand to a Brazilian, and one to YAML.
var thousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.000$`)

// convert returns the value at a path as JSON is to have it.
func (f Format) convert(node *yaml.Node, want shape, path []string) (any, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	fail := func(cause string) error {
		return fmt.Errorf("line %d: %s", node.Line, strings.TrimPrefix(strings.Join(path, ".")+": "+cause, ": "))
	}
	switch reference := referenceIn(node); {
	case len(path) > deepest:
		return nil, fmt.Errorf("line %d: it is nested too deeply, or holds itself", node.Line)
	case !slices.Contains(ownTags, node.ShortTag()) || (node.Anchor != "" && node.Kind == yaml.ScalarNode && node.Value == ""):
		return nil, fail("put quotes around a value that starts with ! or &")
	case node.ShortTag() == "!!null":
		return nil, nil
	case reference != "":
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: reference, Line: node.Line}
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].ShortTag() == "!!null" { // the library would drop the entry
				return nil, fail(fmt.Sprintf("put quotes around the name %q", pair[0].Value))
			}
		}
		var entries map[string]yaml.Node
		if err := node.Decode(&entries); err != nil {
			return nil, fail(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " "))
		}
		return f.convertMap(entries, want, path)
	case node.Kind == yaml.SequenceNode:
		return f.convertList(node.Content, want, path)
	}
	if len(path) == 2 && path[0] == "files" {
		return strings.Join(strings.Fields(node.Value), ""), nil // base64 comes in lines
	}
	if want.isList() {
		return f.convertList([]*yaml.Node{{Kind: yaml.ScalarNode, Value: node.Value, Line: node.Line}}, want, path)
	}
	if want.isNumber() && thousands.MatchString(node.Value) {
		return nil, fail("its dot may mark thousands or decimals; write the number without one")
	}
	return scalar(node, want), nil
}

func (f Format) convertMap(entries map[string]yaml.Node, want shape, path []string) (_ map[string]any, err error) {
	members := make(map[string]any, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, below := entries[name], want.member(name)
		switch {
		case isBlank(&entry):
			continue
		case len(path) == 0 && name == "settings":
			below = shape{f.Settings}
		case len(path) == 1 && path[0] == "settings" && f.Modules[name] != nil:
			below = f.Modules[name]
		}
		if members[name], err = f.convert(&entry, below, append(path, name)); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func (f Format) convertList(entries []*yaml.Node, want shape, path []string) (_ []any, err error) {
	list := make([]any, len(entries))
	for i, entry := range entries {
		if list[i], err = f.convert(entry, want.element(), append(path, fmt.Sprint(i))); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// scalar is the text as it was written, unless the setting wants a number or a switch.
func scalar(node *yaml.Node, want shape) any {
	free := want.has(reflect.Interface) && node.ShortTag() != "!!str"
	if number := jsontext.Value(node.Value); (free || want.isNumber()) && number.Kind() == '0' && number.IsValid() {
		if whole, zeros, _ := strings.Cut(node.Value, "."); strings.Trim(zeros, "0") == "" {
			return jsontext.Value(whole) // as spreadsheets write a count
		}
		return number
	}
	var on bool
	if (free || want.has(reflect.Bool)) && (&yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}).Decode(&on) == nil && node.Value != "" {
		return on
	}
	return node.Value
}

// isBlank is true of a name with nothing after it, as when all below it is commented out.
// Unlike null, that removes nothing.
func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "" && node.Anchor == "" && node.ShortTag() == "!!null"
}

var referencePattern = regexp.MustCompile(`^(env|file)\.`)

// referenceIn finds an {env.NAME} or a {file.NAME} with no quotes, which to YAML is a map.
func referenceIn(node *yaml.Node) string {
	if node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0 && len(node.Content) == 2 &&
		isBlank(node.Content[1]) && referencePattern.MatchString(node.Content[0].Value) {
		return "{" + node.Content[0].Value + "}"
	}
	return ""
}
