package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

func TestAnACPSessionIsPatchedUpToAnOrder(t *testing.T) {
	s, p := startACP(t)
	// Repeated ids add up, and the agent's own name and price count for nothing.
	id := p.create(object{"currency": "BRL", "capabilities": object{}, "line_items": []object{{"id": "cafe-500g", "name": "x", "unit_amount": 1}, {"id": "cafe-500g"}}}).
		expect("status", "not_ready_for_payment", "currency", "brl", "buyer", "", "line_items/*/quantity", "2", "line_items/0/unit_amount", "3990",
			"capabilities/payment/handlers/*/id", demoCard, "links/*/type", "privacy_policy terms_of_use return_policy shipping_policy").text("id")
	p.complete(id, acpCard(legacyshop.TokenApproved)).expect("status", "not_ready_for_payment")
	p.update(id, object{"fulfillment_details": acpHome}).
		expect("fulfillment_options/*/id", "pac sedex", "fulfillment_options/*/totals/0/amount", "1500 3000").
		expectMessages("missing recoverable $.buyer.email", "missing recoverable $.selected_fulfillment_options")
	p.update(id, acpShipBy("sedex")).expectMessages("missing recoverable $.buyer.email")
	shown := p.update(id, object{"discounts": object{"codes": []string{"DEZ", "NADA"}}}).
		expect("totals/*/type", "items_base_amount subtotal discount fulfillment total", "totals/*/amount", "7980 7980 798 3000 10182",
			"discounts/applied/*/code", "DEZ", "discounts/rejected/*/code", "NADA", "selected_fulfillment_options/*/option_id", "sedex").
		expectMessages("discount_code_invalid $.discounts.codes[1]", "missing recoverable $.buyer.email")
	if read := p.get(id); string(read.body) != string(shown.body) {
		t.Errorf("it was shown as\n%s\nand is read as\n%s", shown.body, read.body)
	}

	// The buyer may first appear with the payment.
	p.complete(id, with(acpCard(legacyshop.TokenApproved), object{
		"buyer":                 object{"email": "compras@example.com", "company": object{"name": "Acme", "tax_id": "11.222.333/0001-81"}},
		"affiliate_attribution": object{"provider": "rede", "publisher_id": "1"}, "risk_signals": object{"ip_address": "203.0.113.7"},
		"marketing_consents": []object{{"channel": "email", "opted_in": true}},
	})).expectHTTP(http.StatusOK).expect("status", "completed", "order/order_number", "1001", "order/status", "confirmed", "continue_url", "")
	order := s.Shop.Orders()[0]
	if s.orders() != "paid 10182" || order.Buyer.Name != "Ana Silva" || order.Buyer.Document != "11222333000181" || order.Address.Number != "100" ||
		order.Shipping != "sedex" || order.Source != "rede" || !order.WantsOffers {
		t.Errorf("the shop has %+v", s.Shop.Orders())
	}

	p.complete(id, acpCard(legacyshop.TokenApproved)).expect("status", "completed").expectMessages()
	p.update(id, acpLines("ebook", 1)).expect("status", "completed", "line_items/0/item/id", "cafe-500g").expectMessages("conflict")
	p.cancel(id).expectHTTP(http.StatusMethodNotAllowed)
	s.awaitOrders("paid 10182")
	s.expectNowhere(legacyshop.TokenApproved, p.key, p.secret)
}

