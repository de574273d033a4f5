// Package workbench does the work of the `caddy bcp adapter` commands, for whoever
// writes a mapping. docs/adapter-tools.md is their reference.
package workbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/inert"

	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/examples"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

// These errors say that a command ran, and has printed what went wrong. Any other
// says that it could not run.
var (
	ErrFailed = errors.New("failed")
	// ErrUnknownOutcome is the failure of a call that may have changed the shop.
	ErrUnknownOutcome = errors.New("the outcome is unknown")
)

// filesOf finds a mapping and its examples from the name of either.
func filesOf(name string) (mappingFile, examplesFile string) {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, extension), ".test")
	return stem + extension, stem + ".test" + extension
}

// Test runs the examples of each mapping, which for shop.yaml are in
// shop.test.yaml, and prints how they went. It uses no network.
func Test(ctx context.Context, out io.Writer, files ...string) error {
	var report strings.Builder
	defer func() { _, _ = io.WriteString(out, inert.Lines(report.String())) }()
	var passed, failed int
	for _, name := range files {
		mappingFile, examplesFile := filesOf(name)
		content, err := os.ReadFile(mappingFile)
		if err != nil {
			return fmt.Errorf("reading the mapping: %w", err)
		}
		all, err := readExamples(examplesFile)
		if err != nil {
			return err
		}
		for _, example := range all {
			differences, err := example.Run(ctx, mappingFile, content)
			switch {
			case err != nil:
				return err
			case differences == nil:
				passed++
				fmt.Fprintf(&report, "ok    %s\n", example.Name)
			default:
				failed++
				fmt.Fprintf(&report, "FAIL  %s\n%s", example.Name, describe(differences))
			}
		}
	}
	fmt.Fprintf(&report, "\n%d passed, %d failed\n", passed, failed)
	if failed > 0 || passed == 0 {
		return ErrFailed
	}
	return nil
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

func describe(differences []tree.Difference) string {
	var text strings.Builder
	for _, d := range differences {
		fmt.Fprintf(&text, "  %s:%d: %s\n", d.At.File, d.At.Line, d.What)
		if d.Want != "" {
			fmt.Fprintf(&text, "    want: %s\n    got:  %s", d.Want, strings.TrimLeft(message.Indent("          ", strings.TrimSpace(d.Got)), " "))
		}
	}
	return text.String()
}

// PrintError shows a command's error, which may quote a file, as plain text.
func PrintError(out io.Writer, err error) {
	_, _ = fmt.Fprintln(out, "Error:", inert.Lines(err.Error()))
}
