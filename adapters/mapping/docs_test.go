package mapping_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
)

func manual(t *testing.T) (text string) {
	for _, page := range must(filepath.Glob("../../docs/mapping*.md"))(t) {
		text += string(must(os.ReadFile(page))(t))
	}
	return text
}

func TestManualsExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(manual(t), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		loadWithAnySettings(t, mapping.Config{File: "shop.yaml"}, example[1])
	}
}

func TestManualHasEveryFunction(t *testing.T) {
	text := manual(t)
	for _, name := range expression.FunctionNames() {
		if !strings.Contains(text, "`"+name+"(") {
			t.Errorf("the manual lacks %s", name)
		}
	}
}
