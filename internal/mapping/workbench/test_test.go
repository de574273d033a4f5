package workbench_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

// testEdited runs a mapping's examples with the first of some text in them replaced.
// Each loads the mapping anew, so those below that text are dropped.
func testEdited(t *testing.T, mappingFile, old, replacement string) (string, error) {
	t.Helper()
	examples, folder := read(t, strings.TrimSuffix(mappingFile, ".yaml")+".test.yaml"), t.TempDir()
	before, after, found := strings.Cut(examples, old)
	if !found {
		t.Fatalf("the examples have no %q", old)
	}
	if strings.Contains(before, "examples:") {
		after, _, _ = strings.Cut(after, "\n  - name:")
	}
	write(t, folder, "shop.test.yaml", before+replacement+after)
	write(t, folder, "reply.json", `{"ok": true}`)
	var out strings.Builder
	err := workbench.Test(t.Context(), &out, write(t, folder, "shop.yaml", read(t, mappingFile)))
	return strings.ReplaceAll(out.String(), folder+string(filepath.Separator), ""), err
}

func TestTheExamplesThatShipPass(t *testing.T) {
	var out strings.Builder
	files := append(must(filepath.Glob("testdata/*.test.yaml"))(t), demoFile, "files/starter.yaml")
	if err := workbench.Test(t.Context(), &out, files...); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	mentions(t, out.String(), "ok    places the order\n", " passed, 0 failed\n")
}

func TestADifferenceIsShownWithItsLine(t *testing.T) {
	out, err := testEdited(t, demoFile, "token: made-up,", "token: other,")
	if !errors.Is(err, cli.ErrFailed) {
		t.Fatal(err)
	}
	mentions(t, out, `FAIL  prices a basket with a coupon and shipping
  shop.test.yaml:17: call 1, headers.X-Token
    want: "made-up"
    got:  "other"
ok    explains what it leaves out
FAIL  places the order
  shop.test.yaml:56: it comes after "prices a basket with a coupon and shipping", which fails
`)
}

func TestWhatDiffersFails(t *testing.T) {
	const graphQL, soap = "testdata/graphql.yaml", "testdata/soap.yaml"
	for _, c := range []struct{ file, old, replacement, want string }{
		{demoFile, "qtd: 2}], cupons", `qtd: "2"}], cupons`, ":18: call 1, json.itens[0].qtd\n    want: \"2\"\n    got:  2\n"},
		{demoFile, "total: 86.82", "total: 8682", "result.total\n    want: 8682\n    got:  86.82"},
		{demoFile, "total: 86.82", "totl: null", `unknown key "totl" in result; the keys are: items,`},
		{demoFile, "unit_price: 39.90", "price: 39.90", `unknown key "price" in result.items[0]`},
		{demoFile, "problems: []", "problems: [{code: missing}]", `want: 1: [{"code": "missing"}]` + "\n    got:  0: []"},
		{demoFile, "shipping: 15.00", "shipping: {price: 15.00}", "result.shipping"},
		{demoFile, "uf: SP", "uf: null", "json.uf\n    want: nothing"},
		{demoFile, "uf: SP", "estado: SP", "json.estado\n    want: \"SP\"\n    got:  nothing"},
		{demoFile, "{X-Token: made-up}", "{x-token: other}", "headers.X-Token"},
		{demoFile, "transacao: E123", "transacao: [E123, E123]", "form.transacao\n    want: 2:"},
		{demoFile, "form: {transacao", "json: {transacao", "the body\n    want: json"},
		{demoFile, "json: {cep: null", "form: {cep: null", "the body\n    want: form"},
		{demoFile, "query: {referencia: *reference}", "query: {referencia: other}", "query.referencia"},
		{demoFile, "get: /api/pedidos/1001", "delete: /api/pedidos/1001", "want: DELETE /api/pedidos/1001\n    got:  GET /api/pedidos/1001"},
		{demoFile, "[{post: /api/pedidos, reply: lost}]", "[]", "want: no further call\n    got:  POST /api/pedidos\n          {"},
		{demoFile, "reply: lost}", "reply: lost}, {get: /again, reply: lost}", "this call is never made: GET /again"},
		{demoFile, "reply: lost", "reply: unreachable", `got:  "unavailable"` + "\n          because "},
		{demoFile, "{kind: unknown}", "{kind: unknown, cause: on fire}", "want: text that holds: on fire"},
		{demoFile, "failure: {kind: unknown}", "", "want: success\n    got:  a failure:\n          kind: unknown"},
		{demoFile, "result: {orders: [1001]}", "failure: {kind: refuse}", "got:  success"},
		{demoFile, "retry_after: 1m", "retry_after: 2m", "failure.retry_after"},
		{demoFile, "total: R$ 86,82", "total: R$ 86,83", "kind: misconfigured"},
		{demoFile, "input: {order_id: 1001}", "", "order needs an order_id"},
		{demoFile, "operation: cancel", "operation: record_refund", "record_refund needs a refund"},
		{demoFile, "rastreio: AA1BR", `rastreio: "\e[2J\u009b\u202e"`, `\u001b[2J\u009b\u202e`},
		{graphQL, "graphql: query Price", "graphql: mutation Price", "text that holds: mutation Price"},
		{graphQL, "{sku: a}", "{sku: b}", "variables.sku"},
		{graphQL, "cookies: {loja: 7}", "cookies: {loja: 8}", "cookies.loja"},
		{soap, "<sku>maçã &amp; mel</sku>", "<sku>maçã</sku>", "soap.Cotar.item.sku\n    want: \"maçã\"\n    got:  \"maçã & mel\""},
		{soap, `qtd="2"`, `qtd="3"`, "soap.Cotar.item.@qtd"},
		{soap, `xmlns="urn:loja"`, `xmlns="urn:outra"`, "soap.Cotar.@xmlns"},
		{soap, "<sessao>s-1</sessao>", "<sessao>s-2</sessao>", "xml.Envelope.Header.sessao"},
	} {
		out, err := testEdited(t, c.file, c.old, c.replacement)
		if !errors.Is(err, cli.ErrFailed) {
			t.Errorf("with %s: %v", c.replacement, err)
		}
		mentions(t, out, c.want)
	}
}

