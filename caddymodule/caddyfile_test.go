package caddymodule

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddyserver/caddy/v2/caddyconfig"
	_ "github.com/caddyserver/caddy/v2/modules/standard"
)

var update = flag.Bool("update", false, "write the golden files")

func adapt(caddyfile string) ([]byte, error) {
	adapted, _, err := caddyconfig.GetAdapter("caddyfile").Adapt([]byte(caddyfile), map[string]any{"filename": "Caddyfile"})
	return adapted, err
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

const (
	aSeller = `seller "Loja Exemplo Ltda" 19131243000197`
	aShop   = "shop vendure http://127.0.0.1:3000 {\nusername gateway\npassword secret\n}"
)

// site puts the settings first, so that the first is on line 3.
func site(address string, settings ...string) string {
	return address + " {\nbcp {\n" + strings.Join(settings, "\n") + "\n}\n}\n"
}

// Both forms are released formats: a golden file changes only by growing.
func TestCaddyfilesAdaptToTheirGoldenJSON(t *testing.T) {
	for _, name := range []string{"access", "acp", "minimal", "tenants", "everything"} {
		path := filepath.Join("testdata", name)
		caddyfile := read(t, path+".caddyfile")
		for form, text := range map[string]string{"LF": caddyfile, "CRLF": strings.ReplaceAll(caddyfile, "\n", "\r\n"), "BOM": "\uFEFF" + caddyfile} {
			adapted, err := adapt(text)
			if err != nil {
				t.Fatalf("%s with %s: %v", name, form, err)
			}
			var indented bytes.Buffer
			if err := json.Indent(&indented, append(adapted, '\n'), "", "\t"); err != nil {
				t.Fatal(err)
			}
			if *update {
				if err := os.WriteFile(path+".json", indented.Bytes(), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if indented.String() != read(t, path+".json") {
				t.Errorf("%s with %s gives\n%s", name, form, &indented)
			}
		}
	}
}

func TestTheURLDefaultsToTheSitesOneHost(t *testing.T) {
	for address, want := range map[string]string{
		"Loja.example.com.br":                                     "https://loja.example.com.br",
		"loja.example.com.br:443":                                 "https://loja.example.com.br",
		"loja.example.com.br:8443":                                "https://loja.example.com.br:8443",
		"http://loja.example.com.br, https://loja.example.com.br": "https://loja.example.com.br",
		"https://loja.example.com.br, http://loja.example.com.br": "https://loja.example.com.br",
		"http://localhost:8081":                                   "http://localhost:8081",
		"http://[::1]:8081":                                       "http://[::1]:8081",
		"{\nhttps_port 8443\n}\nlocalhost":                        "https://localhost:8443",
		"{\nhttps_port 8443\n}\nloja.example.com.br":              "https://loja.example.com.br",
	} {
		adapted, err := adapt(site(address, aSeller, aShop))
		if err != nil || !bytes.Contains(adapted, fmt.Appendf(nil, `"url":%q`, want)) {
			t.Errorf("%q: want %s; got %v %s", address, want, err, adapted)
		}
	}
	for _, address := range []string{":8081", "*.example.com.br", "a.example.com.br, b.example.com.br", "{env.HOST}"} {
		if _, err := adapt(site(address, aSeller, aShop)); err == nil || !strings.Contains(err.Error(), "url: is required") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func TestAMistakeIsReportedWithItsLineAndCause(t *testing.T) {
	const address = "loja.example.com.br"
	with := func(setting string) string { return site(address, setting, aSeller, aShop) }
	for _, test := range []struct {
		caddyfile string
		line      int
		cause     string
	}{
		{with("anonymus"), 3, `unknown setting "anonymus"; here you can set acp, alerts, allowed_platforms, anonymous, anonymous_catalog, ap2, approved_platforms`},
		{with("acp {\nplatform\n}"), 4, "takes a name of your choice"},
		{with("acp {\nplatform a {\nkeys k\n}\nplatform b\n}"), 7, "needs keys"},
		{with("acp {\nplatform a {\nkeys k\nwebhook_url http://agente.example.com\nwebhook_secret s\n}\n}"), 6, "must start with https://"},
		{with("acp {\nacquirer visa 1\n}"), 4, "takes a card network"},
		{with("acp {\nacquirer visa 1 m r more\n}"), 4, "takes a card network"},
		{with("acp {\nacquirer visa 1 m\nacquirer elo 1 m\n}"), 5, "only networks"},
		{with("anonymous false"), 3, "takes no value"},
		{with("development"), 3, "refused unless url is loopback"},
		{with("url http://loja.example.com.br"), 3, "must start with https://"},
		{with("url https://loja.example.com.br/loja"), 3, "must have no path"},
		{with("id a\nid b"), 4, "id is set twice, first at Caddyfile:3"},
		{with("limits 5"), 3, "the settings go in a block"},
		{with("limits {\nline 5\n}"), 4, `unknown setting "line"`},
		{with("limits {\nlines 0\n}"), 4, "not a whole number above zero"},
		{with("limits {\nbody_size big\n}"), 4, "not a size"},
		{with("limits {\nlines 5\nnesting 2\n}"), 5, "limits.nesting: must be at least 8"},
		{with("timeouts {\nshop 20\n}"), 4, "not a duration"},
		{with("timeouts {\nshop 2m\n}"), 4, "at most 1m0s"},
		{with("calls {\nconcurrency 1\n}"), 4, "calls.concurrency: must be at least 2"},
		{with("origin {\naddress https://10.0.0.5\n}"), 4, "not a host and port"},
		{with("origin {\naddress 10.0.0.5\n}"), 4, "not a host and port"},
		{with("origin {\naddress 10.0.0.5:99999\n}"), 4, "not a host and port"},
		{with("origin {\nhost loja.example.com.br/\n}"), 4, "not a host name"},
		{with("origin {\nheader X-Pass: a\n}"), 3, "with no colon"},
		{with("origin {\nheader host a\n}"), 3, "origin.host"},
		{with("origin {\nheader Accept-Encoding br\n}"), 3, "cannot be set"},
		{with("origin {\nheader X-Pass a\nheader x-pass b\n}"), 3, "X-Pass is set twice"},
		{with("withdrawal {\ndays 3\n}"), 4, "at least 7"},
		{with("require phone\nrequire cpf"), 4, `"cpf" is not one of`},
		{with("link faq /faq\nlink warranty /garantia"), 4, "needs a title"},
		{with("tax {\nstate 18\n}"), 4, "not a percentage"},
		{with("tax {\nstate 60%\nfederal 40%\n}"), 3, "less than 100%"},
		{with("rule review total > 5"), 3, "between backticks"},
		{with("rule review true\nrule deny true"), 4, `"deny" is not one of`},
		{with("pix_discount"), 3, "takes the code of a coupon"},
		{with("pix shop {\nkey a\n}"), 4, "has no settings"},
		{with("card shop {\nhandler {\nconfig a=b\n}\n}"), 5, "a JSON object"},
		{with("require_signals buyer_ip"), 3, "not a reverse-domain name"},
		{with("eligibility br.com.loja.clube"), 3, "needs verified_when"},
		{with("link faq"), 3, "link takes a type"},
		{with("versions latest"), 3, "not a date"},
		{with("approved_platforms agente.example.com"), 3, "not an address"},
		{with("pix"), 3, "pix takes one of asaas, bacen"},
		{with("pix nubank"), 3, `"nubank" is not in this build`},
		{with("pix bacen {\nkey pix@example.com\n}"), 3, "base_url"},
		{with("pix bacen {\nheader a 1\nheader a 2\n}"), 5, "a is set twice"},
		{site(address, "seller Loja Exemplo 19131243000197", aShop), 3, "in quotes"},
		{site(address, "seller Loja 19131243000198", aShop), 3, "not a valid CNPJ"},
		{site(address, aSeller+" {\naddress {\nstreet Rua\ncity Recife\nstate XX\n}\n}", aShop), 7, "not a Brazilian state"},
		{site(address, aShop), 2, "seller: is required"},
		{site(address, aSeller), 2, "shop: is required"},
		{site(address, "shop mapping shop.yaml", aSeller), 3, "takes a mapping file and the address"},
		{site(address, "shop vendure http://127.0.0.1 {\nusername a b\n}", aSeller), 4, "username takes one value"},
		{"{\nbcp {\ndatabase mysql://db/bcp\n}\n}", 3, "the path of a SQLite file"},
		{"{\nbcp {\ndiscovery {\ncache_size 1KiB\n}\n}\n}", 4, "discovery.cache_size: must be at least"},
		{"{\nbcp\nbcp\n}", 3, "set twice"},
	} {
		_, err := adapt(test.caddyfile)
		if err == nil || !strings.Contains(err.Error(), test.cause) || !strings.Contains(err.Error(), fmt.Sprint(", at Caddyfile:", test.line)) {
			t.Errorf("want %q at line %d; got %v, for\n%s", test.cause, test.line, err, test.caddyfile)
		}
	}
}
