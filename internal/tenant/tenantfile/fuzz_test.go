package tenantfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
)

// What the admin API is sent, read as a file, must be the same tenants again.
func FuzzTenants(f *testing.F) {
	for _, seed := range []string{
		"- id: a\n  files: {f: !!binary AAEC}\n  secrets: &s {K: 0123}\n- id: b\n  secrets: {<<: *s, L: {env.X}}\n",
		`{"id": "a", "settings": {"limits": {"lines": 5.0}, "cards": [{"installments": 1e3, "handler": {"config": {"n": 1.50}}}]}}`,
		"id: a\nlogins: x\nsuspended: yes\n---\n&a {id: *a}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tenants, _ := from(text).All([]string{"-"})
		for _, tenant := range tenants {
			if again, err := from(string(tenant)).All([]string{"-"}); err != nil || len(again) != 1 || string(again[0]) != string(tenant) {
				t.Fatalf("%s is read again as %s, %v", tenant, again, err)
			}
		}
	})
}

func TestAliasesOfAliasesAreRefused(t *testing.T) {
	for _, level := range []string{"[%s]", "{<<: [%s]}"} {
		file := "id: a\nl0: &l0 {a: b}\n"
		for i := range 25 {
			file += fmt.Sprintf("l%d: &l%[1]d "+strings.Replace(level, "%s", "%[2]s", 1)+"\n", i+1, strings.Repeat(fmt.Sprintf("*l%d, ", i), 9))
		}
		if _, err := read(file); err == nil || !strings.Contains(err.Error(), "line 8: its aliases repeat more than 64 MiB") {
			t.Errorf("%s gives %v", level, err)
		}
	}
}

func TestTenantsComeFromAnyEditor(t *testing.T) {
	const want = `{"id":"a","secrets":{"K":"pão"}}`
	for _, file := range []string{"id: a\nsecrets:\n  K: pão\n", want + "\n"} {
		for form, content := range editors.Readable(file) {
			if got, err := read(string(content)); got != want {
				t.Errorf("%s gives %s, %v", form, got, err)
			}
		}
		for form, content := range editors.Unreadable(file) {
			if _, err := read(string(content)); err == nil || !strings.Contains(err.Error(), "save the file as UTF-8") {
				t.Errorf("%s gives %v", form, err)
			}
		}
	}
}
