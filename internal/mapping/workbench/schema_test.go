package workbench_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// sample is a sound file, and what the product says of a changed copy.
type sample struct {
	name, content string
	judge         func(content string) string
}

func glob(t *testing.T, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		names = append(names, must(filepath.Glob(pattern))(t)...)
	}
	return names
}

// inTheManual finds the YAML blocks that have a line.
func inTheManual(t *testing.T, line string) (blocks []sample) {
	for _, page := range glob(t, "../../../docs/*.md") {
		for i, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
			if slices.Contains(strings.Split(block[1], "\n"), line) {
				blocks = append(blocks, sample{name: fmt.Sprint(page, "#", i), content: block[1]})
			}
		}
	}
	return blocks
}

func TestTheMappingSchemaIsTheLanguage(t *testing.T) {
	samples := inTheManual(t, "mapping: 1")
	for _, name := range glob(t, demoFile, "files/starter.yaml", "testdata/*.yaml", "../../../adapters/mapping/testdata/*.yaml", "../../../adapters/mapping/presets/*.yaml", "../../../e2e/testdata/*.yaml") {
		if !strings.HasSuffix(name, ".test.yaml") {
			samples = append(samples, sample{name: name, content: read(t, name)})
		}
	}
	for i, s := range samples {
		hostWith := func(content string) host.Host {
			h := host.System()
			h.ReadFile = func(string) ([]byte, error) { return []byte(content), nil }
			return h
		}
		cfg := madeUp(t, mapping.Config{File: "shop.yaml"}, hostWith(s.content))
		samples[i].judge = func(content string) string {
			if _, err := mapping.New(cfg, hostWith(content)); err != nil {
				return err.Error()
			}
			return ""
		}
	}
	holdSchema(t, "mapping", samples)
}

func TestTheExamplesSchemaIsTheFormat(t *testing.T) {
	var samples []sample
	for _, name := range glob(t, "../../../examples/demo/*.test.yaml", "files/*.test.yaml", "testdata/*.test.yaml") {
		folder := t.TempDir()
		write(t, folder, "shop.yaml", read(t, strings.Replace(name, ".test.", ".", 1)))
		samples = append(samples, sample{name, read(t, name), func(content string) string {
			var out strings.Builder
			if err := workbench.Test(t.Context(), &out, write(t, folder, "shop.test.yaml", content)); err != nil {
				return fmt.Sprintf("%v\n%s", err, &out)
			}
			return ""
		}})
	}
	holdSchema(t, "examples", append(samples, inTheManual(t, "examples:")...))
}

// rule is the part of JSON Schema that says which keys and words there are.
type rule struct {
	Description string           `json:"description"`
	Ref         string           `json:"$ref"`
	Definitions map[string]*rule `json:"definitions"`
	Properties  map[string]*rule `json:"properties"`
	Others      *rule            `json:"additionalProperties"`
	Items       *rule            `json:"items"`
	AnyOf       []*rule          `json:"anyOf"`
	Enum        []any            `json:"enum"`

	// accepted has what the product lists, or has been seen to take, at this place.
	accepted map[string]bool
}

// audit plants a wrong key in each map, and a wrong word for each choice, of the
// samples. The product's complaint lists what it takes there.
type audit struct {
	*testing.T
	root   *rule
	schema *jsonschema.Schema
	sample sample
	whole  *yaml.Node
	probed map[string]bool
}

func holdSchema(t *testing.T, name string, samples []sample) {
	text := must(workbench.Schema(name))(t)
	compiler := jsonschema.NewCompiler()
	succeed(t, compiler.AddResource(name, must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))(t)))
	a := &audit{T: t, schema: must(compiler.Compile(name))(t), probed: map[string]bool{}}
	succeed(t, json.Unmarshal(bytes.ReplaceAll(text, []byte(`"additionalProperties": false`), []byte(`"additionalProperties": null`)), &a.root))
	slices.SortFunc(samples, func(a, b sample) int { return len(a.content) - len(b.content) }) // The small load sooner.
	for _, a.sample = range samples {
		if err := a.validate(a.sample.content); err != nil {
			t.Errorf("%s: %v", a.sample.name, err)
		} else if a.sample.judge != nil && a.sample.judge(a.sample.content) == "" {
			a.whole = new(yaml.Node)
			succeed(t, yaml.Unmarshal([]byte(a.sample.content), a.whole))
			a.walk(a.whole.Content[0], a.root, "")
		} else if a.sample.judge != nil {
			t.Errorf("%s: %s", a.sample.name, a.sample.judge(a.sample.content))
		}
	}
	a.compare(a.root, "#")
}

