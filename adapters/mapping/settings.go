package mapping

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/expression"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/source"
	"github.com/caddybcp/caddy-bcp/adapters/mapping/internal/value"
	"github.com/caddybcp/caddy-bcp/host"
)

// compileSettings matches the given settings with those that the file declares.
func compileSettings(section source.Node, given map[string]string, h host.Host) (expression.Scope, expression.Variables) {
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
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(isSecret)), ", "), "none")
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, declared := isSecret[name]; !declared {
			section.Fail("the configuration gives the unknown setting %q; the settings are: %s", name, known)
		}
	}
	values := map[string]any{}
	for _, node := range section.Entries() {
		text, err := h.Resolve(given[node.Key])
		if err != nil {
			node.Fail("the setting %s: %w", node.Key, err)
		}
		text = cmp.Or(text, node.Get("default").Text())
		if text == "" && !node.Get("optional").Bool(node.Get("default").Present()) {
			node.Fail("the configuration lacks the setting %s; the settings are: %s", node.Key, known)
		}
		var choices []string
		for _, choice := range node.Get("one_of").List() {
			choices = append(choices, choice.Text())
		}
		if text != "" && choices != nil && !slices.Contains(choices, text) {
			node.Fail("the setting %s is one of: %s", node.Key, strings.Join(choices, ", "))
		}
		values[node.Key] = value.Optional(text)
	}
	return expression.NewScope(isSecret), expression.Variables{"settings": values}
}
