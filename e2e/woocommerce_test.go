package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// wooSale is Caddy before a seeded WooCommerce, and an agent.
type wooSale struct {
	*wootest.Store
	*platform
	// loseHold makes the proxy before the shop drop its answer to the next order.
	loseHold *atomic.Bool
}

func TestWooCommerce(t *testing.T) {
	t.Parallel()
	wootest.Each(t, func(t *testing.T, merchant *wootest.Merchant) {
		t.Logf("WooCommerce %s", merchant.Version)
		store, loseHold := merchant.Seed(), new(atomic.Bool)
		// Polling is as good as off, so that only the shop's webhooks bring news.
		s := newSite(t, "shop 5s", "shop 1m", "order 2s", "order 1h")
		store.RemoveWebhooksLater(s.URLs.Gateway + "/")
		s.replaceShop(fmt.Sprintf("shop woocommerce %s {\nkey %s\nsecret %s\n}", lossyProxy(t, store.URL, loseHold), store.Key, store.Secret))
		s.start()
		for _, scenario := range []struct {
			name string
			run  func(wooSale, *testing.T)
		}{
			{"search finds a variable product", wooSale.search},
			{"a variation with a coupon and shipping is paid by Pix, and stock falls by one", wooSale.purchase},
			{"cancellation restocks", wooSale.cancellation},
			{"the last unit is sold once", wooSale.lastUnit},
			{"a lost reply leaves one order", wooSale.lostReply},
			{"totals equal the storefront's with taxes off", wooSale.totals},
			{"totals equal the storefront's with tax outside the price", func(w wooSale, t *testing.T) { w.Tax(false); w.totals(t) }},
			{"totals equal the storefront's with tax inside the price", func(w wooSale, t *testing.T) { w.Tax(true); w.totals(t) }},
			{"the hand-over opens the same cart", wooSale.handOver},
			{"the order placed in the shop completes the checkout that was handed over", wooSale.tieBack},
		} {
			t.Run(scenario.name, func(sub *testing.T) {
				s.t = sub
				defer func() { s.t = t }()
				p := s.newPlatform()
				p.declare(protocol.CatalogSearch, protocol.CatalogLookup, protocol.NFe)
				scenario.run(wooSale{store.For(sub), p, loseHold}, sub)
			})
		}
	})
}

func lossyProxy(t *testing.T, shop string, lose *atomic.Bool) string {
	target, err := url.Parse(shop)
	check(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: target.Scheme, Host: target.Host})
			// The server closes a body once the answer starts, and the transport, if it
			// has yet to see the body's end, then drops the connection.
			if body, _ := io.ReadAll(r.In.Body); len(body) > 0 {
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
		},
		ModifyResponse: func(response *http.Response) error {
			address := response.Request.URL
			if strings.HasSuffix(address.Path+address.Query().Get("rest_route"), "orders/batch") && lose.Swap(false) {
				return errors.New("lost")
			}
			return nil
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	})
	t.Cleanup(proxy.Close)
	return proxy.URL + target.Path
}

// checkout makes one that is ready, shipped by PAC.
func (w wooSale) checkout(coupons []string, lines ...object) reply {
	w.t.Helper()
	buyer := object{"first_name": "Ana", "last_name": "Silva", "email": w.Email(), "taxpayer_id": object{"kind": "cpf", "value": "123.456.789-09"}}
	created := w.create(object{
		"line_items": lines, "buyer": buyer, "discounts": object{"codes": coupons},
		"fulfillment": shipping(object{"type": "shipping", "destinations": []object{home}}),
	}).expectProblems("missing recoverable $.fulfillment.methods[0].groups[0].selected_option_id")
	return w.update(created.text("id"), object{"fulfillment": shipping(object{"id": "method_1", "groups": []object{{"selected_option_id": w.PAC}}})}).
		expect("status", "ready_for_complete").expectProblems()
}

func (w wooSale) charge(checkout reply) reply {
	w.t.Helper()
	return w.persist(w.completion(checkout.text("id"))).expect("status", "complete_in_progress")
}

func (w wooSale) want(what, want string, got ...any) {
	w.t.Helper()
	text := strings.TrimSpace(fmt.Sprintln(got...))
	if text != want {
		w.t.Fatalf("%s: %s; want %s", what, text, want)
	}
	w.t.Logf("%s: %s", what, text)
}

func totalOf(r reply) commerce.Money {
	amounts := strings.Fields(r.text("totals/*/amount"))
	total, _ := strconv.Atoi(amounts[len(amounts)-1])
	return commerce.Money(total)
}

func (w wooSale) search(*testing.T) {
	w.Product("Camiseta Básica Oculta", object{"regular_price": "10", "catalog_visibility": "hidden"})
	w.Product("Camiseta Básica Rascunho", object{"regular_price": "10", "status": "draft"})
	found := w.catalog("search", object{"query": "basica m " + w.Tag + " CAMISETAS"}).expect("products/*/id", w.Shirt, "products/0/variants/0/id", w.Medium)
	w.want(`"basica m CAMISETAS", beside a hidden and a draft match, finds`, "Camiseta Básica - M 6490",
		strings.Replace(found.text("products/0/variants/0/title"), " "+w.Tag, "", 1), found.text("products/0/variants/0/price/amount"))
	w.catalog("lookup", object{"ids": []string{w.Tag + "-CAFE"}}).expect("products/*/id", w.Coffee)
}

