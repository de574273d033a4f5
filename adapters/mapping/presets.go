package mapping

import (
	"embed"
	"fmt"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

//go:embed presets/*.yaml
var presets embed.FS

// Presets lists the mappings that are built in.
func Presets() (names []string) {
	entries, _ := presets.ReadDir("presets") // The folder is embedded.
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// PresetSource returns the YAML text of one of [Presets].
func PresetSource(name string) ([]byte, error) {
	content, err := presets.ReadFile(presetFile(name))
	if err != nil {
		return nil, fmt.Errorf("there is no preset %q; the presets are: %s", name, strings.Join(Presets(), ", "))
	}
	return content, nil
}

func presetFile(name string) string { return "presets/" + name + ".yaml" }

func parsePreset(name string) (*source.File, error) {
	content, err := PresetSource(name)
	if err != nil {
		return nil, err
	}
	return source.Parse(presetFile(name), content)
}
