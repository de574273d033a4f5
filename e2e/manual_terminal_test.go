package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/internal/testenv/manual"
)

func needPrograms(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, program)
		}
	}
}

// swapped is a block with a test's own addresses and names, in pairs of old and new text. A
// text that is gone ends the test, so nothing is ever sent to where an example points.
func swapped(t *testing.T, block manual.Block, pairs ...string) manual.Block {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(block.Text, pairs[i]) {
			t.Fatalf("%s has no %q", block, pairs[i])
		}
	}
	block.Text = strings.NewReplacer(pairs...).Replace(block.Text)
	return block
}

// typeIn runs a block in the site's folder, where caddy is the test binary. Each command
// has to succeed, unless the block shows its output, which then has to be what it prints.
func (s *site) typeIn(block manual.Block, pairs ...string) (printed string) {
	s.t.Helper()
	needPrograms(s.t, "bash")
	self, err := os.Executable()
	check(s.t, err)
	// A pipe would stay open for as long as a Caddy that the block starts.
	terminal, err := os.CreateTemp(s.dir, "terminal")
	check(s.t, err)
	defer terminal.Close()
	script, shown := swapped(s.t, block, pairs...).Session()
	if shown == "" {
		script = "set -eo pipefail\n" + script
	}
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", `caddy() { "$0" "$@"; }; ./caddy() { "$0" "$@"; }`+"\n"+script, self)
	shell.Dir, shell.Stdout, shell.Stderr = s.dir, terminal, terminal
	shell.Env = append(s.command().Env, "CADDY_ADMIN="+authorityOf(s.URLs.Admin))
	failure := shell.Run()
	output, err := os.ReadFile(terminal.Name())
	check(s.t, err)
	if shown == "" && failure != nil {
		s.t.Fatalf("%s: %v, after\n%s", block, failure, output)
	}
	expectShown(s.t, manual.Block{Page: block.Page, Line: block.Line, Text: shown}, string(output))
	return string(output)
}

func expectShown(t *testing.T, shown manual.Block, printed string) {
	t.Helper()
	if missing := manual.Unprinted(shown.Text, printed); missing != nil {
		t.Errorf("%s shows %q, but this is printed:\n%s", shown, missing, printed)
	}
}

func expectPrinted(t *testing.T, printed string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(printed, part) {
			t.Errorf("%q is not in\n%s", part, printed)
		}
	}
}

// save puts a file in the site's folder, and returns its path.
func (s *site) save(name, content string) string {
	s.t.Helper()
	file := filepath.Join(s.dir, name)
	check(s.t, os.WriteFile(file, []byte(content), 0o600))
	return file
}
