package caddymodule

import (
	"strings"
	"testing"
)

func TestTheManualListsEveryCommand(t *testing.T) {
	table, _, _ := strings.Cut(read(t, "../docs/commands.md"), "\n\n| Flag")
	for _, command := range commands {
		if name := "`caddy bcp " + command().Name(); !strings.Contains(table, name+"`") && !strings.Contains(table, name+" ") {
			t.Errorf("docs/commands.md does not list %s`", name)
		}
	}
}
