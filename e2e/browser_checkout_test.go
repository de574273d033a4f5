package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// newBarePlatform knows no Pix, no address and no CPF.
func (s *site) newBarePlatform() *platform {
	p := s.newPlatform()
	clear(p.declared("payment_handlers"))
	p.takeCards("com.example.wallet", "https://example.com/wallet.json")
	delete(p.declared("capabilities"), protocol.Fulfillment)
	delete(p.declared("capabilities"), protocol.FiscalIdentity)
	return p
}

// escalated returns the id and the link of a new checkout that needs its buyer.
func (p *platform) escalated(payload any) (id, link string) {
	p.t.Helper()
	checkout := p.create(payload).expect("status", "requires_escalation")
	return checkout.text("id"), checkout.text("continue_url")
}

func (b *browser) pixCode() string {
	b.t.Helper()
	return b.read(`document.querySelector("#codigo").value`)
}

func (s *site) payCode(code string) {
	s.t.Helper()
	check(s.t, s.Bank.Pay(pixtest.PayRequest{Code: code}))
}

func TestBrowserAnEscalatedCheckoutBecomesAPaidOrder(t *testing.T) {
	s := startSite(t, setting("require tax_id number district")...)
	p, b := s.newBarePlatform(), newBrowser(t)
	id, link := p.escalated(object{"line_items": []object{line("cafe-500g", 2), line("camiseta-m", 1)}, "buyer": ana, "discounts": object{"codes": []string{"DEZ"}}})

	b.open(link).see("Loja Exemplo Ltda", "19.131.243/0001-97", "Café Torrado 500g", "Cupom DEZ", "R$ 125,73", "desistir desta compra", "Trocas e devoluções").
		expectInputs("cpf cep rua numero complemento bairro cidade").look("address")
	b.fill("cpf", "529.982.247-26", "cep", "01310-100", "rua", "Avenida Paulista", "numero", "1000", "bairro", "Bela Vista", "cidade", "São Paulo").press("Continuar")
	b.see("Como você quer receber?", "dígito").expectInputs("cpf frete").look("shipping")
	b.fill("cpf", "529.982.247-25").press("SEDEX").press("Continuar").see("Confira e pague", "R$ 155,73").expectInputs("").look("review")
	p.get(sessions+"/"+id).expect("status", "requires_escalation", "totals/*/amount", "13970 -1397 3000 15573").expectProblems("checkout_with_buyer requires_buyer_input")

	b.press("Pagar R$ 155,73 com Pix").see("Pague com Pix", "Expira em 2").look("pix")
	s.awaitOrders("held 15573")
	code := b.scanQR()
	if code != b.pixCode() {
		t.Fatalf("the QR code says %s, and the page %s", code, b.pixCode())
	}
	s.payCode(code)
	b.see("Pedido confirmado").look("confirmed")
	s.awaitOrders("paid 15573")
	order := p.awaitStatus(id, "completed")
	p.awaitWebhook(1).expect("permalink_url", order.text("order/permalink_url"), "fulfillment/expectations/0/destination/street_address", "Avenida Paulista, 1000")

	s.control("orders/"+s.Shop.Orders()[0].ID, object{"status": "shipped", "tracking": "AA123456785BR", "nfe_key": "35261219131243000197550010000000011000000015"})
	p.awaitWebhook(2)
	b.open(order.text("order/permalink_url")).see("Pedido a caminho", "AA123456785BR", "3526 1219 1312", "Como desistir").look("order")
	for _, personal := range []string{"Silva", "ana@", "982", "Paulista", "01310-100", "01310100", strings.TrimPrefix(id, "chk_")} {
		if strings.Contains(b.read(`document.querySelector("main").outerHTML`), personal) {
			t.Errorf("the order's page shows %q", personal)
		}
	}
}

func TestBrowserAnAbandonedCheckoutIsResumedWithoutScripts(t *testing.T) {
	s := startSite(t, setting("require number", "rule review `total > reais(100)`")...)
	p, b := s.newPlatform(), newBrowser(t).withoutScripts()
	numberless := with(home, object{"street_address": "Rua das Flores"})
	id, link := p.escalated(object{
		"line_items": []object{line("cafe-500g", 3)}, "buyer": ana, "fulfillment": shipping(object{"type": "shipping", "destinations": []object{numberless}}),
	})
	b.open(link).expectInputs("numero frete").fill("numero", "100").press("PAC").press("Continuar").see("aprovo esta compra de R$ 134,70").look("approval")
	p.get(sessions+"/"+id).expect("fulfillment/methods/0/destinations/0/street_address", "Rua das Flores, 100", "fulfillment/methods/0/groups/0/selected_option_id", "pac")

	b.open("about:blank").open(link).expectInputs("aprovo").press("Conferi").press("Pagar").see("Pague com Pix", "Expira em 29 minutos")
	code := b.pixCode()
	s.kill()
	s.start()
	if b.open("about:blank").open(link).pixCode() != code || p.get(sessions+"/"+id).pixCode() != code {
		t.Fatal("the buyer comes back to another charge")
	}
	b.press("Já paguei").see("ainda não chegou")
	check(t, s.Bank.Pay(pixtest.PayRequest{Code: code, Silent: true}))
	b.see("Pedido confirmado")
	s.awaitOrders("paid 13470")
}

