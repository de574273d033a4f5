package steps

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

type xmlBody struct {
	root element
	// namespaces are declared on the root.
	namespaces map[string]string
	charset    charset
}

func (api *API) compileXML(node source.Node, scope expression.Scope, charset charset) xmlBody {
	entries := node.Entries()
	if len(entries) != 1 || !entries[0].IsMap() || entries[0].Either(expression.RepeatKeys...).Present() {
		node.Fail("xml has one key, the root element, which is a map and has no for_each or when")
		return xmlBody{}
	}
	return xmlBody{compilerFor(api.namespaces).children(node, scope)[0], api.namespaces, charset}
}

func compilerFor(namespaces map[string]string) xmlCompiler {
	return xmlCompiler{slices.Collect(maps.Keys(namespaces))}
}

func (b xmlBody) contentType() string { return "application/xml; charset=" + b.charset.String() }

func (b xmlBody) encode(variables expression.Variables) ([]byte, error) {
	w := &xmlWriter{charset: b.charset, undeclared: b.namespaces}
	fmt.Fprintf(w, "<?xml version=\"1.0\" encoding=\"%s\"?>\n", b.charset)
	if err := w.elements([]element{b.root}, variables); err != nil {
		return nil, err
	}
	return b.charset.encodeXML(w.Bytes())
}

// outsideXML stops what XML 1.0 cannot hold, not even as a character reference.
var outsideXML = obstacle{
	cause:   "a value has a control character, which XML cannot hold",
	message: "A loja não aceita caracteres de controle neste texto.",
	stops: func(text string) bool {
		return !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
			return (r < ' ' && r != '\t' && r != '\n' && r != '\r') || r == 0xFFFE || r == 0xFFFF
		})
	},
}

type xmlWriter struct {
	bytes.Buffer
	charset charset
	// undeclared are the namespaces that the next element declares.
	undeclared map[string]string
}

func (w *xmlWriter) elements(elements []element, variables expression.Variables) error {
	for _, e := range elements {
		write := func(variables expression.Variables) error { return w.element(e, variables) }
		if e.value != nil {
			write = func(variables expression.Variables) error { return w.values(e, variables) }
		}
		if err := e.repeat.Do(variables, write); err != nil {
			return err
		}
	}
	return nil
}

func (w *xmlWriter) values(e element, variables expression.Variables) error {
	return w.each(e.value, variables, "<"+e.name+">", "</"+e.name+">")
}

func (w *xmlWriter) element(e element, variables expression.Variables) error {
	w.WriteString("<" + e.name)
	for _, prefix := range slices.Sorted(maps.Keys(w.undeclared)) {
		if err := w.between(" xmlns:"+prefix+`="`, w.undeclared[prefix], `"`); err != nil {
			return err
		}
	}
	w.undeclared = nil
	for _, attribute := range e.attributes {
		if err := w.one(attribute.value, variables, " "+attribute.name+`="`, `"`); err != nil {
			return err
		}
	}
	w.WriteString(">")
	if err := w.one(e.text, variables, "", ""); err != nil {
		return err
	}
	embedded := &xmlWriter{charset: w.charset}
	if err := embedded.elements(e.embedded, variables); err != nil {
		return err
	}
	_ = xml.EscapeText(w, embedded.Bytes()) // A buffer takes all.
	err := w.elements(e.children, variables)
	w.WriteString("</" + e.name + ">")
	return err
}

// one writes a scalar's value between two pieces of markup, unless it is nothing.
func (w *xmlWriter) one(scalar *expression.Scalar, variables expression.Variables, before, after string) error {
	_, err := expression.As(scalar, variables, func(v any) (any, error) { return nil, w.between(before, v, after) })
	return err
}

// each is one, for each entry of a list.
func (w *xmlWriter) each(scalar *expression.Scalar, variables expression.Variables, before, after string) error {
	_, err := expression.As(scalar, variables, func(v any) (_ any, err error) {
		list := value.OneOrMore(v)
		for i := 0; i < len(list) && err == nil; i++ {
			err = w.between(before, list[i], after)
		}
		return nil, err
	})
	return err
}

func (w *xmlWriter) between(before string, v any, after string) error {
	text, err := value.Text(v)
	if v == nil || err != nil {
		return err
	}
	if outsideXML.stops(text) {
		return unsendableError{outsideXML, text}
	}
	w.WriteString(before)
	_ = xml.EscapeText(w, []byte(w.charset.composed(text))) // A buffer takes all.
	w.WriteString(after)
	return nil
}
