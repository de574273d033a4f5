package workbench_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

func TestTheStarterPassesItsExamples(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	succeed(t, workbench.Init(io.Discard, filepath.Join(folder, "loja.yaml"), workbench.Start{}))
	succeed(t, workbench.Test(t.Context(), io.Discard, filepath.Join(folder, "loja.yaml")))
	for _, name := range []string{"loja.yaml", "loja.test.yaml"} {
		first, _, _ := strings.Cut(read(t, filepath.Join(folder, name)), "\n")
		mentions(t, read(t, filepath.Join(folder, strings.TrimPrefix(first, "# yaml-language-server: $schema="))), `"$schema"`)
	}
}

// madeUp gives a value to each setting that a mapping requires.
func madeUp(t *testing.T, cfg mapping.Config, h host.Host) mapping.Config {
	t.Helper()
	cfg.URL, cfg.Settings = "https://shop.example", map[string]string{}
	for _, setting := range must(mapping.DeclaredSettings(cfg, h))(t) {
		if setting.Required {
			cfg.Settings[setting.Name] = append(setting.OneOf, "https://made-up.example")[0] // Some are addresses.
		}
	}
	return cfg
}

func TestAMappingStartedFromAPresetLoads(t *testing.T) {
	for _, preset := range mapping.Presets() {
		folder := t.TempDir()
		for name, start := range map[string]workbench.Start{"copy.yaml": {Preset: preset}, "extension.yaml": {Extends: preset}} {
			file := filepath.Join(folder, name)
			succeed(t, workbench.Init(io.Discard, file, start))
			must(mapping.New(madeUp(t, mapping.Config{File: file}, host.System()), host.System()))(t)
		}
	}
}

func TestInitReplacesNothing(t *testing.T) {
	for _, name := range []string{"shop.yaml", "shop.test.yaml", "mapping.schema.json"} {
		folder := t.TempDir()
		mine := write(t, folder, name, "mine")
		err := workbench.Init(io.Discard, filepath.Join(folder, "shop.yaml"), workbench.Start{})
		files, isSchema := len(must(os.ReadDir(folder))(t)), name == "mapping.schema.json"
		if read(t, mine) != "mine" || (err == nil) != isSchema || (files == 1) == isSchema {
			t.Errorf("beside %s: %v, and %d files", name, err, files)
		}
	}
}

func TestInitNamesAMistake(t *testing.T) {
	for _, c := range []struct {
		name  string
		start workbench.Start
		want  string
	}{
		{"vendure", workbench.Start{}, "ends in .yaml"},
		{"shop.test.yaml", workbench.Start{}, "not in .test.yaml"},
		{"shop.yaml", workbench.Start{Preset: "vendur"}, "the presets are"},
		{"shop.yaml", workbench.Start{Extends: "vendur"}, "the presets are"},
		{"shop.yaml", workbench.Start{Preset: "vendure", Extends: "vendure"}, "together"},
	} {
		folder := t.TempDir()
		err := workbench.Init(io.Discard, filepath.Join(folder, c.name), c.start)
		if err == nil || len(must(os.ReadDir(folder))(t)) > 0 {
			t.Fatalf("%+v writes a file", c)
		}
		mentions(t, err.Error(), c.want)
	}
}
