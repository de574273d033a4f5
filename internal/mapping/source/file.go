// Package source reads a mapping file as a tree whose nodes know their lines.
//
// A [File] remembers the first mistake reported on any of its nodes, and a
// node that is absent or wrong reads as empty. So a reader states what it
// expects without checking each read, and asks [File.Err] once at the end.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

const (
	// maxNodes stops aliases that contain themselves or multiply.
	maxNodes = 100_000
	// bytesPerNode makes a long text count for more: it is compiled anew under each alias.
	bytesPerNode = 32
)

// Position is a line of a file.
type Position struct {
	File string
	Line int
}

// Errorf makes an error that starts with the position.
func (p Position) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", p.File, p.Line, fmt.Errorf(format, args...))
}

// File is a parsed mapping file.
type File struct {
	Root Node
	err  error
	name string
	// inherited has the name of the base for each node that comes from one.
	inherited map[*yaml.Node]string
}

// Err is the first mistake reported on the file's nodes.
func (f *File) Err() error { return f.err }

// Parse reads one YAML document.
func Parse(name string, content []byte) (*File, error) {
	content, err := textfile.Decode(content)
	if unreadable, ok := errors.AsType[textfile.EncodingError](err); ok {
		return nil, Position{name, unreadable.Line}.Errorf(textfile.Advice)
	}
	if err := checkPasted(name, content); err != nil {
		return nil, err
	}
	documents, err := decode(content)
	switch {
	case err != nil:
		return nil, syntaxError(name, content, err)
	case len(documents) == 0:
		return nil, Position{name, 1}.Errorf("the file is empty")
	case len(documents) > 1:
		return nil, Position{name, documents[1].Line}.Errorf("a second YAML document starts here; a mapping is one document")
	}
	budget := maxNodes
	if culprit := exceeds(documents[0], &budget); culprit != nil {
		return nil, Position{name, culprit.Line}.Errorf("an alias contains itself, or the file is too large")
	}
	file := &File{name: name}
	file.Root = Node{file: file}.child("the file", documents[0].Content[0])
	return file, nil
}

// decode leaves out documents with nothing in them, as after a closing ---.
func decode(content []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if document.Content[0].Tag != "!!null" {
			documents = append(documents, &document)
		}
	}
}

// exceeds returns the node at which the budget runs out, if it does.
func exceeds(node *yaml.Node, budget *int) *yaml.Node {
	if *budget -= 1 + len(node.Value)/bytesPerNode; *budget < 0 {
		return node
	}
	if node.Alias != nil {
		return exceeds(node.Alias, budget)
	}
	for _, child := range node.Content {
		if culprit := exceeds(child, budget); culprit != nil {
			return culprit
		}
	}
	return nil
}
