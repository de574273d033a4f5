package protocol_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

var lists = protocol.Schemas([]byte(`{"$defs": {"lists": {"additionalProperties": {"items": {"type": "boolean"}}}}}`), "lists")["lists"]

func TestAFaultIsNamedByItsJSONPath(t *testing.T) {
	for name, want := range map[string]string{
		"line_items": "$.line_items[1]: ",
		"br.dev.bcp": "$['br.dev.bcp'][1]: ",
		"ucp-agent":  "$['ucp-agent'][1]: ",
		"-1":         "$['-1'][1]: ",
		"":           "$[''][1]: ",
		`d'água\`:    `$['d\'água\\'][1]: `,
	} {
		if err := protocol.Validate(lists, map[string]any{name: []any{true, "no"}}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", name, err, want)
		}
		if err := protocol.Validate(lists, map[string]any{name: []any{true}}); err != nil {
			t.Errorf("%q, valid: %v", name, err)
		}
	}
}

func TestTheListOfFaultsStaysShort(t *testing.T) {
	err := protocol.Validate(lists, map[string]any{strings.Repeat("k", 10_000): slices.Repeat([]any{"no"}, 100)})
	if err == nil || strings.Count(err.Error(), "want boolean") != 5 || len(err.Error()) > 2000 {
		t.Errorf("got %.3000v, want five short faults", err)
	}
}
