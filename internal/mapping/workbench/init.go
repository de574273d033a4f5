package workbench

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/newfile"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
)

//go:embed files
var files embed.FS

// Schema returns the JSON Schema of a "mapping", or of an "examples" file.
func Schema(of string) ([]byte, error) {
	content, err := files.ReadFile("files/" + of + ".schema.json")
	if err != nil {
		return nil, fmt.Errorf("there is no schema %q; the schemas are: mapping, examples", of)
	}
	return content, nil
}

// Start says what [Init] starts a mapping from. The zero value is a commented
// starter with its examples.
type Start struct {
	// Preset is copied whole.
	Preset string
	// Extends is the preset of a mapping that states only what it changes.
	Extends string
	// JSON prints the files' names as JSON.
	JSON bool
}

// draft is a file to write, and the schema that its first line names.
type draft struct {
	name, schema string
	content      []byte
}

// Init writes a mapping, and beside it the schemas by which editors complete it.
// It replaces no file.
func Init(out io.Writer, name string, start Start) error {
	mappingFile, examplesFile := filesOf(name)
	if extension := filepath.Ext(name); mappingFile != name || (extension != ".yaml" && extension != ".yml") {
		return fmt.Errorf("%s: a mapping's name ends in .yaml, and not in .test.yaml", name)
	}
	drafts, err := start.drafts(mappingFile, examplesFile)
	if err != nil {
		return err
	}
	for _, d := range drafts {
		if _, err := os.Lstat(d.name); err == nil {
			return fmt.Errorf("%s exists, and nothing was written; name another file", d.name)
		}
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	written, err := writeDrafts(drafts)
	if start.JSON && len(written) > 0 {
		return errors.Join(err, printJSON(out, map[string][]string{"files": written}))
	}
	for _, name := range written {
		_, _ = fmt.Fprintln(out, "wrote", name)
	}
	return err
}

func writeDrafts(drafts []draft) (written []string, _ error) {
	create := func(name string, content []byte) error {
		err := newfile.Write(name, content, 0o644)
		if err == nil {
			written = append(written, name)
		}
		return err
	}
	for _, d := range drafts {
		schemaFile := d.schema + ".schema.json"
		if err := create(d.name, append([]byte("# yaml-language-server: $schema="+schemaFile+"\n"), d.content...)); err != nil {
			return written, err
		}
		schema, _ := Schema(d.schema) // It is embedded.
		if err := create(filepath.Join(filepath.Dir(d.name), schemaFile), schema); err != nil && !errors.Is(err, fs.ErrExist) {
			return written, err
		}
	}
	return written, nil
}

func (s Start) drafts(mappingFile, examplesFile string) ([]draft, error) {
	switch {
	case s.Preset != "" && s.Extends != "":
		return nil, errors.New("--preset and --extends cannot be used together")
	case s.Preset != "":
		content, err := mapping.PresetSource(s.Preset)
		return []draft{{mappingFile, "mapping", content}}, err
	case s.Extends != "":
		content, err := extension(s.Extends)
		return []draft{{mappingFile, "mapping", content}}, err
	}
	starter, _ := files.ReadFile("files/starter.yaml") // Both are embedded.
	examples, _ := files.ReadFile("files/starter.test.yaml")
	return []draft{{mappingFile, "mapping", starter}, {examplesFile, "examples", examples}}, nil
}

func extension(preset string) ([]byte, error) {
	settings, err := mapping.DeclaredSettings(mapping.Config{Preset: preset}, host.System())
	var names []string
	for _, setting := range settings {
		names = append(names, setting.Name)
	}
	template, _ := files.ReadFile("files/extension.yaml")
	return []byte(strings.NewReplacer("PRESET", preset, "SETTINGS", strings.Join(names, ", ")).Replace(string(template))), err
}
