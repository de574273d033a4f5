package mapping

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/expression"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/source"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/value"
	"github.com/caddybcp/caddy-bcp/host"
)

// compileSettings matches the given settings with those that the file declares.
// Mistakes in the file are reported on its nodes. The error is about a given
// value, and starts with its name, so that the caller can say where it was given.
func compileSettings(section source.Node, given map[string]string, h host.Host) (expression.Scope, expression.Variables, error) {
	isSecret := map[string]bool{}
	for _, node := range section.Entries() {
		if !node.IsMap() && !node.IsNull() {
			node.Fail("the value of %s is given in the Caddyfile; here it takes only secret, default, optional or one_of", node.Key)
		}
		node.Only("secret", "default", "optional", "one_of")
		isSecret[node.CheckName(node.Key)] = node.Get("secret").Bool(false)
		if fallback := node.Either("default", "optional"); fallback.Key == "default" && isSecret[node.Key] {
			fallback.Fail("a secret cannot have a default; give it in the Caddyfile, as {env.NAME} or {file.PATH}")
		}
		if fallback := node.Get("default"); strings.Contains(fallback.Text(), "{env.") || strings.Contains(fallback.Text(), "{file.") {
			fallback.Fail("a default is taken as written; {env.NAME} and {file.PATH} belong in the Caddyfile")
		}
	}
	var mistake error
	refuse := func(name string, cause error) { mistake = cmp.Or(mistake, fmt.Errorf("%s: %w", name, cause)) }
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(isSecret)), ", "), "none")
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, declared := isSecret[name]; !declared {
			refuse(name, section.Errorf("there is no such setting; the settings are: %s", known))
		}
	}
	values := map[string]any{}
	for _, node := range section.Entries() {
		text, err := h.Resolve(given[node.Key])
		if err != nil {
			refuse(node.Key, err)
		}
		text = cmp.Or(text, node.Get("default").Text())
		if text == "" && mistake == nil && !node.Get("optional").Bool(node.Get("default").Present()) {
			node.Fail("the configuration lacks the setting %s; the settings are: %s", node.Key, known)
		}
		var choices []string
		for _, choice := range node.Get("one_of").List() {
			choices = append(choices, choice.Text())
		}
		if text != "" && choices != nil && !slices.Contains(choices, text) {
			refuse(node.Key, node.Errorf("the setting is one of: %s", strings.Join(choices, ", ")))
		}
		values[node.Key] = value.Optional(text)
	}
	return expression.NewScope(isSecret), expression.Variables{"settings": values}, mistake
}
