package tenantfile

import (
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/config"
)

type cardModule struct {
	Key          string       `json:"key"`
	Installments int          `json:"installments"`
	Handler      card.Handler `json:"handler"`
}

func from(stdin string) *Source {
	return &Source{Format{reflect.TypeFor[config.Shop](), map[string][]reflect.Type{"cards": {reflect.TypeFor[*cardModule]()}}}, strings.NewReader(stdin)}
}

func read(text string) (string, error) {
	all, err := from(text).All([]string{"-"})
	return strings.Trim(fmt.Sprint(all), "[]"), err
}

func TestAValueIsTextUnlessItsSettingSaysOtherwise(t *testing.T) {
	for written, want := range map[string]string{
		`secrets: {A: 0123, B: 1e3, C: 0x1F, D: 1.10, E: no, F: 2026-01-02, G: 123456789012345678901234, H: ~, 7: "null"}`: `"secrets":{"7":"null",` +
			`"A":"0123","B":"1e3","C":"0x1F","D":"1.10","E":"no","F":"2026-01-02","G":"123456789012345678901234","H":null}`,
		`settings: {seller: {cnpj: 00000000000191, address: {postal_code: 01310100}}}`: `"settings":{"seller":{"address":{"postal_code":"01310100"},"cnpj":"00000000000191"}}`,
		`settings: {seller: {cnpj: 19131243000197}, pages: {color: 112e33}}`:           `"settings":{"pages":{"color":"112e33"},"seller":{"cnpj":"19131243000197"}}`,
		`settings: {anonymous: Yes, limits: {lines: "5.0", nesting: 010}}`:             `"settings":{"anonymous":true,"limits":{"lines":5,"nesting":"010"}}`,
		`settings: {lifetimes: {pix: 30m}, rate_limits: {shop: 9}, versions: 2026-09-01}`: `"settings":{"lifetimes":{"pix":"30m"},` +
			`"rate_limits":{"shop":9},"versions":["2026-09-01"]}`,
		`settings: {cards: [{key: 11987654321, installments: 6, handler: {config: {n: 7, s: "7", b: true, c: no}}}]}`: `"settings":{"cards":[{` +
			`"handler":{"config":{"b":true,"c":"no","n":7,"s":"7"}},"installments":6,"key":"11987654321"}]}`,
		`settings: {cards: [{key: {env.KEY}}]}`:    `"settings":{"cards":[{"key":"{env.KEY}"}]}`,
		"settings:\n  tax:\n  oauth: null\nurl:\n": `"settings":{"oauth":null}`,
		"logins: 1234\nsuspended: TRUE":            `"logins":["1234"],"suspended":true`,
	} {
		if got, err := read("id: 007\n" + written); err != nil || got != `{"id":"007",`+want+`}` {
			t.Errorf("%s\ngives %s, %v\nwant  %s", written, got, err, want)
		}
	}
}

func TestTenantsReadTheSameInEveryForm(t *testing.T) {
	const list = "- id: a\n  files:\n    f: |\n      AAEC\n      Aw==\n  secrets: &shared {K: é😀/}\n- id: b\n  secrets:\n    <<: *shared\n    L: 2\n"
	const a, b = `{"files":{"f":"AAECAw=="},"id":"a","secrets":{"K":"é😀/"}}`, `{"id":"b","secrets":{"K":"é😀/","L":"2"}}`
	inUTF16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	for form, text := range map[string]string{
		"a list": list, "CRLF": strings.ReplaceAll(list, "\n", "\r\n"), "BOM": "\uFEFF" + list, "UTF-16": inUTF16,
		"documents":  "---\n# none\n---\nid: a\nfiles: {f: !!binary AAECAw==}\nsecrets: {K: é😀/}\n---\n" + b + "\n---\n",
		"JSON":       "\uFEFF[\r\n\t" + strings.Replace(a, "é😀/", `\u00e9\ud83d\ude00\/`, 1) + ",\r\n\t" + strings.Replace(b, `"2"`, "2", 1) + "]",
		"JSON lines": a + "\n" + b + "\n",
	} {
		if got, err := read(text); err != nil || got != a+" "+b {
			t.Errorf("%s gives %s, %v", form, got, err)
		}
	}
}

func TestAMistakeHasItsLineAndNoSecret(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                "it has no tenant",
		"```yaml\nid: a\n```":             "line 1: ``` is a code fence",
		"[\n  // ours\n{}]":               "line 2: // starts no comment",
		"id: a\nurl: \u00a0b":             "line 2: it has a no-break space",
		"id: caf\xe9":                     "UTF-8",
		"- id: a\n- url: b":               "line 2: the tenant has no id",
		"- id: a\n- b":                    "line 2: this is not a tenant",
		"id: a\nurl: b\nurl: c":           `line 3: mapping key "url" already defined`,
		"id: a\n\turl: b":                 "line 2",
		"id: a\nsecrets:\n  K: !hunter2":  "line 3: secrets.K: put quotes",
		"id: a\nsecrets:\n  K: !!hunter2": "line 3: secrets.K: put quotes",
		"id: a\nsettings:\n  limits: {lines: 1.000}": "line 3: settings.limits.lines: its dot may mark thousands or decimals",
		"id: a\nsecrets:\n  null: hunter2":           "line 3: secrets: put quotes around the name",
		"id: a\nsecrets:\n  K: &hunter2":             "line 3: secrets.K: put quotes",
		"id: a\nsecrets:\n  K: *hunter2":             "put it in quotes",
		"id: a\nsettings: &s {a: *s}":                "holds itself",
		"[{\"id\": \"a\"},\n{\"id\": \"b\"":          "line 2: it is not valid JSON",
		"{\"id\": \"a\",\n\"id\": \"b\"}":            "line 2: it is not valid JSON: duplicate",
	} {
		if got, err := read(text); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %s, %v; want %q", text, got, err, cause)
		}
	}
}

func TestFlagsAddToAFile(t *testing.T) {
	t.Setenv("IN_THE_SHELL", " one ")
	path := filepath.Join(t.TempDir(), "two.txt")
	if err := os.WriteFile(path, []byte("\uFEFFtwo\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := from("id: A\nurl: old\nsecrets: {KEPT: 0}").One(Flags{
		ID: "a", From: "-", Members: map[string]any{"url": "new"}, Files: []string{path, "x=" + path}, DropFiles: []string{"y"},
		SecretVariables: []string{"IN_THE_SHELL", "A=IN_THE_SHELL"}, SecretFiles: []string{"B=" + path}, DropSecrets: []string{"C"},
	})
	want := jsontext.Value(`{"files":{"two.txt":"77u/dHdvDQo=","x":"77u/dHdvDQo=","y":null},"id":"a",` +
		`"secrets":{"A":" one ","B":"two","C":null,"IN_THE_SHELL":" one ","KEPT":"0"},"url":"new"}`)
	if err != nil || string(got) != string(want) {
		t.Errorf("got %s, %v", got, err)
	}
	for cause, flags := range map[string]Flags{
		"name the tenant's id":          {},
		"an id never changes":           {ID: "b", From: "-"},
		"--secret-env A: the variable":  {ID: "a", SecretVariables: []string{"A=hunter2"}},
		"--secret-file A: no such file": {ID: "a", SecretFiles: []string{"A=hunter2"}},
		"takes NAME=PATH":               {ID: "a", SecretFiles: []string{"hunter2"}},
		"only once":                     {From: "-", SecretFiles: []string{"A=-"}},
	} {
		if _, err := from("id: a").One(flags); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v; want %q", err, cause)
		}
	}
}
