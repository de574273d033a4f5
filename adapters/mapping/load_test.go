package mapping_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/commerce"
)

const anyURL = "http://127.0.0.1"

// inStep puts lines into a step of cancel. The first of them is line 5.
func inStep(lines ...string) string {
	return "cancel:\n  steps:\n    - name: one\n      post: /x\n      " + strings.Join(lines, "\n      ")
}

func TestMistakesNameLineAndCause(t *testing.T) {
	for _, c := range []struct {
		file  string
		line  int
		cause string
	}{
		{"mapping: 2\ncatalog: {}", 1, "reads mapping: 1, not mapping: 2"},
		{"coupons: true\nplaice: {}", 2, `unknown key "plaice" in the file; the keys are: mapping, settings`},
		{"coupons: true\ncoupons: false", 2, "already on line 1"},
		{"coupons: sim", 1, "one of: true, false"},
		{"emails_buyer: sim", 1, "emails_buyer must be one expression"},
		{"requires: [cpf]", 1, "tax_id"},
		{"settling_time: 30", 1, "such as 30s"},
		{"coupons: true\n---\nx: y", 2, "second YAML document"},
		{"coupons: true\n\tshipping: true", 2, "has a tab"},
		{"coupons: true\nheaders:\n  A: b\n B: c", 4, "not valid YAML"},
		{"coupons: true\nheaders: *nowhere", 2, "nowhere"},
		{"coupons: true\nheaders: {A: caf\xe9}", 2, "UTF-8"},
		{"```yaml\ncoupons: true", 1, "code fence"},
		{"# Loja\ncoupons:\u00a0true", 2, "no-break space"},
		{"headers:\n\u00a0 A: b", 2, "no-break space"},
		{"headers:\n  A: b\u00a0", 2, `invisible character "\u00a0"`},
		{inStep("json:", "  \u200bid: 1"), 6, `invisible character "\u200b"`},
		{inStep("json: {note: Olá, mundo}"), 5, "mundo has no value"},
		{inStep("json: {a:1}"), 5, "put a space after a key's colon"},
		{inStep("json: {when: now}"), 5, `is written $("when")`},
		{inStep("form: {$(agent): 1}"), 5, "a key cannot be computed"},
		{"headers: &loop {A: *loop}", 1, "alias contains itself"},
		{"settings:\n  key: {secret: true, default: x}", 2, "a secret cannot have a default"},
		{"settings:\n  key: abc", 2, "given in the Caddyfile"},
		{"settings: {key: {}, other: {}}", 1, "lacks the setting other; the settings are: key, other"},
		{"settings: {token: {}}", 1, "key: shop.yaml:1: there is no such setting; the settings are: token"},
		{"auth:\n  bearer: abc", 2, "bearer is a secret"},
		{"auth:\n  bearer: '{env.TOKEN}'", 2, "take outside values from settings"},
		{"auth:\n  headers:\n    X-Token: abc", 3, "X-Token is a secret"},
		{withOAuth2 + "\n  bearer: $(settings.key)", 1, "the token would never be sent"},
		{"auth:\n  login: {steps: [{name: in, post: /in}]}\n  bearer: $(token)", 2, "login lacks the key token"},
		{"settings: {key: {}, url: {default: '{env.URL}'}}", 1, "a default is taken as written"},
		{"settings:\n  key: {one_of: [a, b]}", 2, "key: shop.yaml:2: the setting is one of: a, b"},
		{"mark_paid: {steps: [{name: a, post: /a}]}", 1, "mark_paid is never called without cancel"},
		{"errors:\n  - {status: 404, then: refuse, problem: {code: Sem estoque, message: x}}", 2, "such as out_of_stock"},
		{"auth: {}", 1, "needs at least one of"},
		{"auth:\n  - bearer: $(settings.key)", 2, "lacks the key name"},
		{"auth:\n  oauth2: {token_url: token, client_id: a, client_secret: $(settings.key)}", 2, "token_url is a path"},
		{"auth:\n  oauth2: {token_url: /t, client_id: a, client_secret: $(settings.key), scopes: [a], params: {scope: b}}", 2, "beside scopes"},
		{"headers: {Host: other.example}", 1, "sets the header Host itself"},
		{"errors:\n  - {then: ignore}", 2, "needs status, when or both"},
		{"errors:\n  - {status: 404, then: refuse}", 2, "lacks the key problem"},
		{"errors:\n  - {status: 4xx, then: ignore}", 2, "such as 404"},
		{"errors:\n  - {status: 404, then: retry}", 2, "unavailable"},
		{"errors:\n  - {status: 404, then: refuse, problem: {code: x, message: $(settings.key)}}", 2, "a secret can be used only"},
		{"quote:\n  steps: [{name: q, get: /q}]", 1, "quote lacks the key result"},
		{"quote:\n  steps: [{name: q, get: /q, effect: true}]", 2, "only steps of place"},
		{"quote:\n  steps: [{name: q, get: /q}]\n  result:\n    items: []\n    total: $(steps.q.body.total)", 5, "total is money and needs its unit"},
		{"quote:\n  steps: [{name: q, get: /q}]\n  result:\n    items: []\n    total: 39.90", 5, "total is money and needs its unit"},
		{"shipping: true\nquote:\n  steps: [{name: q, get: /q}]\n  result: {items: [], total: 0}", 4, "shipping_options"},
		{"place:\n  steps: [{name: a, get: /a}]\n  result: $(steps.a.body)", 2, "no step of place has an effect"},
		{"place:\n  steps: [{name: a, post: /a/$(order_id)}]", 2, "unknown name order_id"},
		{"shop_order:\n  id: a\n  total: 0\n  status: b\n  statuses: {held: X, paid: [X]}", 5, "X already means held"},
		{"cancel:\n  steps:\n    - {name: a, post: /a}\n    - {name: a, post: /b}", 4, "already has a step named a"},
		{"cancel:\n  steps:\n    - {name: a, post: /a/$(steps.b.body.id)}\n    - {name: b, post: /b}", 3, "no step b has run by this point"},
		{"cancel:\n  steps:\n    - {name: a}", 3, "needs one of get, post"},
		{"cancel:\n  steps:\n    - {name: a, post: $(agent)}", 3, "a path starts with /"},
		{"cancel:\n  steps:\n    - {name: a, post: '/a?b=c'}", 3, "parameters go under query"},
		{"webhook: {verify: token, header: X, secret: abc$(settings.key), orders: $(body.id)}", 1, "secret must be one expression"},
		{inStep("headers: {Cookie: a=b}"), 5, "go under a step's cookies"},
		{inStep("get: /y"), 5, "post and get cannot be used together"},
		{inStep("auth: admin"), 5, "no auth is named admin"},
		{inStep("json:", "  mail: $(buyer.emial)"), 6, "buyer has no member emial; it has: email, first_name"},
		{inStep("json:", "  mail: $(lower(trim(buyer.emial)))"), 6, "buyer has no member emial"},
		{inStep("json:", "  ids: $(map(items, .sku))"), 6, "has no member sku; it has: id, quantity"},
		{inStep("json:", "  - for_each: $(items)", "    id: $(each.sku)"), 7, "each has no member sku"},
		{inStep("json:", "  for_each: $(items)"), 6, "belongs in an entry of a list"},
		{inStep("json: {a: $(byer.name)}"), 5, "unknown name byer; here there are: address, agent"},
		{inStep("json: {a: $(formatCPF(buyer.tax_id))}"), 5, "unknown function formatCPF; the functions are: all, any"},
		{inStep("json: {a: $(floor(1))}"), 5, "unknown function floor"},
		{inStep("json: {a: $(quote.total.Decimal())}"), 5, "unknown function"},
		{inStep("json: {a: $(reais())}"), 5, "not enough arguments"},
		{inStep("json: {a: $(settings.kye)}"), 5, "the setting kye is not declared"},
		{inStep("json: {a: $(to_json(settings))}"), 5, "read by its name"},
		{inStep("json: {a: $($env)}"), 5, "unknown name $env"},
		{inStep("json: {a: $(kept.cart)}"), 5, "no step keeps cart"},
		{inStep("json: {a: $(quote.total)}"), 5, "written out with to_decimal"},
		{inStep("json: {a: $(1 +)}"), 5, "unexpected token"},
		{inStep("json: {a: '${agent}'}"), 5, "write an expression as $(…)"},
		{inStep("json: {a: $(replace(agent, 1, 2))}"), 5, "is not closed; put the value in quotes"},
		{inStep("json: {a: $(buyer.phone ?? 0)}"), 5, "put the value in quotes"},
		{inStep("json:", "  a: 1", "  b: $(paid ? 1 : 2)"), 7, "put the value in quotes"},
		{inStep(`json: '{"a": "$(agent)"}'`), 5, "json must be one expression"},
		{inStep("when: paid"), 5, "when must be one expression, written as $(…)"},
		{inStep("when: $(agent)"), 5, "when must be true or false"},
		{inStep("for_each: $(buyer)"), 5, "for_each must be a list"},
		{inStep("for_each: $(items)", "let: {a: $(body)}"), 6, "cannot have let"},
		{inStep("let: {items: $(body)}"), 5, "the name items is taken"},
		{inStep("keep: {copy: $(settings.key)}"), 5, "a secret can be used only"},
		{inStep(`graphql: "mutation { a(b: $(agent)) }"`), 5, "pass the value under variables"},
		{inStep(`graphql: "mutation($a: ID $b: [ID!]!) { f(a: $a, b: $b) }"`), 5, "requires $b"},
		{inStep(`graphql: "mutation($a: ID) { f(a: $a) }"`, "variables: {b: 1}"), 6, "declares no $b"},
		{"extends: nowhere", 1, "the presets are: "},
		{"without: [find]", 1, "needs extends"},
		{"product: {id: a, title: b, variants: []}", 1, "lacks the key visible"},
		{"search: {steps: [{name: a, get: /a}], result: []}", 1, "search needs product"},
		{"find_handed_over: {steps: [{name: a, get: /$(reference)}], result: $(steps.a.body)}", 1, "of no use without hand_over"},
		{"find_handed_over: {steps: [{name: a, get: /$(buyer.email)}], result: $(steps.a.body)}\nhand_over: {result: {path: /a}}", 1, "must look by reference"},
		{strings.Replace(foundByReference, "reference: $(order.ref), ", "", 1), 2, "needs reference in shop_order"},
		{"hand_over: {result: {fragment: a}}", 1, "needs path, or the url"},
		{"hand_over: {result: {url: $(first(items).id)}}", 1, "build one from items with path and query"},
		{"hand_over: {result: {path: /a, query: {k: $(settings.key)}}}", 1, "a secret can be used only"},
		{"errors: [{status: 400, then: check}]", 1, "check belongs in the errors of a step"},
		{"auth: {oauth1: {consumer_key: a, consumer_secret: b}}", 1, "consumer_secret is a secret"},
		{"auth: {oauth1: {consumer_key: a, consumer_secret: $(settings.key), token: b}}", 1, "lacks the key token_secret"},
		{inStep("errors: [{status: 400, then: check}]"), 3, "check needs a later step"},
		{inStep("base: https://$(agent)"), 5, "unknown name agent; here there are: settings"},
		{inStep("base: loja.example"), 5, "must start with http"},
		{inStep("paging: {by: link, items: $(body)}"), 5, "an effect cannot have paging"},
		{inStep("effect: false", "paging: {by: offset, items: $(body)}"), 6, "send $(page.offset)"},
		{inStep("effect: false", "paging: {by: cursor, items: $(body)}"), 6, "lacks the key next"},
		{inStep("effect: false", "paging: {by: link, items: $(body), all: false}"), 6, "only search can"},
		{inStep("effect: false", "paging: {by: link, items: $(body)}", "let: {a: $(body)}"), 7, "steps.one.items lists"},
		{"find:\n  steps: [{name: a, get: /a, paging: {by: link, items: $(body)}}]\n  result: $(steps.a.body)", 3, "has no member body; it has: items"},
		{inStep("effect: false", "paging:", "  by: link", "  items: $(filter(body, .open))"), 8, "the page's whole list"},
		{"charset: UTF-16", 1, "such as ISO-8859-1"},
		{"time_zone: Brasília", 1, "such as America/Sao_Paulo"},
		{"namespaces: {soap: urn:other}", 1, "the prefix soap stands for"},
		{"errors: [{fault: any, then: unavailable}]", 1, "fault: any needs when"},
		{"errors: [{fault: soap:Client, then: unavailable}]", 1, "without its prefix"},
		{"auth: {soap_header: {Senha: abc}}", 1, "soap_header holds no credential"},
		{inStep("xml: {a: {}, b: {}}"), 5, "xml has one key"},
		{inStep("xml: <a>$(agent)</a>"), 5, "xml must be a map"},
		{inStep("xml:", "  a:", "    x:b: 1"), 7, "the prefix x is not declared"},
		{inStep("xml: {a: {b c: 1}}"), 5, "cannot be a name in XML"},
		{inStep("xml: {a: {b: $(quote.total)}}"), 5, "written out with to_decimal"},
		{inStep("xml: {a: {b: $(token)}}"), 5, "unknown name token"},
		{inStep("soap: {body: {a: 1}}", "reply: text"), 6, "no fault passes for success"},
		{inStep("let:", `  a: $(xpath(body, "//a["))`), 6, `xpath "//a[": `},
		{inStep("let:", `  a: $(xpath(body, "//a b"))`), 6, `xpath "//a b": `},
		{inStep("let:", `  a: $(xpath(body, "//x:a"))`), 6, "prefix x"},
		{inStep("let:", `  a: $(xpath(body, "sum(//a)"))`), 6, "count, add and compare outside it"},
		{inStep("let:", `  a: $(xpath(body, agent))`), 6, "cannot be computed"},
		{inStep("let:", `  a: $(format_time(started_at, "%Y"))`), 6, "must name its time_zone"},
		{inStep("let:", `  a: $(parse_time(body, "dd/MM/yyyy"))`) + "\ntime_zone: UTC", 6, "a format is written like"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			_, err := load(anyURL, hostWith(complete(c.file)))
			mentions(t, err, fmt.Sprintf("shop.yaml:%d: ", c.line), c.cause)
		})
	}
}

