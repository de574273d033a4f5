package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestALinkIsSecretAndReadingItChangesNothing(t *testing.T) {
	s := startSite(t)
	p := s.newBarePlatform()
	id, link := p.escalated(ebook)
	secret := link[strings.LastIndex(link, "/")+1:]
	if len(secret) != 8+32 || strings.Contains(id, secret[8:]) { // a time, and 128 random bits
		t.Fatalf("the link of %s is %s", id, link)
	}
	before := p.get(sessions + "/" + id)
	s.fault("quote", "error", 1) // it is still there at the end if no page asks the shop
	page := openPage(t, link+"?"+openPage(t, link).form("pix").Encode()).expect(200, "E-book de Receitas")
	visit(t, http.MethodHead, link, nil).expect(200)
	visit(t, http.MethodPut, link, nil).expect(405)
	openPage(t, link+"/back").expect(200, "E-book de Receitas")
	for _, other := range []string{link + "0", s.URLs.Gateway + "/bcp/continue/" + id, s.URLs.Gateway + "/bcp/order/" + secret, s.URLs.Gateway + "/bcp/continue/"} {
		openPage(t, other).expect(404, "não vale mais", s.URLs.Gateway+"/carrinho")
	}
	if after := p.get(sessions + "/" + id); string(after.body) != string(before.body) || s.orders() != "" {
		t.Errorf("the checkout has become %s, with the orders %q", after.body, s.orders())
	}
	for header, want := range map[string]string{
		"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex", "Content-Security-Policy": "default-src 'none'; script-src 'nonce-",
	} {
		if got := page.header.Get(header); !strings.HasPrefix(got, want) || strings.Contains(got, "unsafe") {
			t.Errorf("%s is %q", header, got)
		}
	}
	page.submit("pix").expect(503, "não respondeu a tempo", "Pagar R$ 19,99").submit("pix").expect(200, "Pague com Pix")
}

func TestAForgedOrStaleFormBuysNothing(t *testing.T) {
	s := startSite(t)
	p := s.newBarePlatform()
	id, link := p.escalated(ebook)
	_, otherLink := p.escalated(ebook)
	page := openPage(t, link)
	post := func(form url.Values, headers ...string) visited {
		return visit(t, http.MethodPost, link, form, headers...)
	}
	post(url.Values{"acao": {"pix"}}).expect(409)
	post(openPage(t, otherLink).form("pix")).expect(409)
	post(page.form("pix"), "Sec-Fetch-Site", "cross-site", "Origin", "null").expect(403)
	post(page.form("pix"), "Origin", "https://evil.example").expect(403)
	post(page.form("pix", "nome", strings.Repeat("a", 201))).expect(400)
	post(page.form("pix", "nome", "\xff")).expect(400)
	post(page.form("cartao", "delegado", `{}`)).expect(422)

	p.update(id, with(ebook, object{"line_items": []object{line("ebook", 2)}}))
	page = page.submit("pix").expect(409, "A compra mudou", "Pagar R$ 39,98")
	s.control("products/ebook", object{"price": 2500})
	page = page.submit("pix").expect(200, "O total mudou", "Pagar R$ 50,00")
	if s.orders() != "" {
		t.Fatalf("the shop has %s", s.orders())
	}

	// An older browser sends no Sec-Fetch-Site, and impatient buyers click again.
	var clicks sync.WaitGroup
	for range 5 {
		clicks.Go(func() { post(page.form("pix"), "Origin", "null") })
	}
	clicks.Wait()
	openPage(t, link).expect(200, "Pague com Pix")
	if s.orders() != "held 5000" || len(s.Bank.Charges()) != 1 {
		t.Errorf("five clicks made %s and %v", s.orders(), s.Bank.Charges())
	}
	for range 60 {
		if limited := post(page.form("conferir")); limited.status == http.StatusTooManyRequests && limited.header.Get("Retry-After") != "" {
			return
		}
	}
	t.Error("a link may ask the bank without end")
}

