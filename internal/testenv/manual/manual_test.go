package manual

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv"
)

func TestEveryLinkLeadsSomewhereAndTheREADMEToEveryPage(t *testing.T) {
	pages, anchors, listed := Pages(t), map[string][]string{}, map[string]bool{"README.md": true}
	for _, page := range pages {
		anchors[page.Name] = page.Anchors
	}
	for _, page := range pages {
		for _, link := range page.Links {
			address, err := url.Parse(link)
			if err != nil {
				t.Fatal(err)
			}
			if address.IsAbs() {
				continue
			}
			target := page.Name
			if address.Path != "" {
				target = path.Join(path.Dir(page.Name), address.Path)
			}
			listed[target] = listed[target] || page.Name == "README.md"
			if _, err := os.Stat(filepath.Join(testenv.Root(), target)); err != nil || !filepath.IsLocal(target) {
				t.Errorf("%s links to %s, which the project lacks", page.Name, link)
			} else if address.Fragment != "" && !slices.Contains(anchors[target], address.Fragment) {
				t.Errorf("%s links to %s, but the headings there are %s", page.Name, link, anchors[target])
			}
		}
	}
	for name := range anchors {
		if !listed[name] {
			t.Errorf("the README has no link to %s", name)
		}
	}
}

func TestEveryTestThatTheManualNamesExists(t *testing.T) {
	source, err := sourcesOf(isTest, "./...")
	if err != nil {
		t.Fatal(err)
	}
	name := regexp.MustCompile(`^(Test|Fuzz|Benchmark)[A-Z]\w+$`)
	for _, page := range Pages(t) {
		for _, span := range page.Spans {
			if name.MatchString(span) && !strings.Contains(source, "\nfunc "+span+"(") {
				t.Errorf("%s names %s, which does not exist", page.Name, span)
			}
		}
	}
}

func TestAPageIsReadAsGitHubShowsIt(t *testing.T) {
	page := parse("a.md", []byte("# 3. Ensaie a *operação*, `já`\n\n## Pix\n## Pix\n\n| a |\n|---|\n| [`b c`](d.md#e) |\n\n1. ![f](g.png)\n\n   ```sh\n   ls\n   ```\n\nh\n\n    i\n"))
	const want = `["3-ensaie-a-operação-já" "pix" "pix-1"] ["já" "b c"] ["d.md#e" "g.png"] ["a.md:13" "a.md:18"] "sh" "ls\n"`
	if got := fmt.Sprintf("%q %q %q %q %q %q", page.Anchors, page.Spans, page.Links, page.Blocks, page.Blocks[0].Language, page.Blocks[0].Text); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCommandsAreFoundAtAnyDepth(t *testing.T) {
	commands, err := Commands("A=1 caddy bcp \\\n  'a b' \"$(go env X)\" | jq . # curl\n")
	if got, want := fmt.Sprintf("%q", commands), `[["caddy" "bcp" "a b" ""] ["go" "env" "X"] ["jq" "."]]`; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestOnlyTheWordingOfOutputCounts(t *testing.T) {
	missing := Unprinted("Paid R$ 19,99 for chk_1.\n…\nOrder 1001 is  shipped\nOrder 1001 is lost\n", "Order 7 is shipped\nPaid R$ 5,00 for chk_2.\n")
	if !slices.Equal(missing, []string{"Order 1001 is lost"}) {
		t.Errorf("missing are %q", missing)
	}
}

func TestAWrongGoCommandIsFound(t *testing.T) {
	for line, want := range map[string]string{
		"test -timeout 30m ./e2e -run ManyKills|Tutorial/x -v -crash-seed 7": "<nil>",
		"run ./examples/demo -serve":                                         "<nil>",
		"doc -all ./adapters Shop":                                           "<nil>",
		"test ./e3e":                                                         "no such Go files",
		"test ./e2e -run ManyKills|FewKills":                                 "-run FewKills finds nothing",
		"test ./commerce -crash-seed 7":                                      "not defined: -crash-seed",
		"test ./e2e ManyKills":                                               "neither a package nor a flag",
		"run ./examples/demo -sell":                                          "not defined: -sell",
		"run ./commerce":                                                     "not a program",
		"build -o x ./cmd/candy":                                             "no such Go files",
		"doc ./adapters Bazaar":                                              "has no Bazaar",
		"tset ./e2e":                                                         "no check",
	} {
		if got := fmt.Sprint(CheckGo(strings.Fields(line))); !strings.Contains(got, want) {
			t.Errorf("go %s gives %s; want %s", line, got, want)
		}
	}
}

func TestTheTableOfSupportHasTheVersionsThatTestsUse(t *testing.T) {
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(testenv.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	manifests := read("go.mod") + read("internal/testenv/_node/package.json")
	named := regexp.MustCompile("`([^` ]+)` (\\d+\\.\\d+\\.\\d+)").FindAllStringSubmatch(read("docs/support.md"), -1)
	if len(named) == 0 {
		t.Fatal("the table names no package")
	}
	for _, match := range named {
		if !regexp.MustCompile(regexp.QuoteMeta(match[1]) + `( v|": "|@)` + regexp.QuoteMeta(match[2]) + `\b`).MatchString(manifests) {
			t.Errorf("the tests do not use %s", match[0])
		}
	}
}
