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
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxNodes stops aliases that contain themselves or multiply.
const maxNodes = 100_000

// QuotingHint is the cure for an expression that YAML has cut short.
const QuotingHint = `put the value in quotes if it holds ": " or " #", or, between { } or [ ], any of , ? [ ] { }`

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
}

// Err is the first mistake reported on the file's nodes.
func (f *File) Err() error { return f.err }

// Parse reads one YAML document.
func Parse(name string, content []byte) (*File, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, Position{name, 1}.Errorf("the file is empty")
	} else if err != nil {
		return nil, syntaxError(name, content, err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, Position{name, second.Line}.Errorf("a second YAML document starts here; a mapping is one document")
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(name, content, err)
	}
	budget := maxNodes
	if culprit := exceeds(&document, &budget); culprit != nil {
		return nil, Position{name, culprit.Line}.Errorf("an alias contains itself, or the file is too large")
	}
	file := &File{}
	file.Root = Node{file: file, Position: Position{File: name}}.child("the file", document.Content[0])
	return file, nil
}

// exceeds returns the node at which the budget runs out, if it does.
func exceeds(node *yaml.Node, budget *int) *yaml.Node {
	if *budget--; *budget < 0 {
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

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

func syntaxError(name string, content []byte, err error) error {
	parts := yamlError.FindStringSubmatch(err.Error())
	lines := strings.Split(string(content), "\n")
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
	// The library counts from zero in the errors of its parser, though not in
	// those of its scanner.
	if strings.HasPrefix(cause, "did not find expected") && line > 0 {
		line++
	}
	line = min(max(line, 1), len(lines))
	if strings.Contains(lines[line-1], "$(") {
		cause += "; " + QuotingHint
	}
	return Position{name, line}.Errorf("this is not valid YAML: %s", cause)
}
