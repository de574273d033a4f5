package e2e

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/internal/testenv/nodesig"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

func (a ap2Agent) coffeeCart() ap2Turn {
	a.t.Helper()
	return a.intend("café torrado", nil, contactAddress, shippingBy("pac")).expect("input-required")
}

func TestAP2PaymentByCardHasAReceiptOfEachShape(t *testing.T) {
	s := startAP2Site(t, "\tadmin", "\tdebug\n\tadmin")
	for _, version := range a2aVersions {
		a := s.newAgent(version)
		task := a.coffeeCart()
		unsigned := paymentFor(task, "CARD", legacyshop.TokenApproved, nil)
		refused := a.tell(task, paymentMandate(unsigned, "")).expect("input-required", "mandate_required").receipt.
			expect("payment_mandate_id", unsigned["payment_mandate_id"].(string), "payment_status/#", "1")
		if !strings.Contains(refused.text("payment_status/error_message"), "user_authorization") {
			t.Errorf("an unsigned payment has the receipt %s", refused.body)
		}
		declined := a.payBy(task, demoCard, legacyshop.TokenDeclined).expect("input-required", "payment_failed").receipt.expect("payment_status/#", "1")
		if !strings.Contains(declined.text("payment_status/failure_message"), "recusado") {
			t.Errorf("a decline has the receipt %s", declined.body)
		}

		contents := paymentFor(task, "CARD", "", object{"details": object{"token": object{"value": legacyshop.TokenApproved}}})
		mandate := a.authorized(task, contents)
		call := a.messageIn(task, mandate, object{"risk_data": "eyJhbGciOiJIUzI1NiJ9...risco"})
		paid := a.invoke(call).expect("completed")
		paid.receipt.expect("payment_mandate_id", contents["payment_mandate_id"].(string), "amount/value", "54.9", "amount/currency", "BRL",
			"payment_status/merchant_confirmation_id", a.awaitWebhook(1).text("id"), "payment_method_details/method_name", demoCard)

		// Neither a retry nor a replay buys again, and a later receipt is the same artifact.
		time.Sleep(time.Second)
		for _, again := range []ap2Turn{a.invoke(call), a.tell(task, mandate), a.tell(ap2Turn{}, mandate), a.getTask(task.id)} {
			again.expect("completed").receipt.expect("payment_id", paid.receipt.text("payment_id"), "payment_status/#", paid.receipt.text("payment_status/#"))
			if again.artifactIDs != paid.artifactIDs {
				t.Errorf("the artifacts %s have become %s", paid.artifactIDs, again.artifactIDs)
			}
		}
		a.tell(a.coffeeCart(), mandate).expect("input-required", "mandate_scope_mismatch")
		a.cancelTask(task.id).rpc.expect("error/code", "-32002")
	}
	s.awaitOrders("canceled 5490, paid 5490, canceled 5490, paid 5490")
	s.expectNowhere(legacyshop.TokenApproved, legacyshop.TokenDeclined)
}

func TestAP2AChallengedCardIsFinishedOnTheBuyersPage(t *testing.T) {
	a := startAP2Site(t).newAgent("1.0")
	task := a.intend("receitas", nil)
	challenged := a.payBy(task, "CARD", legacyshop.TokenChallenged).expect("input-required", "requires_3ds")
	challenged.receipt.expect("#", "0")
	response, err := client.PostForm(openPage(t, challenged.told.text("continue_url")).challenge(), url.Values{"resposta": {"sim"}})
	check(t, err)
	check(t, response.Body.Close())
	order := a.awaitWebhook(1).text("id")
	a.getTask(task.id).expect("completed").receipt.expect("payment_status/merchant_confirmation_id", order)
}

