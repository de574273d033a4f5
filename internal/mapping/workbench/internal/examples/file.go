// Package examples runs the examples that are written beside a mapping.
package examples

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/operation"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// maxChain bounds the examples that one continues, all of which run again for it.
const maxChain = 100

// Example is one operation, with the calls that it should make and its outcome.
type Example struct {
	Name string
	At   source.Position

	operation operation.Operation
	// chain has the examples that this one continues, the first one first.
	chain    []*Example
	url      string
	settings map[string]string
	input    source.Node
	calls    []call

	result, failure tree.Tree
	// cause is a part of the failure's text.
	cause tree.Tree
}

// Parse reads an examples file. Files that it names come from readFile.
func Parse(name string, content []byte, readFile func(string) ([]byte, error)) ([]*Example, error) {
	file, err := source.Parse(name, content)
	if err != nil {
		return nil, err
	}
	root := file.Root
	root.Only("url", "settings", "examples")
	url := cmp.Or(literal(root.Get("url")), "https://shop.example")
	if _, err := host.ParseBaseURL(url); err != nil {
		root.Get("url").Fail("%w", err)
	}
	var examples []*Example
	byName := map[string]*Example{}
	for _, node := range root.Need("examples").List() {
		node = node.Called("an example")
		node.Only("name", "after", "settings", "operation", "input", "calls", "result", "failure")
		example := &Example{Name: node.Need("name").Text(), At: node.Position, url: url}
		if earlier := byName[example.Name]; earlier != nil {
			node.Fail("the example on line %d has the same name", earlier.At.Line)
		}
		example.readStart(root, node, byName)
		example.readOutcome(node)
		for _, entry := range node.Get("calls").List() {
			example.calls = append(example.calls, readCall(entry.Called("a call"), readFile))
		}
		examples, byName[example.Name] = append(examples, example), example
	}
	if len(examples) == 0 {
		root.Get("examples").Fail("there is no example, so nothing would be tested")
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	return examples, nil
}

// literal keeps examples from depending on the machine, and real secrets out of their output.
func literal(node source.Node) string {
	if text := node.Text(); strings.Contains(text, "{env.") || strings.Contains(text, "{file.") {
		node.Fail("examples read no {env.NAME} and no {file.PATH}; write a made-up value")
	}
	return node.Text()
}

func (e *Example) readStart(root, node source.Node, earlier map[string]*Example) {
	e.operation, _ = operation.Named(node.Need("operation").OneOf(operation.Names()...))
	e.input = node.Get("input")
	new(operation.Checkout).Read(e.input) // So that its mistakes show before anything runs.
	e.settings = map[string]string{}
	for _, setting := range append(root.Get("settings").Entries(), node.Get("settings").Entries()...) {
		e.settings[setting.Key] = literal(setting)
	}
	after := node.Either("after", "settings")
	if after.Key != "after" {
		return
	}
	switch before := earlier[after.Text()]; {
	case before == nil:
		after.Fail("no example above this one is named %q", after.Text())
	case len(before.chain) >= maxChain:
		after.Fail("more than %d examples continue each other", maxChain)
	default:
		e.chain, e.settings = append(before.chain[:len(before.chain):len(before.chain)], before), before.settings
	}
}

func (e *Example) readOutcome(node source.Node) {
	outcome := node.Either("result", "failure")
	if outcome.Present() && !outcome.IsMap() {
		outcome.Fail("%s must be a map of keys and values", outcome.Key)
	}
	e.result = tree.FromYAML(node.Get("result"))
	failure := node.Get("failure")
	failure.Only("kind", "problems", "retry_after", "cause")
	failure.Need("kind").OneOf(operation.Kinds...)
	e.failure = tree.FromYAML(failure).Without("cause")
	e.cause = readText(failure.Get("cause"))
	if wait := failure.Get("retry_after"); wait.Present() && !wait.IsNull() {
		duration, err := time.ParseDuration(wait.Text())
		if err != nil {
			wait.Fail("retry_after must be a duration such as 30s")
		}
		e.failure = e.failure.Without("retry_after")
		e.failure.Children = append(e.failure.Children, tree.Tree{Kind: tree.Text, Key: wait.Key, Value: duration.String(), At: wait.Position})
	}
}

// readText reads text that something else is to contain.
func readText(node source.Node) tree.Tree {
	if !node.Present() {
		return tree.Tree{}
	}
	if strings.TrimSpace(node.Text()) == "" {
		node.Fail("%s is empty, so it would check nothing", node.Key)
	}
	return tree.Tree{Kind: tree.Text, Value: node.Text(), At: node.Position}
}

// contains ignores how either text is spaced and wrapped.
func contains(path string, part tree.Tree, whole string) []tree.Difference {
	squeeze := func(text string) string { return strings.Join(strings.Fields(norm.NFC.String(text)), " ") }
	if part.Kind == tree.Absent || strings.Contains(squeeze(whole), squeeze(part.Value)) {
		return nil
	}
	return []tree.Difference{{At: part.At, What: path, Want: "text that holds: " + squeeze(part.Value), Got: cmp.Or(squeeze(whole), "nothing")}}
}
