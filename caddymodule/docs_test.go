package caddymodule

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/config"
)

const reference = "../docs/caddyfile.md"

func examples(t *testing.T, language, page string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, match[1])
	}
	return found
}

func TestEveryCaddyfileInTheManualAdapts(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	top, _ := filepath.Glob("../*.md")
	all := []string{read(t, "../Caddyfile.example")}
	for _, page := range append(pages, top...) {
		all = append(all, examples(t, "caddyfile", page)...)
	}
	if len(all) < 10 {
		t.Fatalf("found only %d examples", len(all))
	}
	for _, example := range all {
		switch {
		case strings.HasPrefix(example, "shop "):
			example = site("loja.example.com.br", aSeller, example)
		case !regexp.MustCompile(`(?m)^\s*bcp(_\w+.*| {)|^http://`).MatchString(example):
			example = site("loja.example.com.br", aSeller, aShop, example)
		}
		if _, err := adapt(example); err != nil {
			t.Errorf("%v, in\n%s", err, example)
		}
	}
}

func TestTheReferenceHasEverySetting(t *testing.T) {
	text := read(t, reference)
	for name := range new(Handler).settings(newParser(caddyfile.NewTestDispenser("bcp"))) {
		if !strings.Contains(text, "| `"+name) {
			t.Errorf("%s lacks %s", reference, name)
		}
	}
}

func TestTheReferenceStatesTheDefaults(t *testing.T) {
	resolve := func(settings string) config.Shop {
		d := caddyfile.NewTestDispenser("bcp {\nurl https://loja.example.com.br\n" + aSeller + "\n" + settings + "\n}")
		d.Next()
		h, p := new(Handler), newParser(d)
		if err := p.block(h.settings(p))(); err != nil {
			t.Fatal(err)
		}
		shop, err := h.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		return shop
	}
	stated := examples(t, "caddyfile", reference)[0]
	if !strings.HasPrefix(stated, "limits {") || !reflect.DeepEqual(resolve(stated), resolve("")) {
		t.Errorf("the defaults are %+v, not\n%s", resolve(""), stated)
	}
}

func TestTheReferencesJSONLoads(t *testing.T) {
	t.Setenv("VENDURE_PASSWORD", "secret")
	var whole caddy.Config
	err := json.Unmarshal([]byte(`{"apps": {"http": {"servers": {"shop": {
		"listen": ["127.0.0.1:8081"], "routes": [{"handle": [`+examples(t, "json", reference)[0]+`]}]}}}}}`), &whole)
	if err == nil {
		err = caddy.Validate(&whole)
	}
	if err != nil {
		t.Error(err)
	}
}
