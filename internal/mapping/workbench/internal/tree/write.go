package tree

import (
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// JSON writes the value on one line.
func (t Tree) JSON() string {
	var parts []string
	for _, child := range t.Children {
		if t.isObject() {
			parts = append(parts, quote(child.Key)+": "+child.JSON())
		} else {
			parts = append(parts, child.JSON())
		}
	}
	switch {
	case t.Kind == Repeated && len(parts) == 1:
		return parts[0]
	case t.isObject():
		return "{" + strings.Join(parts, ", ") + "}"
	case t.isList():
		return "[" + strings.Join(parts, ", ") + "]"
	case t.Kind == String || t.Kind == Text:
		return quote(t.Value)
	case t.Kind == Null || t.Kind == Absent:
		return "null"
	}
	return t.Value
}

// ForReport returns a result with its amounts in centavos, as in every command's JSON. Each
// text goes through show.
func (t Tree) ForReport(show func(string) string) Tree {
	switch t.Kind {
	case Text:
		t.Value = show(strings.ToValidUTF8(t.Value, "\ufffd"))
	case Money:
		centavos, _ := strconv.ParseInt(strings.Replace(t.Value, ".", "", 1), 10, 64) // OfMoney wrote it.
		t.Kind, t.Value = Number, strconv.FormatInt(centavos, 10)
	}
	t.Children = slices.Clone(t.Children)
	for i, child := range t.Children {
		t.Children[i] = child.ForReport(show)
	}
	return t
}

const lineWidth = 110

// Indented writes JSON in which only what is too long for a line is spread over several.
func (t Tree) Indented(indent string) string {
	if line := t.JSON(); len(t.Children) == 0 || len(indent)+len(t.Key)+len(line) <= lineWidth {
		return line
	}
	var lines []string
	for _, child := range t.Children {
		line := child.Indented(indent + "  ")
		if t.isObject() {
			line = quote(child.Key) + ": " + line
		}
		lines = append(lines, indent+"  "+line)
	}
	if t.isObject() {
		return "{\n" + strings.Join(lines, ",\n") + "\n" + indent + "}"
	}
	return "[\n" + strings.Join(lines, ",\n") + "\n" + indent + "]"
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Bytes that are not UTF-8 are replaced.
	return string(quoted)
}

// YAML writes a result as an example would state it, leaving out what is empty.
// Each text goes through show before YAML escapes it.
func (t Tree) YAML(show func(string) string) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(t.yaml(show)) // The nodes are well formed, and a Builder takes anything.
	return text.String()
}

func (t Tree) yaml(show func(string) string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: t.Value}
	switch {
	case t.isObject():
		node.Kind = yaml.MappingNode
	case t.isList():
		node.Kind = yaml.SequenceNode
	case t.Kind == Text:
		node.SetString(show(strings.ToValidUTF8(t.Value, "\ufffd")))
	}
	for _, child := range t.Children {
		if t.isObject() && child.isEmpty() {
			continue
		}
		if t.isObject() {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: child.Key})
		}
		node.Content = append(node.Content, child.yaml(show))
	}
	return node
}

func (t Tree) isEmpty() bool {
	return t.Kind == Null || (t.isList() && len(t.Children) == 0)
}

// Without leaves out a member.
func (t Tree) Without(key string) Tree {
	t.Children = slices.DeleteFunc(slices.Clone(t.Children), func(member Tree) bool { return member.Key == key })
	return t
}
