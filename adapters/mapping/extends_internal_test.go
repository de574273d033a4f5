package mapping

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

const somePreset = `requires: [phone]
auth: [{name: one, bearer: a}, {name: two, login: {steps: [{name: in, post: /in}]}}]
errors: [old]
place:
  steps:
    - {name: a, post: /a, json: &shared {x: 1, a.b: 2, steps: [1], errors: [1]}, errors: [old]}
    - {name: b, post: /b, json: *shared}
  result: {total: 1, tax: 2}`

func flow(node source.Node) string {
	var parts []string
	switch {
	case node.IsMap():
		for _, entry := range node.Entries() {
			parts = append(parts, entry.Key+": "+flow(entry))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case node.IsList():
		for _, entry := range node.List() {
			parts = append(parts, flow(entry))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return node.Text()
}

func TestOverriding(t *testing.T) {
	const b = "{name: b, post: /b, json: {x: 1, a.b: 2, steps: [1], errors: [1]}}"
	for override, want := range map[string]string{
		"requires: [tax_id]":                   "requires: [tax_id]",
		"place: # nothing yet":                 "result: {total: 1, tax: 2}",
		"errors: [new]":                        "errors: [new, old]",
		"{without: errors, errors: [new]}":     "errors: [new]",
		"place: {result: {fees: 3, total: 4}}": "result: {total: 4, tax: 2, fees: 3}",
		"without: place.result.tax":            "result: {total: 1}",
		"without: place.steps.a.json.a.b":      "{x: 1, steps: [1], errors: [1]}, errors: [old]}, " + b,
		"place: {steps: [{remove: a}]}":        "steps: [" + b + "]",

		"place: {steps: [{replace: a, get: /c}]}":                                     "steps: [{name: a, get: /c}, " + b,
		"place: {steps: [{before: b, name: c}]}":                                      "{name: c}, " + b,
		"place: {steps: [{after: a, name: c}, {after: a, name: d}]}":                  "{name: c}, {name: d}, " + b,
		"place: {steps: [{amend: a, errors: [new], json: {steps: [2], errors: []}}]}": "{x: 1, a.b: 2, steps: [2], errors: []}, errors: [new, old]}, " + b,
		"{without: place.steps, place: {steps: [{name: c}]}}":                         "steps: [{name: c}]",
		"auth: [{amend: two, login: {steps: [{amend: in, post: /entrar}]}}]":          "[{name: one, bearer: a}, {name: two, login: {steps: [{name: in, post: /entrar}]}}]",
	} {
		base, _ := source.Parse("preset.yaml", []byte(somePreset))
		file, err := source.Parse("shop.yaml", []byte(override))
		if err != nil {
			t.Fatal(err)
		}
		file.Extend(base, file.Root.Get("without").OneOrMore(), merging)
		if got := flow(file.Root); file.Err() != nil || !strings.Contains(got, want) {
			t.Errorf("%s: %v\n got %s\nwant %s", override, file.Err(), got, want)
		}
	}
}