func TestAP2PaymentByPixIsFollowedOrCancelledAsATask(t *testing.T) {
	s := startAP2Site(t)
	for _, version := range a2aVersions {
		a := s.newAgent(version)
		task := a.coffeeCart()
		mandate := a.authorized(task, paymentFor(task, "pix", "", nil))
		charged := a.tell(task, mandate).expect("working")
		charged.receipt.expect("#", "0")
		code := charged.told.expect("pix_charge/amount/value", "54.9").text("pix_charge/copia_e_cola")
		for _, again := range []ap2Turn{a.getTask(task.id), a.tell(task, mandate), a.tell(task, "Já paguei")} {
			again.expect("working").told.expect("pix_charge/copia_e_cola", code)
		}
		check(t, s.Bank.Pay(pixtest.PayRequest{Code: code}))
		order := a.awaitWebhook(1).text("id")
		if receipt := a.getTask(task.id).expect("completed").receipt.expect("payment_status/merchant_confirmation_id", order); receipt.text("payment_status/psp_confirmation_id") == "" {
			t.Errorf("the receipt names no Pix: %s", receipt.body)
		}

		task = a.intend("receitas", nil)
		code = a.payBy(task, "br.dev.bcp.pix", "").expect("working").told.text("pix_charge/copia_e_cola")
		a.cancelTask(task.id).expect("canceled")
		if s.Bank.Pay(pixtest.PayRequest{Code: code}) == nil {
			t.Error("the Pix of a cancelled task can be paid")
		}
	}
	s.awaitOrders("paid 5490, canceled 1999, paid 5490, canceled 1999")
}

func TestAP2PaymentIsBoundToItsBuyerAndItsCart(t *testing.T) {
	a := startAP2Site(t).newAgent("1.0")
	task, other := a.coffeeCart(), a.coffeeCart()
	cart, contents := task.cart.object(), paymentFor(task, "pix", "", nil)
	by := func(credential string, holder nodesig.Key, changes object) object {
		return paymentMandate(contents, a.wallet.Present(t, holder, credential, with(a.covering(cart, contents), changes)))
	}
	credential := a.credential(t, a.issuerKey, nil)
	// It lets the agent buy one thing, and the agent leaves out what.
	open := withholding(t, a.wallet.Issue(t, a.issuerKey, nodesig.Issuance{
		Type: "dc+sd-jwt", Frame: object{"_sd": []string{"constraints"}},
		Claims: object{"iss": backends.Issuer, "vct": "mandate.checkout.open.1", "cnf": confirming(a.agentKey), "constraints": []object{onlyItems(wanting(1, "vaso"))}},
	}), "vaso")
	responding := func(changes object) object { return a.authorized(task, paymentFor(task, "pix", "", changes)) }
	cheaper := object{"label": "Total", "amount": object{"currency": "BRL", "value": 54.89}}
	dollars := object{"label": "Total", "amount": object{"currency": "USD", "value": 54.9}}

	for code, messages := range map[string]map[string]object{
		"agent_missing_key": {"an unknown issuer": by(a.credential(t, a.agentKey, object{"iss": "https://outra.example"}), a.buyerKey, nil)},
		"mandate_invalid_signature": {
			"a sample's stand-in": paymentMandate(contents, "fake_cart_mandate_hash_fake_payment_mandate_hash"),
			"no key binding":      paymentMandate(contents, credential),
			"the agent's own key": by(credential, a.agentKey, nil),
			"an open mandate":     by(open, a.agentKey, nil),
		},
		"mandate_expired": {"the credential": by(a.credential(t, a.issuerKey, object{"exp": 1}), a.buyerKey, nil)},
		"mandate_scope_mismatch": {
			"another audience":       by(credential, a.buyerKey, object{"aud": "https://outra.example"}),
			"another cart's hash":    by(credential, a.buyerKey, a.covering(other.cart.object(), contents)),
			"other contents' hash":   by(credential, a.buyerKey, a.covering(cart, paymentFor(task, "pix", "", nil))),
			"another cart's payment": a.authorized(other, paymentFor(other, "pix", "", nil)),
			"a centavo less":         a.authorized(task, with(contents, object{"payment_details_total": cheaper})),
			"dollars":                a.authorized(task, with(contents, object{"payment_details_total": dollars})),
			"another address":        responding(object{"shipping_address": with(contactAddress[addressPart].(object), object{"address_line": []string{"Rua Outra, 1"}})}),
			"another shipping":       responding(object{"shipping_option": object{"id": "sedex"}}),
		},
		"merchant_authorization_invalid": {"a changed cart": with(a.authorized(task, contents), object{cartPart: with(cart, object{"contents": other.cart.object()["contents"]})})},
		"payment_failed":                 {"an unknown method": a.authorized(task, paymentFor(task, "boleto", "", nil))},
		"missing":                        {"no payer": responding(object{"payer_name": nil, "payer_email": nil})},
	} {
		for name, message := range messages {
			if refused := a.tell(task, message); !strings.Contains(refused.told.text("messages/*/code"), code) || refused.receipt.text("payment_status/#") != "1" {
				t.Errorf("%s: want %s; got %s with the receipt %s", name, code, refused.told.text("messages"), refused.receipt.body)
			}
		}
	}
	fraction := object{"label": "Total", "amount": object{"currency": "BRL", "value": 54.901}}
	card := object{"number": "4111111111111111"}
	for _, malformed := range []object{
		a.authorized(task, with(contents, object{"payment_details_total": fraction})), responding(object{"details": card}),
		with(responding(nil), object{methodPart: object{"supported_methods": "CARD", "data": card}}),
	} {
		if refused := a.tell(task, malformed).rpc; refused.status != http.StatusBadRequest {
			t.Errorf("want HTTP 400; got %s", refused.body)
		}
	}
	a.expectNothingSold(t)
	// The address may be as the buyer gave it, and not as the cart has it.
	a.tell(task, responding(object{"shipping_address": contactAddress[addressPart]})).expect("working")
}

