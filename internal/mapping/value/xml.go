package value

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/antchfx/xmlquery"
)

// maxNodes bounds a document's tree, which takes fifty times the size of <a/>.
const maxNodes = 300_000

var errNotXML = errors.New("it is not well-formed XML")

// Element is an XML document, or an element of one. A [Path] reads it.
type Element struct{ node *xmlquery.Node }

// String tells elements apart. It is not for the log.
func (e Element) String() string { return e.node.OutputXML(true) }

// FromXML reads a document that is in UTF-8, whatever its declaration says. The
// library's own parser has no limits and lets DTDs pass.
func FromXML(data []byte) (any, error) {
	// PHP sends the byte order mark of any source file that has one.
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	document := &xmlquery.Node{Type: xmlquery.DocumentNode}
	open, depth, nodes := document, 0, 0
	var text []byte
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && document.FirstChild != nil {
			return Element{document}, nil
		} else if err != nil {
			return nil, errNotXML
		}
		// To XPath, a CDATA section and the text around it are one node.
		switch token.(type) {
		case xml.StartElement, xml.EndElement:
			if len(text) > 0 {
				xmlquery.AddChild(open, &xmlquery.Node{Type: xmlquery.TextNode, Data: string(text)})
				text, nodes = text[:0], nodes+1
			}
		}
		switch token := token.(type) {
		case xml.Directive:
			return nil, errors.New("it has a DTD, which is refused")
		case xml.StartElement:
			if open == document && document.FirstChild != nil {
				return nil, errNotXML
			}
			xmlquery.AddChild(open, newElement(token))
			open, depth, nodes = open.LastChild, depth+1, nodes+1+len(token.Attr)
		case xml.EndElement:
			open, depth = open.Parent, depth-1
		case xml.CharData:
			if open != document {
				text = append(text, token...)
			} else if len(bytes.TrimSpace(token)) > 0 {
				return nil, errNotXML
			}
		}
		if depth > maxDepth {
			return nil, errTooDeep
		}
		if nodes > maxNodes {
			return nil, fmt.Errorf("it has more than %d elements, attributes and texts", maxNodes)
		}
	}
}

// newElement keeps no prefix, which is the shop's whim. So a name without one in
// a Path matches in any namespace.
func newElement(start xml.StartElement) *xmlquery.Node {
	element := &xmlquery.Node{Type: xmlquery.ElementNode, Data: start.Name.Local, NamespaceURI: start.Name.Space}
	for _, attribute := range start.Attr {
		if name := attribute.Name; name.Space != "xmlns" && name.Local != "xmlns" {
			element.Attr = append(element.Attr, xmlquery.Attr{Name: xml.Name{Local: name.Local}, NamespaceURI: name.Space, Value: attribute.Value})
		}
	}
	return element
}
