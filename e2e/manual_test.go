package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/testenv/manual"
)

// A claim puts some blocks of the manual to use.
type claim struct {
	name string
	// blocks are each a page's name, a space, and a text that only one of its blocks has.
	blocks []string
	follow func(*testing.T, []manual.Block)
}

var claims = slices.Concat(commandClaims, requestClaims, fileClaims)

// testedElsewhere are the blocks of a language, on the pages of a pattern, that another test reads for itself.
var testedElsewhere = []struct{ pages, language, test string }{
	{"*.md", "caddyfile", "./caddymodule -run TestEveryCaddyfileInTheManualAdapts"},
	{"tutorial.md", "sh", "./e2e -run TestTheTutorial"},
	{"tutorial.md", "yaml", "./e2e -run TestTheTutorial"},
	{"tutorial.md", "text", "./e2e -run TestTheTutorial"},
	{"agents.md", "json", "./e2e -run TestTheManualsRequestsBuy"},
	{"mapping*.md", "yaml", "./adapters/mapping -run TestManualsExamplesLoad"},
	{"magento2.md", "yaml", "./adapters/mapping -run TestMagentoIsOverriddenAsItsManualShows"},
	{"vtex.md", "yaml", "./adapters/mapping -run TestVTEXIsOverriddenAsItsManualShows"},
	{"vendure.md", "yaml", "./adapters/mapping -run TestVendure"},
}

func findBlock(t *testing.T, pages []manual.Page, selector string) manual.Block {
	t.Helper()
	name, text, _ := strings.Cut(selector, " ")
	var found []manual.Block
	for _, page := range pages {
		for _, block := range page.Blocks {
			if path.Base(page.Name) == name && strings.Contains(block.Text, text) {
				found = append(found, block)
			}
		}
	}
	if len(found) != 1 {
		t.Fatalf("one block of %s should have %q, and these do: %s", name, text, found)
	}
	return found[0]
}

func TestTheManualHolds(t *testing.T) {
	t.Parallel()
	pages := manual.Pages(t)
	for _, c := range claims {
		t.Run(c.name, func(t *testing.T) {
			var blocks []manual.Block
			for _, selector := range c.blocks {
				blocks = append(blocks, findBlock(t, pages, selector))
			}
			c.follow(t, blocks)
		})
	}
}

func TestTheManualHasNoBlockThatNothingChecks(t *testing.T) {
	t.Parallel()
	pages, claimed := manual.Pages(t), map[manual.Block]bool{}
	for _, c := range claims {
		for _, selector := range c.blocks {
			claimed[findBlock(t, pages, selector)] = true
		}
	}
	for _, other := range testedElsewhere {
		check(t, manual.CheckGo(strings.Fields("test "+other.test)))
	}
	for _, page := range pages {
		for _, block := range page.Blocks {
			if !claimed[block] && !isTestedElsewhere(block) && !isDrawing(block) && !isOnlyCaddyAndGo(block) {
				t.Errorf("%s: no claim of this package puts this block to use:\n%s", block, block.Text)
			}
		}
	}
}

func isTestedElsewhere(block manual.Block) bool {
	for _, other := range testedElsewhere {
		if matches, _ := path.Match(other.pages, path.Base(block.Page)); matches && other.language == block.Language {
			return true
		}
	}
	return false
}

func isDrawing(block manual.Block) bool {
	return block.Language == "text" && strings.Contains(block.Text, "─▶")
}

// isOnlyCaddyAndGo reports whether TestTheManualsCommandsExist judges all of a block.
func isOnlyCaddyAndGo(block manual.Block) bool {
	commands, _ := manual.Commands(block.Text)
	return block.Language == "sh" && len(commands) > 0 && !slices.ContainsFunc(commands, func(words []string) bool {
		return !slices.Contains([]string{"caddy", "./caddy", "go"}, words[0])
	})
}