func TestBrowserAnExpiredChargeGivesWayToANewOne(t *testing.T) {
	s := startSite(t, setting("lifetimes {", "pix 8s", "}")...)
	p, b := s.newBarePlatform(), newBrowser(t)
	id, link := p.escalated(ebook)
	expired := b.open(link).press("Pagar").pixCode()
	if b.see("O Pix anterior expirou").look("expired"); strings.Contains(b.read("document.documentElement.outerHTML"), expired) {
		t.Fatal("the expired charge is still on the page")
	}
	s.edit("pix 8s", "pix 30m")
	check(t, s.reload())
	s.payCode(b.press("Gerar novo Pix").pixCode())
	b.see("Pedido confirmado")
	p.awaitStatus(id, "completed")
	s.awaitOrders("canceled 1999, paid 1999")
}

func TestBrowserAHandOverIsTiedBackToItsCheckout(t *testing.T) {
	s := startSite(t)
	p, b := s.newPlatform(), newBrowser(t)
	id, link := p.escalated(object{"line_items": []object{line("vinho", 1), line("cafe-500g", 1)}, "buyer": ana})
	b.open(link).see("Conclua a compra na loja").expectInputs("").look("in-shop").press("Continuar na loja").see("Carrinho", "Vinho Tinto", "Café Torrado", "R$ 119,80")
	storefront := b.read("location.href")

	// The agent can no longer make it payable here.
	p.update(id, ebook).expect("status", "requires_escalation", "line_items/#", "2").expectProblems("checkout_handed_over requires_buyer_input")
	p.complete(id).expect("payment", "")
	b.open(link).see("Esta compra continua na loja").look("handed-over").open(storefront)

	b.fill("nome", "Ana Silva", "email", "ana@example.com", "cep", "01310-100", "endereco", "Av. Paulista, 1000")
	b.read(`document.querySelector("[name=maior]").click(), document.querySelector("#finalizar").click()`)
	b.read(`document.querySelector("#pagar").click()`)
	b.see("Pedido pago")
	p.awaitStatus(id, "completed").expect("order/label", p.awaitWebhook(1).text("label"), "totals/*/amount", "11980 1500 13480")
	s.awaitOrders("paid 13480")
	s.control("orders/"+s.Shop.Orders()[0].ID, object{"status": "shipped", "tracking": "AA123456785BR"})
	p.awaitWebhook(2).expect("fulfillment/events/0/tracking_number", "AA123456785BR")
	b.open(link).see("Pedido a caminho", "R$ 134,80")
	if charges := s.Bank.Charges(); len(charges) > 0 {
		t.Errorf("the bank has %v", charges)
	}
}

func TestBrowserAChallengeLeavesFromThePageAndReturnsToIt(t *testing.T) {
	s := startSite(t)
	p, b := s.newCardPlatform(), newBrowser(t)
	id := p.ready()
	challenge := func(answer string) {
		b.open(p.completeWith(id, byCard(demoCard, legacyshop.TokenChallenged)).text("continue_url")).see("Confirme com o seu banco").look("challenge").press("Continuar para o banco")
		b.read(`document.querySelector("[value=` + answer + `]").click()`)
	}
	challenge("nao")
	b.see("recusado", "Pagar R$ 19,99 com Pix").look("declined")
	p.completeWith(id, byCard(demoCard, legacyshop.TokenChallenged)).expectProblems(paymentFailed)
	challenge("sim")
	b.see("Pedido confirmado")
	s.awaitOrders("canceled 1999, paid 1999")
}

func TestBrowserAKeyboardIsEnoughAndTextStaysText(t *testing.T) {
	s := startSite(t, setting("require tax_id")...)
	const markup = `<img/src=x/onerror=alert(1)>"'`
	_, link := s.newBarePlatform().escalated(object{
		"line_items": []object{line("ebook", 1), line(markup, 1)}, "buyer": with(ana, object{"first_name": markup}), "discounts": object{"codes": []string{markup}},
	})
	b := newBrowser(t).open(link).see(markup).look("unavailable")
	tabTo := func(text string) {
		t.Helper()
		for range 10 {
			if b.do(chromedp.KeyEvent(kb.Tab)); strings.HasPrefix(b.read("document.activeElement.innerText || document.activeElement.name"), text) {
				return
			}
		}
		t.Fatalf("Tab does not come to %s", text)
	}
	tabTo("Continuar só com o que há")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.see("CPF ou CNPJ", markup).look("cpf")
	tabTo("cpf")
	b.do(chromedp.KeyEvent("52998224725" + kb.Enter))
	b.see("Pague com Pix")
	tabTo("Copiar código")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.see("Código copiado")
}
