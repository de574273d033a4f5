// Package tenantfile reads tenants as people write them, in YAML or JSON, and returns them
// as the admin API takes them. A file may be a customer's, so nothing in it can name a
// file or a variable of the machine that reads it.
package tenantfile

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

// Format knows the types of a tenant's settings, which say whether 0123 is text or a number.
type Format struct {
	// Settings is a struct with JSON names.
	Settings reflect.Type
	// Modules are the structs that a setting may hold, such as each PSP's for "pix".
	Modules map[string][]reflect.Type
}

// Description is a tenant, or a change to one, ready to be written as JSON.
type Description struct {
	Members map[string]any
	// Line is where it starts in its file.
	Line int
}

// Read takes tenants one after another, or in lists.
func (f Format) Read(content []byte) (all []Description, _ error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, err
	}
	if err := checkPasted(string(text)); err != nil {
		return nil, err
	}
	documents, err := parse(text)
	if err != nil {
		return nil, err
	}
	if err := checkAliases(documents); err != nil {
		return nil, err
	}
	for _, document := range documents {
		entries := []*yaml.Node{document}
		if document.Kind == yaml.SequenceNode {
			entries = document.Content
		}
		for _, entry := range entries {
			if isBlank(entry) {
				continue
			}
			value, err := f.convert(entry, tenantShape, nil)
			if err != nil {
				return nil, err
			}
			members, isMap := value.(map[string]any)
			if !isMap {
				return nil, fmt.Errorf("line %d: this is not a tenant, which has an id, a url and settings", entry.Line)
			}
			all = append(all, Description{members, entry.Line})
		}
	}
	if len(all) == 0 {
		return nil, errors.New("it has no tenant")
	}
	return all, nil
}

// pasted are what copying from elsewhere brings along. YAML takes each for text, and fails
// lines later or not at all.
var pasted = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile("(?m)^```"), "``` is a code fence of Markdown; delete the line"},
	{regexp.MustCompile(`(?m)^[ \t]*// `), "// starts no comment: JSON has none, and YAML's start with #"},
	{regexp.MustCompile(`(?m)^[ -]*([\w-]+: *)?\x{a0}`), "it has a no-break space, where a plain one belongs"},
}

func checkPasted(text string) error {
	for _, mistake := range pasted {
		if at := mistake.pattern.FindStringIndex(text); at != nil {
			return fmt.Errorf("line %d: %s", strings.Count(text[:at[0]], "\n")+1, mistake.cause)
		}
	}
	return nil
}

var startsAsJSON = regexp.MustCompile(`^[\s\[]*\{\s*"`)

// parse does not leave JSON to the YAML library, which lacks some of its escapes, and
// would take some of its mistakes for text.
func parse(content []byte) (documents []*yaml.Node, _ error) {
	if startsAsJSON.Match(content) {
		return parseJSON(content)
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil && strings.Contains(err.Error(), "unknown anchor"): // its text may be a secret
			return nil, errors.New("a value starts with *, and names no anchor; put it in quotes")
		case err != nil:
			return nil, fmt.Errorf("it is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		documents = append(documents, document.Content...)
	}
}

func parseJSON(content []byte) ([]*yaml.Node, error) {
	open := []*yaml.Node{{}}
	line, counted := 1, int64(0)
	lineAt := func(offset int64) int {
		offset = min(max(offset, counted), int64(len(content)))
		line, counted = line+bytes.Count(content[counted:offset], []byte("\n")), offset
		return line
	}
	for decoder := jsontext.NewDecoder(bytes.NewReader(content)); ; {
		token, err := decoder.ReadToken()
		if mistake, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("line %d: it is not valid JSON: %w", lineAt(mistake.ByteOffset), mistake.Err)
		}
		if errors.Is(err, io.EOF) {
			return open[0].Content, nil
		}
		if err != nil {
			return nil, fmt.Errorf("it is not valid JSON: %w", err)
		}
		node, parent := &yaml.Node{Kind: yaml.ScalarNode, Line: lineAt(decoder.InputOffset())}, open[len(open)-1]
		switch token.Kind() {
		case '}', ']':
			open = open[:len(open)-1]
			continue
		case '{':
			node.Kind, open = yaml.MappingNode, append(open, node)
		case '[':
			node.Kind, open = yaml.SequenceNode, append(open, node)
		case '"':
			node.Value, node.Style = token.String(), yaml.DoubleQuotedStyle
		default:
			node.Value = token.String()
		}
		parent.Content = append(parent.Content, node)
	}
}
