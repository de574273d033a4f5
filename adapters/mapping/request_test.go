package mapping_test

import (
	"encoding/json/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestBuyerTextStaysInItsPlace(t *testing.T) {
	const (
		inPath = "b?c#d&e=f; g=\"h\"%2F+ç\r\nX-Evil: $(settings.key) {env.SECRET}"
		typed  = `a/\` + inPath
	)
	fake := serve(t, nil)
	shop := must(load(fake.URL+"/api/?loja=1", hostWith(complete(`
cancel:
  steps:
    - name: form
      post: /orçamento/$(buyer.email)/fim
      query: {q: <$(buyer.name)>}
      headers: {X-Name: $(buyer.name)}
      cookies: {name: $(buyer.name)}
      form: {f: $(buyer.name)}
    - {name: json, post: /json, json: {j: <$(buyer.name)>}}
    - name: graphql
      post: /graphql
      graphql: "mutation($n: String) { f(n: $n) }"
      variables: {n: $(buyer.name)}
      errors: [{status: 200, then: ignore}]`))))(t)
	purchase := somePurchase()
	purchase.Basket.Buyer = commerce.Buyer{FirstName: typed, Email: inPath}
	succeed(t, shop.Cancel(t.Context(), purchase))

	sent := fake.to("")
	equal(t, "path", sent[0].URL.EscapedPath(), "/api/or%C3%A7amento/"+url.PathEscape(inPath)+"/fim")
	equal(t, "query", sent[0].URL.Query(), url.Values{"loja": {"1"}, "q": {"<" + typed + ">"}})
	equal(t, "header", sent[0].Header.Get("X-Name"), "a/\\b?c#d&e=f; g=\"h\"%2F+ç  X-Evil: $(settings.key) {env.SECRET}")
	equal(t, "cookies", len(sent[0].Cookies()), 1)
	equal(t, "cookie", must(url.QueryUnescape(sent[0].Cookies()[0].Value))(t), typed)
	equal(t, "form", must(url.ParseQuery(sent[0].body))(t), url.Values{"f": {typed}})
	var document, operation map[string]any
	succeed(t, json.Unmarshal([]byte(sent[1].body), &document))
	equal(t, "JSON", document, map[string]any{"j": "<" + typed + ">"})
	succeed(t, json.Unmarshal([]byte(sent[2].body), &operation))
	equal(t, "GraphQL", operation, map[string]any{"query": "mutation($n: String) { f(n: $n) }", "variables": map[string]any{"n": typed}})
}

// The fake shop, like many real ones, routes by the decoded path.
func TestBuyerTextReachesNoOtherEndpoint(t *testing.T) {
	shop, fake := open(t, `
quote:
  steps: [{name: q, for_each: $(items), get: /products/$(lower(each.id))}]
  result: {items: [], total: 0}`, nil)
	for _, id := range []string{"1/Delete", `1\delete`, "/", ".", "..", "a/../b"} {
		_, err := shop.Quote(t.Context(), commerce.Basket{Items: []commerce.Item{{ID: id, Quantity: 1}}}, &adapters.MemoryState{})
		equal(t, id, summaries(failsAs(t, err, refused).Problems), []string{"invalid item " + id})
	}
	equal(t, "requests", len(fake.to("")), 0)
}

// A refusal would be untrue here, and in mark_paid it would refund the buyer.
func TestTheShopsOwnValuesInAPath(t *testing.T) {
	shop, fake := open(t, "cancel: {steps: [{name: a, post: /$(order_id)/x}]}", nil)
	purchase := somePurchase()
	for _, purchase.OrderID = range []string{".", "..", "a/../b", `..\b`, ""} {
		failsAs(t, shop.Cancel(t.Context(), purchase), misconfigured)
	}
	equal(t, "requests", len(fake.to("")), 0)

	purchase.OrderID = "/2026@17"
	succeed(t, shop.Cancel(t.Context(), purchase))
	equal(t, "target", fake.to("")[0].RequestURI, "/%2F2026@17/x")

	shop, _ = open(t, "cancel: {steps: [{name: a, get: /a}, {name: b, post: /$(steps.a.body.id)}]}", routes{"/a": answer(200, `{"id": "2026/17"}`)})
	failsAs(t, shop.Cancel(t.Context(), purchase), misconfigured, "keep the value")
}

func TestBodies(t *testing.T) {
	for _, c := range []struct{ lines, want string }{
		{`json: {n: 1, d: 39.90, cep: 01310100, s: "1", b: true, none: null}`, `{"b":true,"cep":"01310100","d":39.90,"n":1,"none":null,"s":"1"}`},
		{`json: {kept: $(len(items)), missing: $(address.complement), text: <$(address.complement)>}`, `{"kept":1,"text":"<>"}`},
		{`json: [{for_each: $(items), as: item, q: $(item.quantity)}, {when: $(paid), q: 0}, 5]`, `[{"q":2},5]`},
		{`json: [{$("when"): now, '$("for_each")': 1}]`, `[{"for_each":1,"when":"now"}]`},
		{`json: [{"when": $(paid), "q": 0}, {"for_each": $(items), "q": $(each.quantity)}]`, `[{"q":2}]`},
		{`json: $(buyer.name)`, `"Ana Lima"`},
		{`json: {text: '$("$(") $(")")'}`, `{"text":"$( )"}`},
		{`form: {i: [{for_each: $(items), id: $(each.id)}], "t[]": [a, b], no: $(address.complement)}`, `i%5B0%5D%5Bid%5D=a&t%5B%5D=a&t%5B%5D=b`},
	} {
		shop, fake := open(t, inStep(c.lines), nil)
		succeed(t, shop.Cancel(t.Context(), somePurchase()))
		equal(t, c.lines, fake.to("/x")[0].body, c.want)
	}
}

func TestStepsReadEarlierReplies(t *testing.T) {
	shop, fake := open(t, `
headers: {X-Store: main}
cancel:
  steps:
    - {name: json, get: /json, let: {price: $(reais(body.price))}}
    - {name: form, get: /form, reply: form}
    - {name: latin, get: /latin, reply: text}
    - {name: skipped, when: $(paid), get: /skipped}
    - {name: many, for_each: "$([1, 2, 3])", when: $(each != 2), get: /many/$(each)}
    - name: last
      post: /last
      json:
        - $(steps.json.body.id)
        - $(to_centavos(price * 100))
        - $(steps.json.headers["X-Cart"] + steps.json.cookies.sid)
        - $(steps.form.body.ok + steps.latin.body)
        - $(steps.skipped == nil)
        - $(map(steps.many, .each + .status))`, routes{
		"/json":  answer(200, "\ufeff"+`{"id": 123456789012345678901234567890, "price": 19.99}`, "X-Cart", "c", "Set-Cookie", "sid=s"),
		"/form":  answer(200, "ok=sim"),
		"/latin": answer(200, "n\xe3o", "Content-Type", "text/plain; charset=ISO-8859-1"),
	})
	succeed(t, shop.Cancel(t.Context(), somePurchase()))
	last := fake.to("/last")[0]
	equal(t, "body", last.body, `[123456789012345678901234567890,199900,"cs","simnão",true,[201,203]]`)
	equal(t, "the common header", last.Header.Get("X-Store"), "main")
	equal(t, "requests", len(fake.to("")), 6)
}

func TestMethods(t *testing.T) {
	for _, method := range []string{"post", "put", "patch", "delete"} {
		shop, fake := open(t, "cancel: {steps: [{name: a, "+method+": /a}]}", routes{"/a": inTurn(answer(204, ""), hangUp)})
		succeed(t, shop.Cancel(t.Context(), somePurchase()))
		equal(t, "method", fake.to("/a")[0].Method, strings.ToUpper(method))
		failsAs(t, shop.Cancel(t.Context(), somePurchase()), unknown)
		equal(t, method+": requests", len(fake.to("/a")), 2)
	}
}
