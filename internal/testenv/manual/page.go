// Package manual reads the project's Markdown, so that tests can hold it to the product.
package manual

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

// Page is one file.
type Page struct {
	// Name is its path from the project's folder, with slashes.
	Name   string
	Blocks []Block
	// Spans are the pieces of code within its sentences and tables.
	Spans []string
	// Links are the destinations of its links and pictures.
	Links []string
	// Anchors are what a link's fragment may name.
	Anchors []string
}

// Block is a fenced or an indented block of code.
type Block struct {
	Page           string
	Line           int
	Language, Text string
}

func (b Block) String() string { return fmt.Sprintf("%s:%d", b.Page, b.Line) }

// Pages reads the Markdown in the project's folder and in docs.
func Pages(t testing.TB) (pages []Page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		files, _ := filepath.Glob(filepath.Join(testenv.Root(), pattern))
		if len(files) == 0 {
			t.Fatalf("no page is named %s", pattern)
		}
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, parse(strings.Replace(pattern, "*.md", filepath.Base(file), 1), source))
		}
	}
	return pages
}

func parse(name string, source []byte) Page {
	page, headings := Page{Name: name}, map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	addBlock := func(node ast.Node, language []byte) {
		if lines := node.Lines(); lines.Len() > 0 {
			page.Blocks = append(page.Blocks, Block{name, 1 + bytes.Count(source[:lines.At(0).Start], []byte("\n")), string(language), string(lines.Value(source))})
		}
	}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			addBlock(node, node.Language(source))
		case *ast.CodeBlock:
			addBlock(node, nil)
		case *ast.CodeSpan:
			page.Spans = append(page.Spans, textOf(node, source))
		case *ast.Link:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Image:
			page.Links = append(page.Links, string(node.Destination))
		case *ast.Heading:
			anchor := anchorOf(textOf(node, source))
			if headings[anchor]++; headings[anchor] > 1 {
				anchor = fmt.Sprint(anchor, "-", headings[anchor]-1)
			}
			page.Anchors = append(page.Anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return page
}

func textOf(node ast.Node, source []byte) (all string) {
	if leaf, isLeaf := node.(*ast.Text); isLeaf {
		return strings.ReplaceAll(string(leaf.Value(source)), "\n", " ")
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all += textOf(child, source)
	}
	return all
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf follows GitHub, which keeps accents where goldmark's own ids drop them.
func anchorOf(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}
