package woocommerce_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func refunds(r *rig) {
	purchase := r.paid(r.basket(r.Coffee, 1))
	stock := r.Stock(r.Coffee)
	refund := func(id string, amount commerce.Money) error {
		return r.shop.RecordRefund(r.t.Context(), purchase, commerce.Refund{ID: id, Amount: amount, Reason: "Devolução"})
	}
	r.once("POST orders/"+purchase.OrderID+"/refunds", loseReply)
	r.expectFailure(refund("D-12", 1000), commerce.UnknownOutcome, "")
	r.expect("<nil> paid R$ 10,00", refund("D-12", 1000), r.read(purchase).Status, r.read(purchase).Refunded)
	r.edit("orders/"+purchase.OrderID, object{"status": "cancelled"})
	stock++
	r.expect("<nil> canceled R$ 11,00", refund("D-3", 100), r.read(purchase).Status, r.read(purchase).Refunded)
	r.expectFailure(refund("D-2", 4391), commerce.Refused, "cannot_create_order_refund")
	r.expect("<nil> refunded 0", refund("D-1", 4390), r.read(purchase).Status, r.Stock(r.Coffee)-stock)
}

func testOrder(r *rig) {
	stock, purchase := r.Stock(r.Coffee), r.purchase(r.basket(r.Coffee, 1))
	purchase.Test, purchase.Method.Kind, purchase.Payment = true, "card", &commerce.Payment{Method: "card", ID: "pi_1"}
	purchase.OrderID = must(r.shop.Place(r.t.Context(), purchase))(r.t).ID
	r.expect("<nil> paid []", r.shop.MarkPaid(r.t.Context(), purchase), r.read(purchase).Status, r.read(purchase).Notes)
	r.expect("bcp_card [yes]", r.Order(purchase.OrderID).Method, r.fields(purchase.OrderID, "bcp_", "test"))
	r.expect("<nil> canceled 0", r.shop.Cancel(r.t.Context(), purchase), r.read(purchase).Status, stock-r.Stock(r.Coffee))

	// Unrecorded, as the fake writes none of the shop's own notes.
	merchant, notes := r.Merchant.For(r.t), []object{}
	merchant.Transport = http.DefaultTransport
	merchant.Call("GET", "orders/"+purchase.OrderID+"/notes", nil, &notes)
	r.expect("true", strings.Contains(fmt.Sprint(notes), "Pedido de teste"))
}

func following(r *rig) {
	purchase := r.paid(r.basket(r.Coffee, 1))
	route := "orders/" + purchase.OrderID
	for _, note := range []object{
		{"note": "Nota fiscal emitida.\nChave: 123", "customer_note": true},
		{"note": "Cliente difícil"},
		{"note": "Saiu <strong>hoje</strong> &amp; chega logo", "customer_note": true},
	} {
		r.edit(route+"/notes", note)
	}
	r.edit(route, object{"status": "completed", "meta_data": []object{
		{"key": "_correios_tracking_code", "value": "AA123456789BR,AA987654321BR"},
		{"key": "melhorenvio_status_v2", "value": object{"status": "posted", "tracking": "ME123"}},
		{"key": "_wc_shipment_tracking_items", "value": []object{
			{"tracking_provider": "", "custom_tracking_provider": "Loggi", "tracking_number": "L1", "custom_tracking_link": "https://loggi.example/L1"},
			{"tracking_provider": "jadlog", "tracking_number": 12345, "custom_tracking_link": "javascript:alert(1)"},
			{"tracking_provider": "correios", "tracking_number": "AA123456789BR"},
		}},
	}})
	o := r.read(purchase)
	r.expect(`shipped ["Nota fiscal emitida.\nChave: 123" "Saiu hoje & chega logo"]`, o.Status, fmt.Sprintf("%q", o.Notes))
	r.expect("[{AA123456789BR https://www.linkcorreios.com.br/?id=AA123456789BR Correios} {AA987654321BR https://www.linkcorreios.com.br/?id=AA987654321BR Correios} "+
		"{ME123 https://melhorrastreio.com.br/rastreio/ME123 Melhor Envio} {L1 https://loggi.example/L1 Loggi} {12345  jadlog}]", o.Shipments)

	r.Call("DELETE", route+"?_fields=id", nil, nil)
	r.expect("canceled", r.read(purchase).Status)
	r.Call("DELETE", route+"?_fields=id&force=true", nil, nil)
	_, err := r.shop.Order(r.t.Context(), purchase)
	r.expectFailure(err, commerce.Refused, "no order")
	r.expect("absent", r.find(purchase))
}

func TestTheShopsOwnStatuses(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.config.Statuses = map[string]string{"wc-Enviado": "shipped", "completed": "delivered"}
	r.restart()
	purchase := r.placed(r.basket(r.Coffee, 1))
	for _, step := range [][2]string{{"analise", "held"}, {"processing", "paid"}, {"separacao", "paid"}, {"enviado", "shipped"}, {"completed", "delivered"}} {
		r.edit("orders/"+purchase.OrderID, object{"status": step[0]})
		r.expect(step[0]+" "+step[1], step[0], r.read(purchase).Status)
	}
}

func TestAnotherPurchasesOrderIsNeverChanged(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	purchase := r.placed(r.basket(r.Coffee, 1))
	purchase.Reference = strings.Repeat("f", 32)
	r.expectFailure(r.shop.MarkPaid(t.Context(), purchase), commerce.Refused, "no order")
	r.expectFailure(r.shop.Cancel(t.Context(), purchase), commerce.Refused, "no order")
	r.expectFailure(r.shop.RecordRefund(t.Context(), purchase, commerce.Refund{ID: "D", Amount: 1}), commerce.Refused, "no order")
	r.expect("on-hold", r.Order(purchase.OrderID).Status)
}

func TestAChangeThatTheShopIgnoresIsNoSuccess(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	purchase := r.placed(r.basket(r.Coffee, 1))
	r.once("POST orders/"+purchase.OrderID, answer(200, string(sharedRecording(t, "10.0.2/rest-order-set-paid-on-hold-ignored").Response.Body)))
	r.expectFailure(r.shop.MarkPaid(t.Context(), purchase), commerce.UnknownOutcome, `"on-hold" after the change`)
}
