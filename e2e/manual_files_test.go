package e2e

import (
	"encoding/json/v2"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/internal/testenv/manual"
)

var fileClaims = []claim{
	{"an extension and a template", []string{"extensions.md $defs", "pages.md {{define"}, loadTheFiles},
	{"settings in JSON", []string{`caddyfile.md "handler"`, `access.md "platforms"`}, loadTheJSON},
	{"mistakes", []string{"caddyfile.md not a valid CNPJ", "mapping.md has no member", "mapping-extends.md no step keeps"}, makeTheMistakes},
	{"a mapping's examples", []string{"adapter-tools.md examples:", "adapter-tools.md FAIL"}, testTheExamples},
	{"the contract suite", []string{"adapter-tools.md adaptertest.Run"}, parseTheContractTest},
}

func loadTheFiles(t *testing.T, b []manual.Block) {
	t.Parallel()
	s := newSite(t)
	s.edit(append(setting("extension `"+s.save("gift.json", b[0].Text)+"`"), "pages {", "pages {\ntemplates `"+s.save("loja.html", b[1].Text)+"`")...)
	s.start()
	expectPrinted(t, string(s.profile().body), "br.com.loja.shopping.gift")
	openPage(t, s.newPlatform().create(ebook).text("continue_url")).expect(200, "Loja Exemplo Ltda · CNPJ 19.131.243/0001-97 · Desde 1987")
}

// validate has Caddy load a configuration, which calls nobody.
func (s *site) validate(file string, environment ...string) (string, error) {
	command := s.command("validate", "--config", file)
	command.Dir, command.Env = s.dir, append(command.Env, environment...)
	output, err := command.CombinedOutput()
	return strings.ReplaceAll(string(output), `\"`, `"`), err
}

func loadTheJSON(t *testing.T, b []manual.Block) {
	t.Parallel()
	s := newSite(t)
	var handler object
	for _, block := range b {
		check(t, json.Unmarshal([]byte(block.Text), &handler))
	}
	members, err := json.Marshal(handler)
	check(t, err)
	file := s.save("caddy.json", `{"apps": {"http": {"servers": {"shop": {"listen": ["`+authorityOf(s.URLs.Gateway)+`"], "routes": [{"handle": [`+string(members)+`]}]}}}}}`)
	if output, err := s.validate(file, "VENDURE_PASSWORD=secret", "AGENTE_KEY="+newKey()); err != nil {
		t.Errorf("%s: %v\n%s", b, err, output)
	}
}

func makeTheMistakes(t *testing.T, b []manual.Block) {
	t.Parallel()
	s := newSite(t)
	expectRefusal := func(shown manual.Block) {
		output, _ := s.validate(s.Caddyfile)
		expectShown(t, shown, output)
	}
	s.edit("19131243000197", "19.131.243/0001-98")
	expectRefusal(b[0])
	s.edit("0001-98", "0001-97")
	s.editFile(s.dir+"/shop.yaml", "$(buyer.email)", "$(buyer.emial)")
	expectRefusal(b[1])
	s.save("shop.yaml", "mapping: 1\nextends: vendure\nwithout: [quote.steps.empty_cart.keep]\n")
	s.replaceShop("shop mapping shop.yaml " + s.URLs.Shop + " {\nusername gateway\npassword secret\n}")
	expectRefusal(b[2])
}

func testTheExamples(t *testing.T, b []manual.Block) {
	t.Parallel()
	s := newSite(t)
	s.save("shop.test.yaml", b[0].Text)
	s.bcp("adapter test shop.yaml", 0, "1 passed")
	s.save("shop.test.yaml", swapped(t, b[0], "ENVIADO", "PAGO").Text)
	s.bcp("adapter test shop.yaml", 1, b[1].Text)
}

func parseTheContractTest(t *testing.T, b []manual.Block) {
	t.Parallel()
	file, err := parser.ParseFile(token.NewFileSet(), b[0].String(), "package myshop\n"+b[0].Text, 0)
	check(t, err)
	for node := range ast.Preorder(file) {
		if member, isMember := node.(*ast.KeyValueExpr); isMember {
			if _, found := reflect.TypeFor[adaptertest.Subject]().FieldByName(member.Key.(*ast.Ident).Name); !found {
				t.Errorf("%s: a Subject has no %s", b[0], member.Key)
			}
		}
	}
}