func TestWhatIsWrittenOtherwisePasses(t *testing.T) {
	for _, c := range [][2]string{
		{"total: 86.82", `total: "R$ 86,82"`},
		{"shipping: 15.00", "shipping: 15"},
		{"qtd: 2}], cupons", "qtd: 2.0}], cupons"},
		{`cep: "01310100"`, "cep: 01310100"},
		{"postal_code: 01310-100", "postal_code: 01310100"},
		{"retry_after: 1m", "retry_after: 60s"},
		{"transacao: E123", "transacao: [E123]"},
		{"reply: {json: {ok: true}}", "reply: {file: reply.json}"},
		{"reply: {json: {ok: true}}", `reply: {text: '{"ok": true}'}`},
		{"description: De algodão", "description: De algoda\u0303o"},
		{"# Examples", "\ufeff# Examples"},
	} {
		if out, err := testEdited(t, demoFile, c[0], c[1]); err != nil {
			t.Errorf("with %s: %v\n%s", c[1], err, out)
		}
	}
}

func TestAMistakeInTheFileIsNoResult(t *testing.T) {
	whole := read(t, "../../../examples/demo/shop.test.yaml")
	for _, c := range [][3]string{
		{whole, "examples: []", ":1: there is no example"},
		{whole, "# nothing yet", "the file is empty"},
		{"examples:", "example:", `:6: unknown key "example"`},
		{"    result:", "    results:", `:28: unknown key "results" in an example`},
		{"headers: {X-Token", "header: {X-Token", `unknown key "header" in a call`},
		{"status: 503", "code: 503", `unknown key "code" in reply`},
		{"status: 503", "status: 50", "status must be a number"},
		{"email: ana@", "emial: ana@", `unknown key "emial" in buyer`},
		{"quantity: 2", "quantity: 0", "must be a whole number from 1 up"},
		{"01310-100", "1310100", "postal_code: O CEP tem 7 dígitos"},
		{"amount: 86.82", "amount: 86.825", "amount must be an amount in reais"},
		{"id: E123, amount: 86.82", "id: E123", "payment lacks the key amount"},
		{"operation: find", "operation: look", "it is one of: quote, place"},
		{"kind: unknown", "kind: lost", "it is one of: unknown, refuse, unavailable, misconfigured"},
		{"reply: lost", "reply: gone", "it is one of: lost, unreachable"},
		{", reply: lost", "", "a call lacks the key reply"},
		{"post: /api/pedidos, reply", "reply", "a call needs one of get"},
		{"get: /api/pedidos/1001", "get: /api/pedidos?n=1", "put the parameters under query"},
		{"after: places the order", "after: places an order", "no example above this one"},
		{"name: then finds the order", "name: places the order", "has the same name"},
		{"uf: SP,", "uf: ,", "uf has no value"},
		{"result: {orders: [1001]}", "result:", "result must be a map"},
		{"failure: {kind: unknown}", "failure: {kind: unknown}\n    result: {}", "cannot be used together"},
		{"token: made-up,", `token: "{env.HOME}",`, "write a made-up value"},
		{"token: made-up,", "", "shop.test.yaml:7: the mapping needs the setting token"},
		{"reply: {json: {ok: true}}", "reply: {file: ../elsewhere.json}", "escapes"},
		{"reply: {json: {ok: true}}", "reply: {text: 😀, charset: ISO-8859-1}", "a character that ISO-8859-1 lacks"},
	} {
		out, err := testEdited(t, demoFile, c[0], c[1])
		if err == nil || errors.Is(err, cli.ErrFailed) || out != "" {
			t.Fatalf("with %s: %v\n%s", c[1], err, out)
		}
		mentions(t, err.Error(), c[2])
	}
}
