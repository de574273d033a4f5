package pages

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
	"text/template/parse"

	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

//go:embed templates/*.html
var templateFiles embed.FS

func parseBuiltIn() *template.Template {
	return template.Must(template.ParseFS(templateFiles, "templates/*.html"))
}

// builtIn is shared by all shops that replace nothing.
var builtIn = sync.OnceValue(parseBuiltIn)

// override lays files over the built-in templates, and tries the result on every kind
// of page, so that a mistake stops the configuration and not a buyer.
func override(shop Shop, files []string, readFile func(string) ([]byte, error)) (*template.Template, error) {
	var sources []string
	for _, file := range files {
		source, err := readFile(file)
		if err != nil {
			return nil, err
		}
		if source, err = textfile.Decode(source); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		sources = append(sources, string(source))
	}
	all := parseBuiltIn()
	for i, file := range files {
		if err := checkDefinitions(file, sources[i], strings.Join(sources, "")); err != nil {
			return nil, err
		}
		if _, err := all.New(file).Parse(sources[i]); err != nil {
			return nil, err
		}
	}
	for _, page := range samplePages(shop) {
		if err := all.ExecuteTemplate(io.Discard, "page", page); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// checkDefinitions refuses what the template package would pass over in silence.
func checkDefinitions(file, source, allSources string) error {
	alone, err := template.New(file).Parse(source)
	if err != nil {
		return err
	}
	if len(alone.Templates()) < 2 {
		return fmt.Errorf(`%s replaces no template; put its content between {{define "NAME"}} and {{end}}, with a name such as footer`, file)
	}
	for _, defined := range alone.Templates() {
		switch name := defined.Name(); {
		case name == file:
		case builtIn().Lookup(name) == nil && strings.Count(allSources, `"`+name+`"`) < 2:
			return fmt.Errorf("%s defines %q, which is no built-in template's name and is not used", file, name)
		case parse.IsEmptyTree(defined.Tree.Root):
			return fmt.Errorf(`%s leaves %q empty, which would keep the built-in one; to remove that, write {{""}} in it`, file, name)
		}
	}
	return nil
}
