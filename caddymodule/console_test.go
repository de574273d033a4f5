package caddymodule

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// The second site's basic_auth is written last, and must run first.
func TestTheConsoleAdaptsToItsGoldenJSON(t *testing.T) {
	const golden = "testdata/console.json"
	caddyfile := read(t, "testdata/console.caddyfile")
	for _, text := range []string{caddyfile, "\uFEFF" + strings.ReplaceAll(caddyfile, "\n", "\r\n")} {
		var indented bytes.Buffer
		adapted, err := adapt(text)
		if err == nil {
			err = json.Indent(&indented, append(adapted, '\n'), "", "\t")
		}
		if err == nil && *update {
			err = os.WriteFile(golden, indented.Bytes(), 0o644)
		}
		if err != nil || indented.String() != read(t, golden) {
			t.Errorf("got %v\n%s", err, &indented)
		}
	}
}

func TestAMistakeInTheConsolesBlockNamesLineAndCause(t *testing.T) {
	for mistake, cause := range map[string]string{
		"site outra":         "and then the logins",
		"site outra bia ana": `"ana" is named for both loja and outra`,
		`site outra "bia "`:  "no space around it",
		`site outra ""`:      "not a user's name",
		`site "" bia`:        "the id of a bcp block",
		"login bia":          `unknown setting "login"`,
	} {
		_, err := adapt("painel.example.com.br {\nbcp_console {\nsite loja ana\n" + mistake + "\n}\n}\n")
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "Caddyfile:4") {
			t.Errorf("%s: got %v; want %q at line 4", mistake, err, cause)
		}
	}
	// In JSON, a site with no login must not come to mean a site for every login.
	if _, err := (&Console{Sites: map[string][]string{"loja": {}}}).siteLogins(); err == nil {
		t.Error("a site with no login was taken")
	}
}
