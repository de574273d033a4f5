package mapping

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// Setting is a name that a mapping declares, and [Config.Settings] gives a value to.
type Setting struct {
	Name string
	// Secret says that the value must not be shown.
	Secret bool
	// Required is false for one that is optional or has a Default.
	Required bool
	Default  string
	// OneOf lists the values that it may take, or is nil for any.
	OneOf []string
}

// DeclaredSettings lists a mapping's settings in the order written, with those
// of a preset that it extends. It reads only cfg's File or Preset.
func DeclaredSettings(cfg Config, h host.Host) (settings []Setting, err error) {
	text, err := cfg.read(h)
	if err != nil {
		return nil, err
	}
	file := text.file.Fork()
	section := file.Root.Get("settings")
	declareSettings(section)
	for _, node := range section.Entries() {
		settings = append(settings, readSetting(node))
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	return settings, nil
}

func readSetting(node source.Node) Setting {
	setting := Setting{
		Name:     node.Key,
		Secret:   node.Get("secret").Bool(false),
		Required: !node.Get("optional").Bool(node.Get("default").Present()),
		Default:  node.Get("default").Text(),
	}
	for _, choice := range node.Get("one_of").List() {
		setting.OneOf = append(setting.OneOf, choice.Text())
	}
	return setting
}

// declareSettings reads the settings that the file declares, and whether each is secret.
func declareSettings(section source.Node) map[string]bool {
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
	return isSecret
}

// bindSettings gives the declared settings their values. Its error is about a given
// value, and starts with its name, so that the caller can say where it was given.
func bindSettings(section source.Node, isSecret map[string]bool, given map[string]string, h host.Host) (expression.Variables, error) {
	known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(isSecret)), ", "), "none")
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, declared := isSecret[name]; !declared {
			return nil, fmt.Errorf("%s: %w", name, section.Errorf("there is no such setting; the settings are: %s", known))
		}
	}
	values := map[string]any{}
	for _, node := range section.Entries() {
		text, err := h.Resolve(given[node.Key])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", node.Key, err)
		}
		setting := readSetting(node)
		if text = cmp.Or(text, setting.Default); text == "" && setting.Required {
			node.Fail("the configuration lacks the setting %s; the settings are: %s", node.Key, known)
		}
		if text != "" && setting.OneOf != nil && !slices.Contains(setting.OneOf, text) {
			return nil, fmt.Errorf("%s: %w", node.Key, node.Errorf("the setting is one of: %s", strings.Join(setting.OneOf, ", ")))
		}
		values[node.Key] = value.Optional(text)
	}
	return expression.Variables{"settings": values}, nil
}
