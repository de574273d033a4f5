package tree

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

const xmlText = "#text"

// FromXML reads elements, from text that is already UTF-8. Each is an object of
// its @attributes, its children by local name, and its text. Prefixes do not
// count; a namespace is the member @xmlns, unless its prefix is undeclared.
func FromXML(text string, at source.Position) (Tree, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	document, err := readElement(decoder, Tree{Kind: Object, At: at}, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err == nil && len(document.Children) == 0 {
		err = errors.New("there is no element")
	}
	return document, err
}

func readElement(decoder *xml.Decoder, element Tree, depth int) (Tree, error) {
	if depth > maxDepth {
		return element, errTooDeep
	}
	var text strings.Builder
	for {
		token, err := decoder.Token()
		if err != nil {
			return element, err
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			element.Children = append(element.Children, Tree{Kind: Text, Key: xmlText, Value: strings.TrimSpace(text.String()), At: element.At})
			return element, nil
		case xml.StartElement:
			child, err := readElement(decoder, startElement(token, element.At), depth+1)
			if err != nil {
				return element, err
			}
			i := slices.IndexFunc(element.Children, func(t Tree) bool { return t.Key == token.Name.Local })
			if i < 0 {
				i, element.Children = len(element.Children), append(element.Children, Tree{Kind: Repeated, Key: token.Name.Local, At: element.At})
			}
			element.Children[i].Children = append(element.Children[i].Children, child)
		}
	}
}

func startElement(start xml.StartElement, at source.Position) Tree {
	element := Tree{Kind: Object, At: at}
	if strings.Contains(start.Name.Space, ":") {
		element.Children = append(element.Children, Tree{Kind: Text, Key: "@xmlns", Value: start.Name.Space, At: at})
	}
	for _, attribute := range start.Attr {
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			element.Children = append(element.Children, Tree{Kind: Text, Key: "@" + attribute.Name.Local, Value: attribute.Value, At: at})
		}
	}
	return element
}

// Element finds the first child element of a name.
func (t Tree) Element(name string) Tree {
	if elements := t.Get(name).Children; len(elements) > 0 {
		return elements[0]
	}
	return Tree{}
}
