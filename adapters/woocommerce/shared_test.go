package woocommerce_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

type sharedExchange struct {
	Request struct {
		Method  string            `json:"method"`
		Path    string            `json:"path"`
		Headers map[string]string `json:"headers"`
		Body    jsontext.Value    `json:"body"`
		RawBody string            `json:"raw_body"`
	} `json:"request"`
	Response struct {
		Status int            `json:"status"`
		Body   jsontext.Value `json:"body"`
	} `json:"response"`
}

func sharedRecording(t *testing.T, name string) (e sharedExchange) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile(testenv.Shared(t, "recordings/woocommerce/"+name+".json")))(t), &e); err != nil {
		t.Fatal(err)
	}
	return e
}

// recordedShop is the shop of the shared recordings, as far as they show it.
const recordedShop = `
12 products {"name":"Café Torrado 500g","regular_price":"39.90","stock_quantity":500}
14 products {"name":"Camiseta Básica","type":"variable","attributes":[{"name":"Tamanho","options":["P","M"]}]}
16 products/14/variations {"regular_price":"59.90","stock_quantity":500,"attributes":[{"name":"Tamanho","option":"M"}]}
18 products {"name":"Boné","type":"variable","attributes":[{"name":"Cor do Botão","options":["Azul"]}]}
19 products/18/variations {"regular_price":"35"}
20 products {"name":"Curso de Barista Online","regular_price":"1299","virtual":true}
21 products {"name":"Moedor Última Unidade","regular_price":"149","stock_quantity":1}
22 products {"name":"Chaleira Esgotada","regular_price":"89","stock_quantity":0}
25 coupons {"code":"DEZ","amount":"10"}
26 coupons {"code":"MENOS15","amount":"15","minimum_amount":"1000"}
27 coupons {"code":"VENCIDO","amount":"10","date_expires":"2020-01-01"}
1 shipping/zones {}
1 shipping/zones/1/methods {"method_id":"flat_rate","settings":{"title":"Motoboy","cost":"12.50"}}
3 shipping/zones/1/methods {"method_id":"local_pickup","settings":{"title":"Retirar na loja"}}
1 shipping/zones/1/locations [{"code":"01*"}]
2 shipping/zones {}
2 shipping/zones/2/locations [{"code":"BR:SP"},{"code":"BR:RJ"}]
4 shipping/zones/2/methods {"method_id":"flat_rate","settings":{"title":"PAC","cost":"22.90"}}
5 shipping/zones/2/methods {"method_id":"flat_rate","settings":{"title":"SEDEX","cost":"38"}}`

// Each story is played on one cart.
func TestTheFakeAnswersAsTheSharedRecordingsDo(t *testing.T) {
	for _, story := range []string{
		"10.0.2 cart-new cart-add-item cart-add-variation cart-update-customer cart-select-rate cart-select-rate-unknown cart-apply-coupon " +
			"cart-coupon-error-duplicate cart-coupon-error-expired cart-coupon-error-minimum cart-coupon-error-unknown cart-add-error-any-variation " +
			"cart-add-error-out-of-stock cart-add-error-over-stock cart-add-error-parent cart-add-error-unknown cart-address-bad-cep",
		"10.0.2 cart-new cart-add-token-without-nonce cart-address-cep-only cart-address-cep-state cart-address-no-rates",
		"10.0.2 cart-add-no-token-401 batch-stale-nonce cart-get-invalid-token checkout-draft-empty-cart cart-virtual-only",
		"10.0.2 batch-nonce-no-token",
		"10.0.2 cart-new batch-price-basket",
		"10.0.2 rest-order-404 rest-order-batch-item-error webhook-create",
		"8.9.3 cart-add-token-without-nonce cart-virtual-only",
		"8.9.3 batch-nonce-no-token",
	} {
		names := strings.Fields(story)
		merchant := wootest.NewFake(t, wootest.Options{Version: names[0]}).Merchant(t)
		player := merchant.Player()
		for line := range strings.Lines(strings.TrimSpace(recordedShop)) {
			parts := strings.SplitN(line, " ", 3)
			player.Play(wootest.Exchange{Method: "POST", Route: "/wc/v3/" + parts[1], Request: []byte(parts[2]), Answer: []byte(`{"id":` + parts[0] + `}`)})
		}
		for _, name := range names[1:] {
			recorded := sharedRecording(t, names[0]+"/"+name)
			request := recorded.Request
			for _, difference := range player.Play(wootest.Exchange{
				Method: request.Method, Route: strings.TrimPrefix(request.Path, "/wp-json"), Request: request.Body, NewToken: "CART_TOKEN",
				Token: request.Headers["Cart-Token"], Nonce: request.Headers["Nonce"], Status: recorded.Response.Status, Answer: recorded.Response.Body,
			}) {
				t.Errorf("%s/%s: %s", names[0], name, difference)
			}
		}
	}
}

func TestTheFakeSignsAsTheRealShopDid(t *testing.T) {
	delivery := sharedRecording(t, "10.0.2/webhook-order-updated").Request
	if got := wootest.Sign("example-webhook-secret", []byte(delivery.RawBody)); got != delivery.Headers["X-WC-Webhook-Signature"] {
		t.Errorf("the signature is %s", got)
	}
}

// The fake has no fixed coupons and no titles with every kind of entity.
func TestTheAdapterReadsTheSharedRecordings(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	r.quote(r.basket(r.Ebook, 1))
	step := `{"status":200,"headers":{"Cart-Token":"T"},"body":` + string(sharedRecording(t, "10.0.2/flow-1-cart").Response.Body) + `}`
	basket := r.basket("12", 2, "16", 1, "21", 1)
	basket.Buyer.Email = "joao@comprador.example"
	basket.Coupons, basket.ShippingOption = []string{"UNICO", "DEZ"}, "flat_rate:1"
	r.once("POST batch", answer(207, `{"responses":[`+strings.Repeat(step+",", 6)+step+`]}`))
	q := r.quote(basket)
	r.expect("R$ 267,33 R$ 10,48 [{UNICO Cupom UNICO R$ 5,00} {DEZ Cupom DEZ R$ 28,87}] []", q.Total, q.Items[0].Discount, q.Discounts, q.Fees)

	r.once("GET products", func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		r.once("GET products", answer(200, string(sharedRecording(t, "10.0.2/catalog-list").Response.Body)))
		return answer(200, `[{"id":13,"status":"publish","catalog_visibility":"visible"}]`)(request, network)
	})
	products := r.candidates(adapters.Query{})
	r.expect("1 Pão de Açúcar & Canela “Vovó” – 1kg R$ 19,99 R$ 24,90", len(products), products[0].Title, products[0].Variants[0].Price, products[0].Variants[0].ListPrice)
}