func TestAP2AChangedPriceGetsANewCart(t *testing.T) {
	a := startAP2Site(t).newAgent("0.3")
	task := a.intend("receitas", nil)
	a.control("products/ebook", object{"price": 2500})
	repriced := a.payBy(task, "CARD", legacyshop.TokenApproved).expect("input-required", "mandate_scope_mismatch")
	a.payBy(task, "CARD", legacyshop.TokenApproved).expect("input-required", "mandate_scope_mismatch")
	a.expectNothingSold(t)
	a.payBy(repriced, "CARD", legacyshop.TokenApproved).expect("completed").receipt.expect("amount/value", "25")
}

func TestAP2CartIsPricedForOneMethodWherePixHasADiscount(t *testing.T) {
	a := startAP2Site(t, setting("pix_discount DEZ")...).newAgent("1.0")
	const methods = "contents/payment_request/method_data/*/supported_methods"
	task := a.intend("receitas", nil, object{methodPart: object{"supported_methods": "pix"}})
	task.cart.expect(methods, "pix", "contents/payment_request/details/display_items/#", "2")
	a.payBy(task, "CARD", legacyshop.TokenApproved).expect("input-required", "mandate_scope_mismatch")
	a.expectNothingSold(t)
	task = a.tell(task, object{methodPart: object{"supported_methods": "CARD"}})
	task.cart.expect(methods, demoCard)
	a.payBy(task, "CARD", legacyshop.TokenApproved).expect("completed")
	a.awaitOrders("paid 1999")
}

var snakeCaseName = regexp.MustCompile(`"[a-z]+(_[a-z]+)+":`)