func TestMistakesInTheConfig(t *testing.T) {
	for cause, cfg := range map[string]mapping.Config{
		"either a file or a preset":     {URL: anyURL},
		"the presets are: ":             {Preset: "nowhere", URL: anyURL},
		"no such file":                  {File: "other.yaml", URL: anyURL},
		"must start with http":          {File: "shop.yaml", URL: "loja.example"},
		"SHOP_URL is not set":           {File: "shop.yaml", URL: "{env.SHOP_URL}"},
		"key: the environment variable": {File: "shop.yaml", URL: anyURL, Settings: map[string]string{"key": "{env.KEY}"}},
	} {
		_, err := mapping.New(cfg, hostWith(complete("")))
		mentions(t, err, cause)
	}
	_, err := load(anyURL, hostWith("# nothing yet\n"))
	mentions(t, err, "shop.yaml:1: the file is empty")
}

func TestTraits(t *testing.T) {
	h := hostWith(complete("requires: [tax_id, district]\ncoupons: false\nsettling_time: 30s\nemails_buyer: true\nauth: {login: {steps: [{name: in, post: /in}]}}"))
	h.Dial = func(context.Context, string, string) (net.Conn, error) {
		t.Error("loading made a network call")
		return nil, net.ErrClosed
	}
	shop := must(load(anyURL, h))(t)
	equal(t, "traits", shop.Traits(), adapters.Traits{
		Requires: []commerce.Field{commerce.FieldTaxID, commerce.FieldDistrict}, NoCoupons: true, NoShipping: true, SettlingTime: 30 * time.Second,
		Lacks: []adapters.Operation{adapters.OpFind, adapters.OpMarkPaid, adapters.OpCancel, adapters.OpOrder, adapters.OpNotify,
			adapters.OpRecordRefund, adapters.OpSearch, adapters.OpLookup, adapters.OpHandOver, adapters.OpAcknowledge, adapters.OpIssuePix, adapters.OpChargeCard, adapters.OpFindHandOver,
			adapters.OpAddNote},
		EmailsBuyer: true,
	})
	failsAs(t, shop.Cancel(t.Context(), somePurchase()), commerce.Misconfigured)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	crlf := func(file string) string { return strings.ReplaceAll(file, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"a byte order mark and CRLF": func(file string) string { return "\ufeff" + crlf(file) },
		"CR":                         func(file string) string { return strings.ReplaceAll(file, "\n", "\r") },
		"UTF-16": func(file string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(file)))(t)
		},
	} {
		t.Run(name, func(t *testing.T) {
			fake := serve(t, nil)
			shop := must(load(fake.URL, hostWith(save(complete(inStep("json:", "  ação: |", "    $(len(items))"))))))(t)
			succeed(t, shop.Cancel(t.Context(), somePurchase()))
			equal(t, "body", fake.to("/x")[0].body, `{"ação":1}`)

			for _, mistake := range []string{"jsno: {}", "json: a: b"} {
				_, err := load(anyURL, hostWith(save(complete(inStep(mistake)))))
				mentions(t, err, "shop.yaml:5: ")
			}
		})
	}
}

