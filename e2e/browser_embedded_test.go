package e2e

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/caddybcp/caddy-bcp/internal/demo/hostpage"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func (p *platform) origin() string { return strings.TrimSuffix(p.profileURL, "/profile") }

// host serves the demo's host page for a checkout, and returns its address.
func (p *platform) host(checkout reply) string {
	p.t.Helper()
	service := "ucp/services/" + p.dialect.WireName(protocol.Shopping) + "/0/"
	checkout.expect(service+"transport", "embedded")
	hosted := hostpage.Checkout{
		ContinueURL: checkout.text("continue_url"), Version: checkout.text("ucp/version"), Delegate: strings.Fields(checkout.text(service + "config/delegate/*")),
	}
	p.mux.Handle("/"+checkout.text("id"), hostpage.Page{
		Create: func() (hostpage.Checkout, error) { return hosted, nil },
		PayPix: func(code string) error { p.site.payCode(code); return nil },
	})
	return p.origin() + "/" + checkout.text("id")
}

// heard waits for a message to the demo's host, checks all so far, and returns their methods.
func (b *browser) heard(last string) (methods string, final reply) {
	b.t.Helper()
	b.see(last)
	var calls []object
	check(b.t, json.Unmarshal([]byte(b.read(`"[" + [...document.querySelectorAll("#mensagens li")].map(e => e.title) + "]"`)), &calls))
	for _, call := range calls {
		body, err := json.Marshal(call)
		check(b.t, err)
		final = parse(b.t, 0, nil, body)
		methods += " " + strings.TrimPrefix(final.text("method"), "ec.")
		if checkout := call["params"].(object)["checkout"]; checkout != nil {
			body, err = json.Marshal(checkout)
			check(b.t, err)
			conforms(b.t, oracle.Checkout, body)
			if text := string(body); strings.Contains(text, "ana@") || strings.Contains(text, "Silva") || strings.Contains(text, "apto 12") {
				b.t.Errorf("the host is told personal data: %s", body)
			}
		}
	}
	return methods[1:], final
}

var coffee = object{"line_items": []object{line("cafe-500g", 2)}, "buyer": ana}

func TestBrowserAnEmbeddedPurchase(t *testing.T) {
	s := startSite(t)
	host := newBrowser(t)
	shop := host.frame()
	for i, edition := range everyEdition {
		p := s.newPlatformOf(edition.dialect, edition.version)
		checkout, channel := p.create(coffee), []string{"porta", "janela", "porta"}[i]
		host.open(p.host(checkout) + map[string]string{"janela": "?porta=nao"}[channel]).see("ec.start (" + channel + ")")
		shop.expectInputs("").press("Escolher o endereço")
		host.press("Cancelar")
		shop.press("Escolher o endereço")
		host.press("Casa")
		shop.press("PAC").press("Continuar").press("Pagar R$ 94,80 com Pix").see("Pague com Pix").look("embedded")
		host.press("Pagar o Pix")
		shop.see("Pedido confirmado")

		methods, last := host.heard("ec.complete (" + channel + ")")
		want := "ready start fulfillment.address_change_request fulfillment.address_change_request fulfillment.change messages.change " +
			"fulfillment.change messages.change totals.change payment.change messages.change payment.change messages.change"
		if channel == "porta" {
			want = "ready " + want
		}
		if !strings.HasPrefix(methods, want) {
			t.Errorf("%v: the host heard %s", edition, methods)
		}
		last.expect("method", "ec.complete", "params/checkout/ucp/version", edition.version,
			"params/checkout/order/id", p.awaitStatus(checkout.text("id"), "completed").text("order/id"))
	}
	s.awaitOrders("paid 9480, paid 9480, paid 9480")
}