func TestAnswersAreReadAsPeopleTypeThem(t *testing.T) {
	s := startSite(t, setting("require tax_id phone number district")...)
	p := s.newPlatform()
	checkout := p.create(object{"line_items": []object{line("cafe-500g", 1)}})
	get := func() reply { return p.get(sessions + "/" + checkout.text("id")) }
	page := openPage(t, checkout.text("continue_url")).submit("continuar",
		"nome", " Ana ", "sobrenome", "Silva", "email", "ana@", "telefone", "(11) 91234-5678", "cpf", "19.131.243/0001-97",
		"novo_endereco", "1", "cep", "69.900-062", "rua", "Rua 25 de Março", "numero", "perto da praça", "bairro", "Centro", "cidade", "Rio Branco")
	page = page.expect(422, `value="ana@"`, "nome@dominio", `value="perto da praça"`, "como 100 ou 12A", `value="Rua 25 de Março"`).submit("continuar",
		"email", "Ana@Example.com", "novo_endereco", "1", "cep", "69900062", "rua", "Rua 25 de Março", "numero", "S/N", "bairro", "Centro", "cidade", "Rio Branco")
	page = page.expect(200, "não entrega", `name="cep"`).submit("continuar",
		"novo_endereco", "1", "cep", "01310 100", "rua", "Rua 25 de Março", "numero", "12a", "complemento", "fundos", "bairro", "Sé", "cidade", "São Paulo")
	page.submit("continuar", "frete", "drone").expect(422, "Escolha outra").submit("continuar", "frete", "pac").expect(200, "Pagar R$ 54,90")
	const to = "fulfillment/methods/0/destinations/0/"
	get().expect("status", "ready_for_complete", "buyer/first_name", "Ana", "buyer/email", "ana@example.com", "buyer/phone_number", "+5511912345678",
		"buyer/taxpayer_id/kind", "cnpj", to+"street_address", "Rua 25 de Março, 12a", to+"extended_address", "fundos, Bairro: Sé", to+"address_region", "SP")

	openPage(t, checkout.text("continue_url")+"?alterar=frete").expect(200, `value="pac" required checked`).submit("continuar", "frete", "sedex")
	// The agent has not seen that, so it cannot buy it yet.
	p.complete(checkout.text("id")).expectProblems("checkout_changed recoverable $.totals")
	s.pay(p.complete(checkout.text("id")))
	s.awaitOrders("paid 6990")
}

func TestAnAddressIsChosenChangedAndRefusedWithAWayOn(t *testing.T) {
	s := startSite(t, setting("rule refuse `address.state == \"RJ\"` \"Não enviamos ao Rio.\"")...)
	p := s.newPlatform()
	gift := with(home, object{"id": "gift", "first_name": "Bruna", "street_address": "Rua das Flores, 900"})
	checkout := p.create(with(coffee, object{"fulfillment": shipping(object{"type": "shipping", "destinations": []object{
		with(home, object{"id": "acre", "postal_code": "69900-062", "address_region": "AC"}), gift,
	}})}))
	link := checkout.text("continue_url")
	openPage(t, link).expect(200, "1. Rua das Flo***, 1***", "2. Rua das Flo***, 9***").
		submit("continuar", "destino", "acre").expect(200, "não entrega", `value="gift"`, "alterar=novo").submit("continuar", "destino", "gift").expect(200, "SEDEX")

	move := func(cep string) visited {
		form := openPage(t, link+"?alterar=novo").expect(200, "Voltar sem alterar", `name="cep"`).
			form("continuar", "novo_endereco", "1", "cep", cep, "rua", "Avenida Central, 1000", "numero", "1000", "bairro", "Centro", "cidade", "Capital")
		return visit(t, http.MethodPost, link, form)
	}
	if refused := move("20040-020").expect(200, "Não enviamos ao Rio.", "alterar=endereco"); strings.Contains(refused.html, `value="loja"`) {
		t.Error("a sale that the merchant refuses is offered in the shop")
	}
	move("01310-100").expect(200, "SEDEX")
	const to = "fulfillment/methods/0/destinations/"
	p.get(sessions+"/"+checkout.text("id")).expect(to+"*/id", "acre gift dest_buyer", to+"2/first_name", "Bruna", to+"2/street_address", "Avenida Central, 1000")
}

