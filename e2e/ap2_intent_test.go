package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

var contactAddress = object{addressPart: object{
	"recipient": "Ana Silva", "address_line": []string{"Rua das Flores, 100", "apto 12"}, "dependent_locality": "Bela Vista",
	"city": "São Paulo", "region": "sp", "postal_code": "01310-100", "country": "BR", "phone_number": "+55 11 91234-5678", "organization": nil, "sorting_code": nil,
}}

func shippingBy(id string) object { return object{optionPart: object{"id": id}} }

func TestAP2IsOnTheAgentCardOnlyWithAnIssuer(t *testing.T) {
	s := startSite(t)
	const last = "capabilities/extensions/4/"
	fetchCard(t, s.URLs.Gateway+"/.well-known/agent-card.json").expect(last+"uri", ap2Extension, last+"params/roles/*", "merchant", last+"required", "", "skills/*/id", "checkout ap2")
	s.replaceBlock("ap2 {", "")
	s.kill()
	s.start()
	fetchCard(t, s.URLs.Gateway+"/.well-known/agent-card.json").expect("capabilities/extensions/#", "4", "skills/*/id", "checkout")
	agent := ap2Agent{a2aPeer: s.newPlatform().overA2A("1.0"), t: t, uri: ap2Extension}
	agent.intend("um e-book", nil).rpc.expect("error/code", "-32008")
}

func TestAP2IntentIsAnsweredFromTheCatalog(t *testing.T) {
	s := startAP2Site(t, "ap2 {", "ap2 {\nnon_refundable ebook")
	for _, version := range a2aVersions {
		a := s.newAgent(version)
		for _, changes := range []object{
			nil, {"merchants": nil, "skus": nil, "requires_refundability": nil}, {"merchants": []string{"Outra", "loja exemplo"}}, {"merchants": []string{"19.131.243/0001-97"}},
			{"user_cart_confirmation_required": false},
		} {
			a.intend("Quero comprar um livro de receitas, por favor", changes).expect("input-required").cart.expect(
				"contents/user_cart_confirmation_required", "true", "contents/merchant_name", "Loja Exemplo Ltda",
				"contents/payment_request/details/display_items/*/label", "1 × E-book de Receitas", "contents/payment_request/details/total/refund_period", "0")
		}
		a.intend("receitas", object{"intent_expiry": time.Now().Add(-time.Second).Format(time.RFC3339)}).expect("", "mandate_expired")
		a.intend("receitas", object{"merchants": []string{"Outra Loja"}}).expect("", "mandate_scope_mismatch")
		a.intend("receitas", object{"requires_refundability": true}).expect("", "item_unavailable")
		a.intend("High top, old school, red basketball shoes", nil).expect("", "item_unavailable")
		a.intend("moedor", nil).expect("", "item_unavailable")
		a.intend("receitas", object{"skus": []string{"inexistente"}}).expect("", "item_unavailable")

		shirt := a.intend("camiseta tamanho M", object{"skus": []string{"camiseta"}, "requires_refundability": true}, contactAddress, shippingBy("pac"))
		shirt.cart.expect("contents/payment_request/details/display_items/0/label", "1 × Camiseta M")
		shirt.told.expect("alternatives/*/id", "camiseta-p", "alternatives/0/price", "59.9")
		a.tell(shirt, object{"line_items": []object{line("ebook", 1)}}).expect("input-required", "mandate_scope_mismatch").expectNoCart()
		a.payBy(shirt, "pix", "").expect("input-required", "mandate_scope_mismatch")
		a.tell(shirt, object{"line_items": []object{line("camiseta-p", 3)}}, contactAddress, shippingBy("pac")).cart.expect("contents/payment_request/details/total/amount/value", "194.7")

		for changed, words := range map[string]string{"intent_expiry": "no zone", "skus": "cannot be read"} {
			refused := a.intend("receitas", object{changed: "2099-01-01T00:00:00"}).rpc
			if refused.status != http.StatusBadRequest || !strings.Contains(string(refused.body), words) {
				t.Errorf("a malformed %s gets %s", changed, refused.body)
			}
		}
	}
	s.expectNothingSold(t)
}

func TestAP2CartAndTaskEndWithTheIntent(t *testing.T) {
	a := startAP2Site(t).newAgent("1.0")
	expiry := time.Now().Add(5 * time.Second).UTC().Format(time.RFC3339)
	task := a.intend("receitas", object{"intent_expiry": expiry})
	task.cart.expect("contents/cart_expiry", expiry)
	eventually(t, "the task to end", func() bool { return a.getTask(task.id).state == "canceled" })
	a.payBy(task, "pix", "").expect("canceled").expectNoCart()
	a.expectNothingSold(t)
}

func TestAP2CartWaitsForAllThatMovesThePrice(t *testing.T) {
	s := startAP2Site(t)
	for _, version := range a2aVersions {
		a := s.newAgent(version)
		task := a.intend("café torrado", nil, object{"line_items": []object{line("cafe-500g", 3)}, "discounts": object{"codes": []string{"DEZ"}}}).expect("input-required").expectNoCart()
		task.told.expect("needs/*", addressPart)
		a.tell(task, contactAddress).expectNoCart().told.expect("needs/*", optionPart, "shipping_options/*/id", "pac sedex", "shipping_options/*/amount/value", "15 30")
		a.tell(task, shippingBy("foguete")).expectNoCart()
		task = a.tell(task, shippingBy("sedex")).expect("input-required")
		task.told.expect("needs/*", paymentPart)
		const request = "contents/payment_request/"
		task.cart.expect(request+"details/display_items/*/amount/value", "119.7 -11.97 30", request+"details/total/amount/currency", "BRL",
			request+"method_data/*/supported_methods", "pix "+demoCard, request+"options/request_shipping", "true", request+"shipping_address/city", "São Paulo")
		if !strings.Contains(string(task.rpc.body), `"value":137.73}`) {
			t.Errorf("the total is not written as 137.73 in %s", task.rpc.body)
		}
		claims := s.claimsOf(t, task.cart.text("merchant_authorization")).
			expect("iss", s.URLs.Gateway, "sub", "19131243000197", "aud", a.profileURL, "jti", task.cart.text("contents/id"), "cart_hash", s.wallet.Hash(t, task.cart.object()["contents"]))
		if times := claims.object(); times["exp"].(float64)-times["iat"].(float64) > 900 {
			t.Errorf("the cart's JWT lasts over 15 minutes: %s", claims.body)
		}
		// The buyer may be signing it, so it is not issued again.
		a.getTask(task.id).cart.expect("merchant_authorization", task.cart.text("merchant_authorization"))
		a.tell(ap2Turn{context: task.context}, "E agora?").cart.expect("merchant_authorization", task.cart.text("merchant_authorization"))
	}
	s.expectNothingSold(t)
}