func TestInACPAbsentKeepsAndNullClears(t *testing.T) {
	s, p := startACP(t)
	id := p.readyToShip("cafe-500g", 1)
	p.update(id, object{"coupons": []string{"DEZ"}, "buyer": object{"phone_number": "11912345678"}})
	p.update(id, object{}).expect("status", "ready_for_payment", "buyer/email", "ana@example.com", "buyer/phone_number", "+5511912345678", "totals/*/amount", "3990 3990 399 1500 5091")
	p.update(id, object{"fulfillment_details": object{"address": with(acpAddress, object{"line_one": "Rua Nova, 7"})}}).
		expect("status", "ready_for_payment", "fulfillment_details/address/line_one", "Rua Nova, 7")
	p.update(id, object{"discounts": nil}).expect("discounts/codes/#", "0", "totals/*/amount", "3990 3990 1500 5490")
	p.update(id, object{"selected_fulfillment_options": nil}).expect("status", "not_ready_for_payment", "fulfillment_options/#", "2", "totals/*/amount", "3990 3990 3990")
	for _, cleared := range []any{nil, object{"address": nil}} {
		p.update(id, with(acpShipBy("pac"), object{"fulfillment_details": acpHome})).expect("status", "ready_for_payment")
		p.update(id, object{"fulfillment_details": cleared}).expect("status", "not_ready_for_payment", "fulfillment_details", "", "fulfillment_options/#", "0")
	}
	p.update(id, object{"buyer": nil}).expect("buyer", "")
	p.update(id, object{"line_items": nil}).expect("status", "not_ready_for_payment", "line_items/#", "0")

	// A completion is no patch: generated clients write null for all that they leave out.
	p.complete(p.ready(), with(acpCard(legacyshop.TokenApproved), object{"buyer": nil, "order_notes": nil, "authentication_result": nil, "risk_signals": nil})).
		expect("status", "completed", "buyer/email", "ana@example.com")
	s.awaitOrders("paid 1999")
}

func TestInACPABadRequestIsAnErrorAndABadSaleAMessage(t *testing.T) {
	s, p := startACP(t, "attempts_per_checkout", "body_size 4096\nattempts_per_checkout")
	for _, c := range []struct {
		payload any
		param   string
	}{
		{`{"line_items":`, ""},
		{nil, ""},
		{`[]`, "$"},
		{with(acpEbook, object{"capabilities": nil}), "$.capabilities"},
		{with(acpEbook, object{"currency": "usd"}), "$.currency"},
		{with(acpEbook, object{"line_items": []object{}}), "$.line_items"},
		{acpBasket("ebook", 0), "$.line_items[0].quantity"},
		{with(acpEbook, object{"buyer": object{"email": 7}}), "$.buyer.email"},
	} {
		p.post(acpSessions, c.payload).expectACPError(http.StatusBadRequest, "invalid_request", c.param)
	}
	p.post(acpSessions, `"`+strings.Repeat("a", 4096)+`"`).expectHTTP(http.StatusRequestEntityTooLarge)
	id := p.ready()
	p.complete(id, object{}).expectACPError(http.StatusBadRequest, "invalid_request", "$.payment_data")
	p.complete(id, with(acpCard("t"), object{"authentication_result": object{"outcome": "authenticated"}})).
		expectACPError(http.StatusBadRequest, "invalid_request", "$.authentication_result.outcome_details")
	const number = "4242424242424242"
	if refused := p.complete(id, acpCard(number)).expectHTTP(http.StatusBadRequest); strings.Contains(string(refused.body), number) {
		t.Errorf("the refusal is %s", refused.body)
	}
	beside := acpPayment(demoCard, legacyshop.TokenApproved, object{"payment_method": object{"number": number}})
	if refused := p.complete(id, beside).expectHTTP(http.StatusBadRequest); !strings.HasPrefix(refused.text("message"), "$.payment_data.payment_method.number ") {
		t.Errorf("the refusal is %s", refused.body)
	}
	s.expectNowhere(number)
	// A company's own number for an order may pass for a card's.
	p.complete(p.ready(), object{"payment_data": object{"purchase_order_number": "4111111111111111"}}).expect("status", "requires_escalation")

	p.create(acpBasket("esgotado", 1)).expect("status", "not_ready_for_payment", "line_items/0/availability_status", "out_of_stock").
		expectMessages("out_of_stock recoverable $.line_items[0]")
	p.create(acpBasket("nada", 1)).expect("status", "not_ready_for_payment").expectMessages("out_of_stock recoverable $.line_items[0]")
	p.create(with(acpEbook, object{"buyer": with(ana, object{"email": "ana@"})})).expect("buyer", "").expectMessages("invalid recoverable $.buyer.email")
	toAcre := object{"address": with(acpAddress, object{"state": "AC", "postal_code": "69900-062"})}
	p.create(with(acpBasket("vaso", 1), object{"fulfillment_details": toAcre})).expectMessages("region_restricted recoverable $.fulfillment_details.address")
	shipped := p.readyToShip("vaso", 1)
	p.update(shipped, object{"fulfillment_groups": []object{{"id": "a"}, {"id": "b"}}}).expectMessages("unsupported recoverable $.selected_fulfillment_options")
	p.update(shipped, acpShipBy("drone")).expect("status", "not_ready_for_payment", "selected_fulfillment_options", "")

	p.complete(id, acpPayment("other", "t", nil)).expect("status", "ready_for_payment").expectMessages(acpDeclined)
	s.control("products/ebook", object{"price": 2500})
	p.complete(id, acpCard(legacyshop.TokenApproved)).expect("status", "ready_for_payment", "totals/*/amount", "2500 2500 2500").expectMessages("conflict recoverable $.totals")
	s.awaitOrders("")
}