func TestABuyerGivesUpABenefitThatIsNotBorneOut(t *testing.T) {
	s := startSite(t, setting("eligibility br.com.loja.clube {", "title Clube", "coupon DEZ", "verified_when false", "}")...)
	link := s.newPlatform().create(with(ebook, object{"context": object{"eligibility": []string{"br.com.loja.clube"}}})).text("continue_url")
	page := openPage(t, link).expect(200, "direito a Clube", "R$ 17,99")
	if strings.Contains(page.html, "DEZ") {
		t.Error("the page shows the benefit's coupon")
	}
	page.submit("sem_beneficio").expect(200, "Pagar R$ 19,99").submit("pix").expect(200, "Pague com Pix")
}

func TestWhoMayEmbed(t *testing.T) {
	s := startSite(t, append(setting("anonymous"), "pages {", "pages {\nembed_origins HTTPS://App.Example.com:443/")...)
	p := s.newPlatform()
	ancestors := func(checkout reply, query string) string {
		_, sources, _ := strings.Cut(openPage(t, checkout.text("continue_url")+query).header.Get("Content-Security-Policy"), "frame-ancestors ")
		return sources
	}
	const embedded = "?ec_version=2026-07-28"
	checkout := p.create(ebook).expect("ucp/services/br.dev.bcp.shopping/0/config/delegate/*", "fulfillment.address_change window.open")
	request, _ := p.unsigned(http.MethodPost, sessions, ebook, newKey())
	anonymous := p.send(request).expect("status", "ready_for_complete", "ucp/services", "")
	if got := ancestors(checkout, embedded); got != "https://app.example.com "+p.origin()+" http://127.0.0.1:* http://localhost:*" {
		t.Errorf("it may be framed by %s", got)
	}
	if got := ancestors(checkout, "") + ancestors(anonymous, embedded); got != "'none''none'" {
		t.Errorf("a plain page and an anonymous one may be framed by %s", got)
	}
	s.edit(setting("transports rest")...)
	check(t, s.reload())
	if got := ancestors(p.create(ebook).expect("ucp/services", ""), embedded); got != "'none'" {
		t.Errorf("with embedding off, it may be framed by %s", got)
	}
}

func TestAMerchantReplacesATemplate(t *testing.T) {
	s := startSite(t)
	link, file := s.newPlatform().create(ebook).text("continue_url"), filepath.Join(s.dir, "loja.html")
	if logo := openPage(t, s.URLs.Gateway+openPage(t, link).attribute("<header><img src")).expect(200, "<svg"); logo.header.Get("Content-Type") != "image/svg+xml" {
		t.Errorf("the logo comes with %v", logo.header)
	}
	s.edit("pages {", "pages {\ntemplates `"+file+"`")
	for content, want := range map[string]string{
		`{{define "paying"}}{{.Pix.Cod}}{{end}}`: "can't evaluate field Cod", `<p>Olá</p>`: "replaces no template", `{{define "footer"}}`: "unexpected EOF",
		`{{define "foter"}}x{{end}}`: "is not used", `{{define "footer"}} {{end}}`: "to remove that", "{{define \"footer\"}}Ol\xe1{{end}}": "UTF-8",
	} {
		check(t, os.WriteFile(file, []byte(content), 0o600))
		if err := s.reload(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "loja.html") {
			t.Errorf("%s: got %v", content, err)
		}
	}
	check(t, os.WriteFile(file, []byte("\ufeff{{define \"footer\"}}\r\n<footer>Desde 1987, {{.Shop.Name}}</footer>{{end}}\r\n"), 0o600))
	check(t, s.reload())
	openPage(t, link).expect(200, "Desde 1987, Loja Exemplo", "E-book de Receitas")
}