func (w wooSale) purchase(*testing.T) {
	stock := w.Stock(w.Medium)
	checkout := w.checkout([]string{w.Coupon}, line(w.Medium, 1))
	w.want("item, coupon, shipping, total", "6490 -649 1500 7341", checkout.text("totals/*/amount"))
	campaign := object{"attribution": object{"campaign_source": "revista"}}
	charged := w.persist(w.signed(http.MethodPost, sessions+"/"+checkout.text("id")+"/complete", with(withPix, campaign), newKey()))
	held := w.Orders()[0]
	w.want("the shop's order while the Pix is unpaid", "on-hold 73.41", held.Status, held.Total)
	w.site.pay(charged)
	id := w.awaitWebhook(1).expect("checkout_id", checkout.text("id"), "label", strconv.Itoa(held.ID)).text("label")
	paid := w.Order(id)
	w.want("once paid, with the Pix's id", "processing 73.41 true", paid.Status, paid.Total, strings.HasPrefix(paid.Transaction, "E"))
	w.want("the checkout", "completed", w.get(sessions+"/"+checkout.text("id")).text("status"))
	w.want("units taken from stock", "1", stock-w.Stock(w.Medium))

	w.want("the order's origin", "revista", w.Field(id, "_wc_order_attribution_utm_source"))

	tracking := []object{
		{"key": "_correios_tracking_code", "value": "AA123456789BR"},
		{"key": "nfe", "value": []object{{"status": "aprovado", "chave_acesso": accessKey}}},
	}
	w.Call("POST", "orders/"+id, object{"status": "completed", "meta_data": tracking}, nil)
	w.want("the agent is told, after the shop's webhook", "shipped AA123456789BR",
		w.awaitWebhook(2).text("fulfillment/events/0/type"), w.awaitWebhook(2).text("fulfillment/events/0/tracking_number"))
	w.want("with the NF-e", accessKey, w.awaitWebhook(2).text("nfe/access_key"))
}

func (w wooSale) cancellation(*testing.T) {
	stock := w.Stock(w.Coffee)
	id := w.charge(w.checkout(nil, line(w.Coffee, 3))).text("id")
	w.want("order and units taken while unpaid", "on-hold 3", w.Orders()[0].Status, stock-w.Stock(w.Coffee))
	w.cancel(id).expect("status", "canceled")
	w.want("after the agent cancels", "cancelled 0", w.Orders()[0].Status, stock-w.Stock(w.Coffee))
}

func (w wooSale) lastUnit(*testing.T) {
	last, orders := w.Product("Vaso", object{"regular_price": "100", "stock_quantity": 1}), len(w.Orders())
	var requests []*http.Request
	for range 3 {
		requests = append(requests, w.completion(w.checkout(nil, line(last, 1)).text("id")))
	}
	var buyers sync.WaitGroup
	var charged, refused atomic.Int32
	for _, request := range requests {
		buyers.Go(func() {
			switch answer, _ := w.try(request); {
			case answer.pixCode() != "":
				charged.Add(1)
			case strings.Contains(answer.text("messages/*/code"), "out_of_stock"):
				refused.Add(1)
			}
		})
	}
	buyers.Wait()
	w.want("of three buyers at once, charged and told out_of_stock", "1 2", charged.Load(), refused.Load())
	w.want("new orders and stock left", "1 0", len(w.Orders())-orders, w.Stock(last))
}

func (w wooSale) lostReply(*testing.T) {
	orders, stock := len(w.Orders()), w.Stock(w.Coffee)
	checkout := w.checkout(nil, line(w.Coffee, 1))
	w.loseHold.Store(true)
	w.site.pay(w.charge(checkout))
	w.awaitWebhook(1)
	w.want("the reply to the order was dropped", "true", !w.loseHold.Load())
	now := w.Orders()
	w.want("new orders, status and units taken", "1 processing 1", len(now)-orders, now[0].Status, stock-w.Stock(w.Coffee))
}

func (w wooSale) totals(t *testing.T) {
	checkout := w.checkout([]string{w.Coupon}, line(w.Coffee, 3), line(w.Small, 1), line(w.Ebook, 2))
	cart := w.Browser().Fill(commerce.Basket{
		Items:   []commerce.Item{{ID: w.Coffee, Quantity: 3}, {ID: w.Small, Quantity: 1}, {ID: w.Ebook, Quantity: 2}},
		Coupons: []string{w.Coupon}, Address: &commerce.Address{State: "SP", PostalCode: "01310100"}, ShippingOption: w.PAC,
	}).Cart()
	t.Logf("the agent sees %s: %s", checkout.text("totals/*/type"), checkout.text("totals/*/amount"))
	t.Logf("the storefront's cart: %s, of which tax %s", cart.Total.Decimal(), cart.Tax.Decimal())
	w.charge(checkout)
	charges := w.site.Bank.Charges()
	w.want("checkout, order and Pix", strings.TrimSpace(strings.Repeat(cart.Total.Decimal()+" ", 3)),
		totalOf(checkout).Decimal(), w.Orders()[0].Total, charges[len(charges)-1].Amount.Decimal())
	w.cancel(checkout.text("id")).expect("status", "canceled")
}

func (w wooSale) handOver(t *testing.T) {
	checkout := w.checkout([]string{w.Coupon}, line(w.Coffee, 2), line(w.Medium, 1))
	address, cookies := openPage(t, checkout.text("continue_url")).handOver()
	cart := w.Browser().Follow(w.site.URLs.Gateway, adapters.HandOver{URL: address, Cookies: cookies}).Cart()
	if !strings.HasPrefix(w.Home, "http://127.0.0.1:") {
		// The gateway is on another hostname, from which an old release takes one line.
		w.want("units on the first line of the browser's cart", "2", cart.Items[0].Quantity)
		return
	}
	w.want("lines, coupons, CEP and total of the browser's cart", "2 1 01310100 "+totalOf(checkout).Decimal(),
		len(cart.Items), len(cart.Coupons), cart.PostalCode, cart.Total.Decimal())
}