func TestSpellingsOfTrueAndFalse(t *testing.T) {
	for written, want := range map[string]bool{"True": true, "TRUE": true, `"true"`: true, "False": false, "FALSE": false} {
		shop, _ := open(t, "coupons: "+written, nil)
		equal(t, written, !shop.Traits().NoCoupons, want)
	}
}

// Formatters add quotes, and JSON has them everywhere.
func TestQuotesAroundKeysChangeNothing(t *testing.T) {
	shop, fake := open(t, `
"cancel": {"steps": [
  {"name": "skipped", "post": "/skipped", "when": "$(paid)"},
  {"name": "sent", "post": "/$(each.id)", "for_each": "$(items)"},
  {"name": "graphql", "post": "/graphql", "graphql": "query($when: ID!) { a(b: $when) }", "variables": {"$(\"when\")": 1}}]}`,
		routes{"/graphql": answer(200, `{"data": {}}`)})
	succeed(t, shop.Cancel(t.Context(), somePurchase()))
	equal(t, "the first request", fake.to("")[0].URL.Path, "/a")
	equal(t, "the query", fake.to("/graphql")[0].body, `{"query":"query($when: ID!) { a(b: $when) }","variables":{"when":1}}`)
}

// Whatever line is lost, loading ends in a shop or in an error with a line.
func TestDamagedFilesNeverPanic(t *testing.T) {
	damage(t, string(must(os.ReadFile(demoFile))(t)), demoSettings, 4)
	untilOrders, _, _ := strings.Cut(string(must(os.ReadFile("testdata/soap.yaml"))(t)), "shop_order:")
	damage(t, untilOrders, map[string]string{"password": secret}, 1)
	damage(t, string(must(os.ReadFile("testdata/extends.yaml"))(t)), vendureLogin, 1)
}