func TestBrowserAHostPaysByCardAndOpensLinks(t *testing.T) {
	s := startSite(t, "\tadmin", "\tdebug\n\tadmin")
	p, host := s.newCardPlatform(), newBrowser(t)
	shop := host.frame()
	host.open(p.host(p.create(with(ebook, object{"discounts": object{"codes": []string{"</script><style>"}}})))).see("ec.start")
	shop.press("Trocar a forma de pagamento (Pix)")
	host.press("Cartão")
	shop.see("(Visa 1111)").press("Pagar com cartão")
	host.press("O que é recusado")
	shop.see("recusado").press("Pagar com cartão")
	host.press("O que pede confirmação")
	shop.see("Confirme com o seu banco").press("Continuar para o banco").frame().read(`document.querySelector("[value=sim]").click()`)
	shop.see("Pedido confirmado").press("Privacidade")
	_, last := host.heard("ec.window.open_request")
	last.expect("params/url", s.URLs.Gateway+"/privacidade")
	s.awaitOrders("canceled 1999, paid 1999")
	s.expectNowhere("fail_token", "challenge_token")
}

func TestBrowserWhatCannotBeEmbeddedEndsTheSession(t *testing.T) {
	s := startSite(t)
	p, host := s.newPlatform(), newBrowser(t)
	host.open(p.host(p.create(object{"line_items": []object{line("vinho", 1)}, "buyer": ana}))).see("ec.start")
	host.frame().press("Continuar na loja")
	host.see("Conclua a compra na loja").press("Continuar na loja").see("Carrinho", "Vinho Tinto")

	// These hosts answer ec.ready as they are told to, and note all that they hear.
	link := p.create(ebook).text("continue_url")
	p.mux.HandleFunc("/odd", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<body><script>addEventListener("message", ({data, source}) => {
			document.body.append(data.method + " " + (data.params.error?.messages[0].code ?? "") + ";")
			if (data.id) { const reply = {jsonrpc: "2.0", id: data.id}, result = %s; %s }
		})</script><iframe src="%s?ec_version=%s"></iframe><iframe srcdoc="<script>onmessage = e => parent[0].postMessage(e.data, '*')</script>"></iframe>`,
			r.FormValue("result"), r.FormValue("send"), link, r.FormValue("version"))
	})
	const direct, success = `source.postMessage({...reply, result}, "*")`, `{ucp: {version: "2026-07-28", status: "success"}}`
	for _, odd := range []struct{ version, result, send, heard string }{
		{"2026-01-11", success, direct, "ec.error not_supported_error;"},
		{p.version, `{ucp: {version: "2026-01-11", status: "success"}}`, direct, "ec.ready ;ec.error not_supported_error;"},
		{p.version, `{ucp: {version: "2026-07-28", status: "error"}}`, direct, "ec.ready ;"},
		// A success that a neighbouring frame passes on must not count before the parent's error.
		{p.version, success, `frames[1].postMessage({...reply, result}, "*"); setTimeout(() => source.postMessage({...reply, result: {}}, "*"), 1000)`, "ec.ready ;"},
	} {
		host.open(p.origin() + "/odd?" + url.Values{"version": {odd.version}, "result": {odd.result}, "send": {odd.send}}.Encode())
		host.frame().see("Continuar no navegador")
		host.await("document.body.innerText", func(heard string) bool { return strings.TrimSpace(heard) == odd.heard })
	}
}

func TestBrowserAnAppHostsThePageAndAStrangerDoesNot(t *testing.T) {
	s := startSite(t)
	p, b := s.newPlatform(), newBrowser(t)
	link := p.create(ebook).text("continue_url")
	p.mux.HandleFunc("/framed", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `<body><iframe src=%q></iframe>`, link) })
	if shown := b.open(p.origin() + "/framed").frame().read("document.body.innerText"); strings.Contains(shown, "Loja") {
		t.Errorf("a page that is not embedded can be framed: %s", shown)
	}

	b.open(link+"?ec_version="+p.version).await("location.href", func(address string) bool { return address == link })
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		window.EmbeddedCheckoutProtocolConsumer = { postMessage(text) {
			const {id, method} = JSON.parse(text)
			document.body.append(method + ";")
			if (id) EmbeddedCheckoutProtocol.postMessage(JSON.stringify({jsonrpc: "2.0", id, result: {ucp: {version: "2026-07-28", status: "success"}}}))
		}}`})
	check(t, err)
	s.payCode(b.open(link + "?ec_color_scheme=dark&ec_version=" + p.version).see("ec.ready;ec.start;").press("Pagar").see("Pague com Pix").look("dark").pixCode())
	b.see("ec.complete;")
}