func TestTheManualsCommandsExist(t *testing.T) {
	t.Parallel()
	judge := func(place fmt.Stringer, script string) {
		commands, err := manual.Commands(script)
		for _, words := range commands {
			err = errors.Join(err, checkCommand(t, words))
		}
		if err != nil {
			t.Errorf("%s: %v, in\n%s", place, err, script)
		}
	}
	isCommand := regexp.MustCompile(`^(\./caddy|caddy|go) [a-z]`)
	for _, page := range manual.Pages(t) {
		for _, block := range page.Blocks {
			if script, _ := block.Session(); block.Language == "sh" || block.Language == "console" {
				judge(block, script)
			}
		}
		for _, span := range page.Spans {
			if isCommand.MatchString(span) {
				judge(manual.Block{Page: page.Name}, strings.TrimSuffix(span, "…"))
			}
		}
	}
	for _, wrong := range []string{"caddy bcq", "caddy bcp tenants ad", "caddy bcp refund 1001 --amont 5", "caddy bcp orders --limit many", "go test ./e2e -run TestScenarios/theft"} {
		if checkCommand(t, strings.Fields(wrong)) == nil {
			t.Errorf("%s passes", wrong)
		}
	}
}

func checkCommand(t *testing.T, words []string) error {
	switch program, rest := words[0], words[1:]; {
	case program == "caddy" || program == "./caddy":
		return parseCaddy(rest)
	case program != "go":
		return nil
	case len(rest) > 1 && strings.Contains(rest[1], "/xcaddy@"):
		return checkXcaddy(t, rest)
	default:
		if err := manual.CheckGo(rest); err != nil {
			return err
		}
		return checkSubtest(rest)
	}
}

// parseCaddy has Caddy's own commands read a line, and runs none.
func parseCaddy(words []string) error {
	root := &cobra.Command{Use: "caddy"}
	for name, registered := range caddycmd.Commands() {
		command := &cobra.Command{Use: name}
		if registered.CobraFunc != nil {
			registered.CobraFunc(command)
		}
		root.AddCommand(command)
	}
	command, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(rest); err != nil {
		return err
	}
	if extra := command.Flags().Args(); command.HasSubCommands() && len(extra) > 0 {
		return fmt.Errorf("%s has no command %s", command.CommandPath(), extra[0])
	}
	return nil
}

// checkXcaddy holds the manual's way to build to the one by which .ci/builds makes a binary and buys.
func checkXcaddy(t *testing.T, words []string) error {
	const module = "github.com/caddybcp/caddy-bcp"
	command, with, _ := strings.Cut("go "+strings.Join(words, " "), " --with ")
	script := readOurs(t, ".ci/builds")
	if !strings.Contains(script, command+` "$@"`) || !strings.Contains(script, `--with "`+strings.Replace(with, module, "$module", 1)+`"`) {
		return errors.New(".ci/builds does not build like this")
	}
	if !strings.Contains(readOurs(t, "go.mod"), "github.com/caddyserver/caddy/v2 "+path.Base(strings.ReplaceAll(command, " ", "/"))+"\n") {
		return errors.New("go.mod has another version of Caddy")
	}
	return nil
}

// checkSubtest runs a subtest of this package that a go test names, since only that shows its name.
func checkSubtest(words []string) error {
	i := slices.Index(words, "-run")
	if i < 0 || !slices.Contains(words, "./e2e") || !strings.Contains(words[i+1], "/") {
		return nil
	}
	test := exec.Command(os.Args[0], "-test.v", "-test.run", words[i+1])
	test.Env = append(os.Environ(), "BCP_WOOCOMMERCE_URL=")
	output, _ := test.CombinedOutput()
	// A test that lacks the official schemas skips before it has any subtest.
	top, _, _ := strings.Cut(words[i+1], "/")
	if !regexp.MustCompile(`=== RUN +` + words[i+1] + `|--- SKIP: ` + top).Match(output) {
		return fmt.Errorf("-run %s runs no such test", words[i+1])
	}
	return nil
}
