package caddymodule

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

const accented = "seller \"Café São João Ltda\" 19131243000197\n" + aShop + "\n"

// written returns ways to save settings: in the Caddyfile itself, and in a file that it imports.
func written(t *testing.T, settings string, forms func(string) map[string][]byte) map[string]func() ([]byte, error) {
	t.Helper()
	ways, imported := map[string]func() ([]byte, error){}, filepath.Join(t.TempDir(), "shop.caddy")
	for form, content := range forms(site("loja.example", settings)) {
		ways[form] = func() ([]byte, error) { return adapt(string(content)) }
	}
	for form, content := range forms(settings) {
		ways[form+", imported"] = func() ([]byte, error) {
			if err := os.WriteFile(imported, content, 0o600); err != nil {
				t.Fatal(err)
			}
			return adapt(site("loja.example", "import "+imported))
		}
	}
	return ways
}

func TestACaddyfileInUTF8ReadsTheSameFromAnyEditor(t *testing.T) {
	for form, adapt := range written(t, accented+"withdrawal {\nnotice \"Sete dias.\nSem custo.\"\n}\n", editors.UTF8) {
		want := `"notice":"Sete dias.\nSem custo."`
		if strings.HasPrefix(form, "trailing blanks") {
			want = `"notice":"Sete dias. \t\nSem custo."` // They are inside the quotes.
		}
		adapted, err := adapt()
		for _, setting := range []string{want, `"name":"Café São João Ltda"`, `"password":"secret"`} {
			if !bytes.Contains(adapted, []byte(setting)) {
				t.Errorf("%s lacks %s: %s, %v", form, setting, adapted, err)
			}
		}
	}
}

func TestACaddyfileInAnotherEncodingIsRefused(t *testing.T) {
	ways := written(t, accented, func(text string) map[string][]byte {
		forms := editors.Unreadable(text)
		forms["UTF-16"] = editors.Readable(text)["UTF-16 LE"]
		return forms
	})
	ways["global option"] = func() ([]byte, error) { return adapt("{\nbcp {\ndatabase C:/Usu\xe1rios/bcp.db\n}\n}\n") }
	for form, adapt := range ways {
		_, err := adapt()
		// Caddy finds no directive in a whole file of UTF-16, so the module never sees it.
		if ours := !strings.HasPrefix(form, "UTF-16") || strings.HasSuffix(form, "imported"); err == nil || ours && !strings.Contains(err.Error(), textfile.Advice) {
			t.Errorf("%s gives %v", form, err)
		}
		t.Logf("%s: %q", form, err)
	}
}