// inCamelCase respells the members of an object, after making some replacements.
func inCamelCase(t *testing.T, value any, replacements ...string) jsontext.Value {
	encoded, err := json.Marshal(value)
	check(t, err)
	return jsontext.Value(snakeCaseName.ReplaceAllStringFunc(strings.NewReplacer(replacements...).Replace(string(encoded)), func(name string) string {
		words := strings.Split(name, "_")
		for i, word := range words[1:] {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
		return strings.Join(words, "")
	}))
}

func TestAP2ObjectsAreReadInTheOtherSpelling(t *testing.T) {
	a := startAP2Site(t).newAgent("0.3")
	a.uri = "https://github.com/google-agentic-commerce/ap2/v1"
	published := []string{"user_cart_confirmation_required", "user_signature_required", "merchant_authorization", "merchant_signature", `"refund_period"`, `"pending":null,"refund_period"`}
	task := a.tell(ap2Turn{}, inCamelCase(t, intending("café torrado", nil), published...), inCamelCase(t, contactAddress), shippingBy("pac")).expect("input-required")
	if echoed := task.rpc.header.Get(a.extensionsHeader()); echoed != a.uri {
		t.Errorf("the active extension is %q", echoed)
	}
	cart := inCamelCase(t, with(task.cart.object(), object{"timestamp": "2025-08-26T19:36:36.377022Z"}), published...)
	contents := inCamelCase(t, paymentFor(task, "CARD", legacyshop.TokenApproved, nil), "54.9", `"54.90"`)
	a.tell(task, object{cartPart: cart}, object{paymentPart: object{"paymentMandateContents": contents, "userAuthorization": a.authorization(cart, contents)}}).expect("completed")
	a.awaitOrders("paid 5490")
}

func TestAP2ThePublishedExampleIsReadAndIsNotOurCart(t *testing.T) {
	article, err := os.ReadFile(testenv.Shared(t, "sources/ap2-objects.zh.txt"))
	check(t, err)
	var artifact struct {
		Parts []struct {
			Data object `json:"data"`
		} `json:"parts"`
	}
	check(t, json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewReader(article[bytes.Index(article, []byte("\n{\n")):])), &artifact))
	published, risk := artifact.Parts[0].Data, artifact.Parts[1].Data
	encoded, err := json.Marshal(published[cartPart])
	check(t, err)
	cart, err := ap2.ReadCart(encoded)
	check(t, err)
	if request := cart.Contents.Request; cart.Authorization == "" || len(request.Details.Items) != 1 || request.Details.Total.Amount.Value != 12000 || !request.Options.Shipping {
		t.Errorf("the example is read as %+v", cart)
	}
	a := startAP2Site(t).newAgent("0.3")
	task := a.intend("receitas", nil, risk)
	a.tell(task, published, risk, a.authorized(task, paymentFor(task, "CARD", legacyshop.TokenApproved, nil))).expect("input-required", "merchant_authorization_invalid")
	a.expectNothingSold(t)
}

func TestAP2TaskIsItsPlatformsAlone(t *testing.T) {
	s := startAP2Site(t)
	for _, version := range a2aVersions {
		a, other := s.newAgent(version), s.newAgent(version)
		task := a.intend("receitas", nil)
		for _, turn := range []ap2Turn{other.getTask(task.id), other.cancelTask(task.id), other.payBy(task, "pix", ""), a.getTask(a.ready()), a.getTask("nenhuma")} {
			turn.rpc.expect("error/code", "-32001")
		}
		other.tell(ap2Turn{}, other.authorized(task, paymentFor(task, "pix", "", nil))).expect("", "mandate_scope_mismatch")
		// Nor is REST a way to buy on an intent alone.
		a.complete(task.id).expectProblems(refusedMandate("mandate_required"), "missing recoverable $.buyer.first_name", "missing recoverable $.buyer.email")
		a.getTask(task.id).expect("input-required")
	}
	s.expectNothingSold(t)
}

func TestAP2TaskIsRefusedInAnotherContext(t *testing.T) {
	s := startAP2Site(t)
	for _, version := range a2aVersions {
		a := s.newAgent(version)
		task, other := a.intend("receitas", nil), a.tell(ap2Turn{context: "outra conversa"}, intending("receitas", nil))
		payment := a.authorized(task, paymentFor(task, "CARD", legacyshop.TokenApproved, nil))
		for _, mixed := range []ap2Turn{{id: task.id, context: other.context}, {id: task.id, context: "nenhuma"}, {id: other.id, context: task.context}, {id: other.id, context: other.id}} {
			for _, content := range []any{"E agora?", payment} {
				a.tell(mixed, content).rpc.expect("error/code", "-32602")
			}
		}
		// A payment finds its task by its cart, and takes no other task's context from it.
		a.tell(ap2Turn{context: other.context}, paymentMandate(paymentFor(task, "pix", "", nil), "")).expect("input-required", "mandate_required")
		for want, names := range map[string][]ap2Turn{task.id: {task, {id: task.id}, {context: task.context}}, other.id: {{context: other.context}, other, {id: other.id}}} {
			for _, named := range names {
				if got := a.tell(named, "E agora?").expect("input-required").id; got != want {
					t.Errorf("the task %q in the context %q is answered by %s; want %s", named.id, named.context, got, want)
				}
			}
		}
	}
	s.expectNothingSold(t)
}