// damage tries so many of the four kinds on each line, taking them in turn.
func damage(t *testing.T, file string, settings map[string]string, kinds int) {
	lines := strings.SplitAfter(file, "\n")
	located := regexp.MustCompile(`^(\w+: )?(shop|presets/\w+)\.yaml:[1-9]\d*: `)
	for i, line := range lines {
		key, _, _ := strings.Cut(line, ":")
		for kind := range kinds {
			replacement := []string{"", key + ":\n", key + ": [[]]\n", key + ": palavra\n"}[(i+kind)%4]
			damaged := strings.Join(lines[:i], "") + replacement + strings.Join(lines[i+1:], "")
			_, err := mapping.New(mapping.Config{File: "shop.yaml", URL: anyURL, Settings: settings}, hostWith(damaged))
			if err != nil && !located.MatchString(err.Error()) {
				t.Errorf("with %q on line %d: %v", replacement, i+1, err)
			}
		}
	}
}

func TestInvoicesAreClaimedOnlyWhereAnOrderIsReadAgain(t *testing.T) {
	const orders = "shop_order: {id: $(order.id), reference: $(order.ref), total: $(reais(order.total)), status: $(order.status), statuses: {held: new}, nfe: {access_key: $(order.key)}}\n"
	for sections, want := range map[string]bool{orders: false, orders + "order: {steps: [{name: read, get: /order}], result: $(steps.read.body)}": true} {
		shop, _ := open(t, sections, nil)
		equal(t, sections, shop.Traits().ReadsInvoices, want)
	}
}
