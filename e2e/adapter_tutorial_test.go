package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

const endOfBlock = "=== end of block, status "

// lesson is the tutorial as one script, and the output that it shows for each block of commands.
type lesson struct {
	script          strings.Builder
	commands, shown []string
}

func readLesson(t *testing.T) (setUp string, l *lesson) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "tutorial.md"))
	check(t, err)
	blocks := regexp.MustCompile("(?s)```(sh|yaml|text)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	l = &lesson{}
	for _, block := range blocks[1:] {
		switch language, text := block[1], block[2]; language {
		case "sh":
			fmt.Fprintf(&l.script, "%sprintf '\\n%s%%s\\n' $?\n", text, endOfBlock)
			l.commands, l.shown = append(l.commands, text), append(l.shown, "")
		case "text":
			l.shown[len(l.shown)-1] = text
		case "yaml":
			heading, _, _ := strings.Cut(text, "\n")
			fmt.Fprintf(&l.script, "cat %s <<'END'\n%sEND\n", strings.NewReplacer("# add to ", ">>", "# ", ">").Replace(heading), text)
		}
	}
	return blocks[0][2], l
}

// excerpt matches output that has the lines in that order, with anything for each ….
func excerpt(lines string) *regexp.Regexp {
	return regexp.MustCompile("(?s)" + strings.NewReplacer("…", ".*", "\n", ".*").Replace(regexp.QuoteMeta(lines)))
}

func TestTheTutorial(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "curl", "awk"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, program)
		}
	}
	setUp, lesson := readLesson(t)
	if setUp != "go build -o ../tutorial/ ./cmd/caddy ./examples/demo\ncd ../tutorial\n./demo -backends backends\n" {
		t.Fatalf("this test does what the first block used to say, and now it says:\n%s", setUp)
	}
	folder := t.TempDir()
	build := exec.Command("go", "build", "-o", folder, "./examples/demo")
	build.Dir = testenv.Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	self, err := os.Executable()
	check(t, err)
	check(t, os.Symlink(self, filepath.Join(folder, "caddy")))
	b, err := backends.Start(backends.Options{Dir: filepath.Join(folder, "backends")})
	check(t, err)
	defer b.Close()
	defer func() {
		if response, err := http.Post(b.URLs.Admin+"/stop", "", nil); err == nil {
			response.Body.Close()
			t.Error("the tutorial leaves Caddy running")
		}
	}()

	// A pipe would stay open for as long as the Caddy that the script starts.
	terminal, err := os.Create(filepath.Join(folder, "terminal"))
	check(t, err)
	defer terminal.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", lesson.script.String())
	shell.Dir, shell.Stdout, shell.Stderr = folder, terminal, terminal
	shell.Env = append(os.Environ(), beCaddy+"=1", "XDG_DATA_HOME="+folder, "XDG_CONFIG_HOME="+folder)
	check(t, shell.Run())
	printed, err := os.ReadFile(terminal.Name())
	check(t, err)
	rest := string(printed)
	for i, commands := range lesson.commands {
		output, after, _ := strings.Cut(rest, endOfBlock)
		var status string
		status, rest, _ = strings.Cut(after, "\n")
		if meantToFail := strings.Contains(lesson.shown[i], "failure:"); !excerpt(lesson.shown[i]).MatchString(output) || (status == "0") == meantToFail {
			t.Fatalf("%s\nends with status %s, and should print\n%s\nbut prints\n%s", commands, status, lesson.shown[i], output)
		}
	}
}
