// Package workbench does the work of the `caddy bcp adapter` commands, for whoever
// writes a mapping. docs/adapter-tools.md is their reference.
package workbench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddybcp/caddy-bcp/internal/inert"

	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/examples"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// filesOf finds a mapping and its examples from the name of either.
func filesOf(name string) (mappingFile, examplesFile string) {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, extension), ".test")
	return stem + extension, stem + ".test" + extension
}

// results are those of the examples that have run.
type results struct {
	Examples []result `json:"examples"`
	Passed   int      `json:"passed"`
	Failed   int      `json:"failed"`
}

type result struct {
	Name        string       `json:"name"`
	Differences []difference `json:"differences"`
}

type difference struct {
	File string `json:"file"`
	Line int    `json:"line"`
	What string `json:"what"`
	Want string `json:"want,omitempty"`
	Got  string `json:"got,omitempty"`
}

// Test runs the examples of each mapping, which for shop.yaml are in
// shop.test.yaml, and prints how they went. It uses no network.
func Test(ctx context.Context, out io.Writer, files ...string) error {
	all, err := runExamples(ctx, files)
	var report strings.Builder
	for _, example := range all.Examples {
		if len(example.Differences) == 0 {
			fmt.Fprintf(&report, "ok    %s\n", example.Name)
		} else {
			fmt.Fprintf(&report, "FAIL  %s\n%s", example.Name, describe(example.Differences))
		}
	}
	if err == nil {
		fmt.Fprintf(&report, "\n%d passed, %d failed\n", all.Passed, all.Failed)
		err = all.verdict()
	}
	_, _ = io.WriteString(out, inert.Lines(report.String()))
	return err
}

// TestAsJSON is [Test] for a program to read. It prints nothing unless all examples could be run.
func TestAsJSON(ctx context.Context, out io.Writer, files ...string) error {
	all, err := runExamples(ctx, files)
	if err != nil {
		return err
	}
	return cmp.Or(printJSON(out, all), all.verdict())
}

func (r results) verdict() error {
	if r.Failed > 0 || r.Passed == 0 {
		return cli.ErrFailed
	}
	return nil
}

func runExamples(ctx context.Context, files []string) (all results, _ error) {
	for _, name := range files {
		mappingFile, examplesFile := filesOf(name)
		content, err := os.ReadFile(mappingFile)
		if err != nil {
			return all, fmt.Errorf("reading the mapping: %w", err)
		}
		listed, err := readExamples(examplesFile)
		if err != nil {
			return all, err
		}
		for _, example := range listed {
			differences, err := example.Run(ctx, mappingFile, content)
			if err != nil {
				return all, err
			}
			all.add(example.Name, differences)
		}
	}
	return all, nil
}

func (r *results) add(name string, differences []tree.Difference) {
	ran := result{Name: name}
	for _, d := range differences {
		ran.Differences = append(ran.Differences, difference{d.At.File, d.At.Line, d.What, d.Want, d.Got})
	}
	if r.Examples = append(r.Examples, ran); len(differences) == 0 {
		r.Passed++
	} else {
		r.Failed++
	}
}

func readExamples(name string) ([]*examples.Example, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("reading the examples: %w", err)
	}
	return examples.Parse(name, content, func(beside string) ([]byte, error) {
		folder, err := os.OpenRoot(filepath.Dir(name))
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		return folder.ReadFile(beside)
	})
}

func describe(differences []difference) string {
	var text strings.Builder
	for _, d := range differences {
		fmt.Fprintf(&text, "  %s:%d: %s\n", d.File, d.Line, d.What)
		if d.Want != "" {
			fmt.Fprintf(&text, "    want: %s\n    got:  %s", d.Want, strings.TrimLeft(message.Indent("          ", strings.TrimSpace(d.Got)), " "))
		}
	}
	return text.String()
}
