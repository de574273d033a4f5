package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
)

// dump reads every value, and returns them with their lines.
func dump(node Node) string {
	var children []Node
	switch {
	case node.IsMap():
		children = node.Entries()
	case node.IsList():
		children = node.List()
	case node.IsNull():
		return "null"
	default:
		return fmt.Sprintf("%q", node.Text())
	}
	var text strings.Builder
	for _, child := range children {
		fmt.Fprintf(&text, "(%d %s %s)", child.Line, child.Key, dump(child))
	}
	return text.String()
}

func TestAFileReadsTheSameFromAnyEditor(t *testing.T) {
	const file = "# Loja\nname: São João\nlist:\n  - 'a b'\n  - {c: 1}\n"
	const want = `(2 name "São João")(3 list (4 list "a b")(5 list (5 c "1")))`
	for form, content := range editors.Readable(file) {
		if parsed, err := Parse("f", content); err != nil || dump(parsed.Root) != want || parsed.Err() != nil {
			t.Errorf("%s gives %v, %v", form, parsed, err)
		}
	}
	for form, content := range editors.Unreadable(file) {
		if _, err := Parse("f", content); err == nil || !strings.HasSuffix(err.Error(), "save the file as UTF-8") {
			t.Errorf("%s gives %v", form, err)
		}
	}
}

func TestAliasesCannotMultiplyALongText(t *testing.T) {
	file := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 1000) + "]"
	if _, err := Parse("f", []byte(file)); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

// Reading the file anew for each of its lines would take minutes.
func TestAMistakeLateInALongFileHasItsLine(t *testing.T) {
	file := strings.Repeat("- a\n", 20_000) + "\t- b\n- c\n"
	if _, err := Parse("f", []byte(file)); err == nil || !strings.HasPrefix(err.Error(), "f:20001: this is not valid YAML") {
		t.Errorf("got %v", err)
	}
}

func TestTheChangesToAListAreBounded(t *testing.T) {
	for changes, refused := range map[int]bool{maxEdits: false, maxEdits + 1: true} {
		base, _ := Parse("base", []byte("steps: [{name: a}]"))
		file, _ := Parse("f", []byte("steps:\n"+strings.Repeat("- {after: a}\n", changes)))
		if file.Extend(base, nil, func(string) Merging { return Editing }); (file.Err() != nil) != refused {
			t.Errorf("%d changes give %v", changes, file.Err())
		}
	}
}

func TestAValueThatYAMLTakesForATagIsAMistake(t *testing.T) {
	for value, isMistake := range map[string]bool{"!pago": true, "!!pago": true, "!!Pago hoje": true, "!!str 010": false, "'!!pago'": false, "2026-01-02": false, "1.5": false} {
		parsed, err := Parse("f", []byte("a: "+value))
		if err != nil {
			t.Fatal(err)
		}
		text := parsed.Root.Get("a").Text()
		if err := parsed.Err(); (err != nil) != isMistake || (isMistake && !strings.Contains(err.Error(), "as a tag")) {
			t.Errorf("%s gives %q, %v", value, text, err)
		}
	}
}
