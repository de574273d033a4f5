package steps

import (
	"regexp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// The keys of an element that are no names. XPath writes the first so too.
const (
	textKey     = "text()"
	embeddedKey = "xml()"
)

// element is a part of the file that builds XML elements of one name. Like any
// template it builds a structure, so nothing in a value can break out of its place.
type element struct {
	name   string
	repeat expression.Repeat
	// value is set for an element written as a single value. It is then left out
	// if that is nothing, and repeated if it is a list.
	value *expression.Scalar

	attributes []named
	text       *expression.Scalar
	// embedded is a document that is sent as the element's text.
	embedded []element
	children []element
}

// xmlCompiler knows the prefixes that are declared where it compiles.
type xmlCompiler struct{ prefixes []string }

var xmlName = regexp.MustCompile(`^(?:([\pL_][\pL\pN_.-]*):)?[\pL_][\pL\pN_.-]*$`)

func (c xmlCompiler) name(entry source.Node, name string) string {
	parts := xmlName.FindStringSubmatch(name)
	if parts == nil {
		entry.Fail("%q cannot be a name in XML; an attribute is written \"@name\", and an element's own text %s", entry.Key, textKey)
	} else if prefix := parts[1]; prefix != "" && prefix != "xml" && !slices.Contains(c.prefixes, prefix) {
		entry.Fail("the prefix %s is not declared; add it to namespaces, at the top level", prefix)
	}
	return name
}

// children compiles a map that has only elements.
func (c xmlCompiler) children(node source.Node, scope expression.Scope) (children []element) {
	for _, entry := range node.Entries() {
		children = append(children, c.elements(entry, scope)...)
	}
	return children
}

// elements compiles one key, whose value may be a list.
func (c xmlCompiler) elements(entry source.Node, scope expression.Scope) (elements []element) {
	if slices.Contains(expression.RepeatKeys, entry.Key) {
		entry.Fail("%[1]s belongs inside an element; an element of that name is written $(%[1]q)", entry.Key)
	}
	name := c.name(entry, expression.MemberName(entry))
	for _, node := range entry.OneOrMore() {
		e := element{name: name}
		switch {
		case node.IsMap():
			c.fill(&e, node, scope)
		case node.IsBlank():
			node.Fail("%s has no value; write {} for an empty element, and %s", node.Key, source.QuotingHint)
		case !node.IsNull():
			e.value = scope.Text(node)
		}
		elements = append(elements, e)
	}
	return elements
}

func (c xmlCompiler) fill(e *element, node source.Node, scope expression.Scope) {
	e.repeat, scope = scope.Repeat(node)
	content := node.Either(textKey, embeddedKey)
	for _, entry := range node.Entries() {
		switch attribute, isAttribute := strings.CutPrefix(entry.Key, "@"); {
		case slices.Contains(expression.RepeatKeys, entry.Key):
		case isAttribute:
			e.attributes = append(e.attributes, named{c.name(entry, attribute), scope.Text(entry)})
		case entry.Key == textKey:
			e.text = scope.Text(entry)
		case entry.Key == embeddedKey:
			// The outer document's prefixes do not reach into a text.
			e.embedded = xmlCompiler{}.children(entry, scope)
		case content.Present():
			entry.Fail("an element has either %s or elements", content.Key)
		default:
			e.children = append(e.children, c.elements(entry, scope)...)
		}
	}
}