func (a *audit) validate(content string) error {
	file := must(source.Parse(a.sample.name, []byte(content)))(a.T)
	return a.schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(tree.FromYAML(file.Root).JSON())))(a.T))
}

func (a *audit) walk(node *yaml.Node, r *rule, path string) {
	switch {
	case r == nil:
		r = &rule{}
	case r.Ref != "":
		a.walk(node, a.root.Definitions[strings.TrimPrefix(r.Ref, "#/definitions/")], path)
		return
	case r.AnyOf != nil:
		// The second of a choice is the list, or failing that the map.
		second := node.Kind == yaml.SequenceNode || (node.Kind == yaml.MappingNode && r.AnyOf[1].Items == nil)
		a.walk(node, r.AnyOf[map[bool]int{true: 1}[second]], path)
		return
	}
	a.probe(node, r, path)
	switch {
	case node.Kind == yaml.SequenceNode && r.Items != nil:
		for _, entry := range node.Content {
			a.walk(entry, r.Items, path)
		}
	case node.Kind == yaml.MappingNode && r.Others != nil:
		for pair := range slices.Chunk(node.Content, 2) {
			a.walk(pair[1], r.Others, path+".*")
		}
	case node.Kind == yaml.MappingNode && r.Properties != nil:
		for pair := range slices.Chunk(node.Content, 2) {
			r.accept(pair[0].Value)
			a.walk(pair[1], r.Properties[pair[0].Value], path+"."+pair[0].Value)
		}
	}
}

func (r *rule) accept(names ...string) {
	if r.accepted == nil {
		r.accepted = map[string]bool{}
	}
	for _, name := range names {
		r.accepted[name] = true
	}
}

var listed = regexp.MustCompile(`"zz".*; (?:the keys are|it is one of): (.*)`)

func (a *audit) probe(node *yaml.Node, r *rule, path string) {
	isMap, isWord := node.Kind == yaml.MappingNode, node.Kind == yaml.ScalarNode && r.Enum != nil
	// Each place is tried once; a result has other keys for each operation.
	place := fmt.Sprint(path, node.Kind)
	if path == ".examples.result" && len(node.Content) > 0 {
		place += node.Content[0].Value
	}
	if a.probed[place] || (!isMap && !isWord) {
		return
	}
	a.probed[place] = true
	sound := *node
	if isMap {
		node.Content = append(slices.Clip(node.Content), &yaml.Node{Kind: yaml.ScalarNode, Value: "zz"}, &yaml.Node{Kind: yaml.ScalarNode, Value: "1"})
	} else {
		node.Value, node.Tag = "zz", "!!str"
	}
	planted := string(must(yaml.Marshal(a.whole))(a.T))
	*node = sound
	complaint, refused := a.sample.judge(planted), a.validate(planted) != nil
	list := listed.FindStringSubmatch(complaint)
	switch {
	case list != nil && !refused:
		a.Errorf("%s: the schema lets a wrong key or word through at %s", a.sample.name, path)
	case complaint == "" && refused:
		a.Errorf("%s: the schema refuses a key or word that the product takes at %s", a.sample.name, path)
	case list != nil:
		r.accept(strings.Split(list[1], ", ")...)
	}
}

func (a *audit) compare(r *rule, at string) {
	if r == nil {
		return
	}
	stated := slices.Collect(maps.Keys(r.Properties))
	for _, word := range r.Enum {
		stated = append(stated, fmt.Sprint(word))
	}
	slices.Sort(stated)
	if accepted := slices.Sorted(maps.Keys(r.accepted)); (r.Properties != nil || accepted != nil) && !slices.Equal(stated, accepted) {
		a.Errorf("%s: the schema has %q, and the product takes %q; if that is nothing, no sample goes there", at, stated, accepted)
	}
	for name, inner := range r.Properties {
		if inner.Description == "" && (inner.Ref == "" || a.root.Definitions[filepath.Base(inner.Ref)].Description == "") {
			a.Errorf("%s/%s has no description", at, name)
		}
		a.compare(inner, at+"/"+name)
	}
	for name, inner := range r.Definitions {
		a.compare(inner, "#/definitions/"+name)
	}
	for _, inner := range append([]*rule{r.Items, r.Others}, r.AnyOf...) {
		a.compare(inner, at+"/*")
	}
}