func TestAnACPSessionEndsCanceledOrExpired(t *testing.T) {
	s, p := startACP(t, setting("lifetimes {", "checkout 6s", "}")...)
	canceled, idle := p.ready(), p.ready()
	p.post(acpSessions+"/"+canceled+"/cancel", object{"intent_trace": object{"reason_code": "shipping_cost"}}).expect("status", "canceled", "continue_url", "")
	p.awaitStatus(idle, "expired")
	for id, want := range map[string][2]string{canceled: {"canceled", "conflict"}, idle: {"expired", "expired"}} {
		p.complete(id, acpCard(legacyshop.TokenApproved)).expect("status", want[0]).expectMessages(want[1])
		p.update(id, acpLines("ebook", 2)).expect("status", want[0], "line_items/0/quantity", "1").expectMessages(want[1])
		p.cancel(id).expectHTTP(http.StatusMethodNotAllowed)
	}
	s.awaitOrders("")
}

func TestAnACPCartIsReplacedAsAWhole(t *testing.T) {
	_, p := startACP(t)
	id := p.post("/carts", with(acpLines("cafe-500g", 2), object{"buyer": ana})).expectHTTP(http.StatusCreated).
		expect("totals/*/amount", "7980 7980 7980", "buyer/email", "ana@example.com").expectMessages().text("id")
	path := "/carts/" + id
	p.call(http.MethodPut, path, object{"line_items": []object{{"id": "ebook"}, {"id": "esgotado"}}}).
		expect("line_items/*/item/id", "ebook esgotado", "buyer", "").expectMessages("out_of_stock recoverable $.line_items[1]")
	p.call(http.MethodPut, path, object{}).expectACPError(http.StatusBadRequest, "invalid_request", "$.line_items")
	p.call(http.MethodGet, path, nil).expect("totals/*/amount", "1999 1999 1999")
	p.get(id).expectHTTP(http.StatusNotFound)
	p.complete(id, acpCard(legacyshop.TokenApproved)).expectHTTP(http.StatusNotFound)
	p.call(http.MethodGet, "/carts/"+p.ready(), nil).expectHTTP(http.StatusNotFound)

	p.post(path+"/cancel", nil).expectHTTP(http.StatusOK).expect("line_items/#", "2")
	for _, gone := range []reply{p.call(http.MethodGet, path, nil), p.call(http.MethodPut, path, acpLines("ebook", 1)), p.post(path+"/cancel", nil)} {
		gone.expectACPError(http.StatusNotFound, "not_found", "")
	}
}
