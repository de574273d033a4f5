package value

import (
	"errors"
	"regexp"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
)

// Path is an XPath that selects nodes.
type Path struct {
	whole *xpath.Expr
	// parent selects what holds them. It is nil if the path does not say.
	parent *xpath.Expr
}

// NewPath refuses a path that computes, since XPath does that in floats.
func NewPath(text string, namespaces map[string]string) (*Path, error) {
	whole, err := xpath.CompileWithNS(text, namespaces)
	if err != nil {
		return nil, err
	}
	// The library stops, without a word, at what follows a whole path.
	if _, err := xpath.CompileWithNS("("+text+")", namespaces); err != nil {
		return nil, errors.New("something stands after its end")
	}
	if !selectsNodes(whole) {
		return nil, errors.New("it must select elements, attributes or text; count, add and compare outside it")
	}
	parent, _ := xpath.CompileWithNS(parentOf(text), namespaces)
	return &Path{whole, parent}, nil
}

func selectsNodes(path *xpath.Expr) (selects bool) {
	// The library's functions panic on arguments of the wrong type.
	defer func() { _ = recover() }()
	_, selects = path.Evaluate(xmlquery.CreateXPathNavigator(&xmlquery.Node{Type: xmlquery.DocumentNode})).(*xpath.NodeIterator)
	return selects
}

var xpathLiteral = regexp.MustCompile(`"[^"]*"|'[^']*'`)

// parentOf is a path without its last step, or empty if nothing is left that a
// document could lack.
func parentOf(path string) string {
	blanked := xpathLiteral.ReplaceAllStringFunc(path, func(literal string) string { return strings.Repeat(" ", len(literal)) })
	parent, depth := ".", 0
	for i, c := range blanked {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case depth == 0 && c == '|':
			return ""
		case depth == 0 && c == '/':
			if parent = strings.TrimSpace(strings.TrimRight(path[:i], "/")); parent == "." {
				parent = ""
			}
		}
	}
	return parent
}

// Text is the text of the first node, or nothing if there is none or it is blank.
func (p *Path) Text(v any) (_ any, err error) {
	defer catchBadArgument(&err)
	element, ok := v.(Element)
	if !ok {
		return nil, notXML(v)
	}
	if found := xmlquery.QuerySelector(element.node, p.whole); found != nil {
		return Optional(strings.TrimSpace(found.InnerText())), nil
	}
	return nil, nil
}

// All lists the nodes. It gives an empty list only if their parent is there, so
// that a reply of another shape does not pass for one that has no orders.
func (p *Path) All(v any) (_ any, err error) {
	defer catchBadArgument(&err)
	element, ok := v.(Element)
	if !ok {
		return nil, notXML(v)
	}
	found := xmlquery.QuerySelectorAll(element.node, p.whole)
	if len(found) == 0 && (p.parent == nil || xmlquery.QuerySelector(element.node, p.parent) == nil) {
		return nil, nil
	}
	return ListOf(found, func(node *xmlquery.Node) any {
		if node.Type == xmlquery.ElementNode || node.Type == xmlquery.DocumentNode {
			return Element{node}
		}
		return strings.TrimSpace(node.InnerText())
	}), nil
}

// catchBadArgument is for predicates, which NewPath's empty document does not run. The
// panic's own words may quote the document.
func catchBadArgument(err *error) {
	if recover() != nil {
		*err = errors.New("a function in the path was given an argument that it cannot take")
	}
}

// notXML is no error for nothing, of which a path makes nothing.
func notXML(v any) error {
	if v == nil {
		return nil
	}
	return Expected("XML", v)
}
