package mapping_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

const demoFile = "../../examples/demo/shop.yaml"

var demoSettings = map[string]string{"token": secret, "webhook_secret": "<assinatura>"}

type demo struct {
	*mapping.Shop
	backend *legacyshop.Shop
}

func startDemo(t *testing.T) demo {
	backend := legacyshop.New(legacyshop.Options{Token: secret, WebhookSecret: demoSettings["webhook_secret"]})
	server := httptest.NewServer(backend)
	t.Cleanup(server.Close)
	t.Cleanup(backend.Close)
	return demo{must(mapping.New(mapping.Config{File: demoFile, URL: server.URL, Settings: demoSettings}, host.System()))(t), backend}
}

func (d demo) control(t *testing.T, path, body string) {
	t.Helper()
	reply := httptest.NewRecorder()
	d.backend.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/control/"+path, strings.NewReader(body)))
	equal(t, "the control's status", reply.Code, http.StatusOK)
}

func coffee() commerce.Basket {
	return commerce.Basket{
		Items: []commerce.Item{{ID: "cafe-500g", Quantity: 30}}, Coupons: []string{"dez"},
		Buyer: ana, Address: &paulista, ShippingOption: "pac",
	}
}

func TestDemoQuote(t *testing.T) {
	shop, basket := startDemo(t), coffee()
	basket.Items = append(basket.Items, commerce.Item{ID: "vaso", Quantity: 2}, commerce.Item{ID: "nada", Quantity: 1})
	basket.Coupons = append(basket.Coupons, "CEM")
	quote := must(shop.Quote(t.Context(), basket, &adapters.MemoryState{}))(t)
	equal(t, "problems", summaries(quote.Problems),
		[]string{"item_unavailable item nada", "out_of_stock item vaso", "discount_code_invalid coupon CEM warning"})
	quote.Problems = nil
	equal(t, "quote", quote, commerce.Quote{
		Items:         []commerce.QuotedItem{{ID: "cafe-500g", Title: "Café Torrado 500g", Quantity: 30, UnitPrice: 3990, Subtotal: 119700}},
		Discounts:     []commerce.Discount{{Code: "dez", Title: "Cupom DEZ", Amount: 11970}},
		NeedsShipping: true,
		ShippingOptions: []commerce.ShippingOption{
			{ID: "pac", Title: "PAC", Description: "7 dias úteis", Price: 1500},
			{ID: "sedex", Title: "SEDEX", Description: "2 dias úteis", Price: 3000},
		},
		Shipping: 1500, Total: 109230,
	})
}

func TestDemoLeavesWineToItsOwnPages(t *testing.T) {
	shop, purchase := startDemo(t), purchaseOf(coffee())
	purchase.Basket.Items = []commerce.Item{{ID: "vinho", Quantity: 1}}
	quote := must(shop.Quote(t.Context(), purchase.Basket, purchase.State))(t)
	equal(t, "subtotal", quote.Subtotal(), 7990)
	equal(t, "problems", quote.Problems, []commerce.Problem{
		{Code: "age_check", Severity: commerce.NeedsBuyerInput, Message: "Confirme no site da loja que você tem 18 anos ou mais."},
	})
	_, err := shop.Place(t.Context(), purchase)
	failsAs(t, err, commerce.Refused)
}

func TestDemoSellsDigitalGoodsWithoutAnAddress(t *testing.T) {
	shop, purchase := startDemo(t), purchaseOf(commerce.Basket{Items: []commerce.Item{{ID: "ebook", Quantity: 1}}, Buyer: ana})
	equal(t, "needs shipping", must(shop.Quote(t.Context(), purchase.Basket, purchase.State))(t).NeedsShipping, false)
	equal(t, "total", must(shop.Place(t.Context(), purchase))(t).Total, 1999)
}

func TestDemoOrderFromPlaceToShipment(t *testing.T) {
	shop, purchase, ctx := startDemo(t), purchaseOf(coffee()), t.Context()
	notifications := make(chan adapters.Notification, 1)
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		notifications <- adapters.Notification{Header: r.Header, Body: body}
	}))
	defer gateway.Close()
	shop.backend.SetWebhookURL(gateway.URL)

	order := must(shop.Place(ctx, purchase))(t)
	equal(t, "order", order, commerce.ShopOrder{ID: "1001", Status: commerce.OrderHeld, Total: 109230})
	purchase.OrderID, purchase.Payment = order.ID, &commerce.Payment{Method: "pix", ID: "E1", Amount: order.Total}
	succeed(t, shop.MarkPaid(ctx, purchase))
	failsAs(t, shop.Cancel(ctx, purchase), commerce.Refused)
	equal(t, "the merchant's view", shop.backend.Orders(), []legacyshop.Order{{
		ID: "1001", Status: "paid", Total: 109230, Reference: reference, Note: "Pedido feito pelo agente " + agent,
		Buyer:    legacyshop.Buyer{Name: "Ana Lima", Email: ana.Email, Document: ana.TaxID, Phone: ana.Phone},
		Address:  legacyshop.Address{Street: "Av. Paulista", Number: "1000", District: "Bela Vista", City: "São Paulo", State: "SP", PostalCode: "01310-100"},
		Shipping: "pac", PaymentID: "E1", PaymentAmount: "R$ 1.092,30",
	}})

	shop.control(t, "orders/1001", `{"status": "shipped", "tracking": "AA1BR"}`)
	equal(t, "changed orders", must(shop.ChangedOrders(<-notifications))(t), []string{"1001"})
	equal(t, "order", must(shop.Order(ctx, purchase))(t), commerce.ShopOrder{
		ID: "1001", Status: commerce.OrderShipped, Total: 109230,
		Shipments: []commerce.Shipment{{TrackingNumber: "AA1BR", TrackingURL: "https://rastreio.example/AA1BR"}},
	})
}

func TestDemoCanceledOrderRefusesItsPayment(t *testing.T) {
	shop, purchase := startDemo(t), purchaseOf(coffee())
	purchase.OrderID = must(shop.Place(t.Context(), purchase))(t).ID
	succeed(t, shop.Cancel(t.Context(), purchase))
	purchase.Payment = &commerce.Payment{Method: "pix", ID: "E1", Amount: 109230}
	failsAs(t, shop.MarkPaid(t.Context(), purchase), commerce.Refused)
}

func TestDemoPlaceFailures(t *testing.T) {
	shop, purchase, ctx := startDemo(t), purchaseOf(coffee()), t.Context()
	place := func(purchase adapters.Purchase, kind commerce.FailureKind, exists bool) []string {
		t.Helper()
		_, err := shop.Place(ctx, purchase)
		problems := failsAs(t, err, kind).Problems
		_, found, err := shop.Find(ctx, purchase)
		succeed(t, err)
		equal(t, "found", found, exists)
		return summaries(problems)
	}
	soldOut, acre := purchase, purchase
	soldOut.Basket.Items = []commerce.Item{{ID: "esgotado", Quantity: 1}}
	acre.Basket.Address = &commerce.Address{State: "AC", PostalCode: "69900000"}
	equal(t, "problems", place(soldOut, commerce.Refused, false), []string{"out_of_stock item esgotado"})
	equal(t, "problems", place(acre, commerce.Refused, false), []string{"address_undeliverable address"})

	shop.control(t, "faults", `{"operation": "place", "mode": "error"}`)
	place(purchase, commerce.NothingHappened, false)
	shop.control(t, "faults", `{"operation": "place", "mode": "drop_reply"}`)
	place(purchase, commerce.UnknownOutcome, true)
	equal(t, "orders", len(shop.backend.Orders()), 1)
}

func TestDemoKeepsTheContract(t *testing.T) {
	backend := legacyshop.New(legacyshop.Options{Token: secret, WebhookSecret: demoSettings["webhook_secret"]})
	server := httptest.NewServer(backend)
	defer server.Close()
	get := func(address string) string {
		reply := httptest.NewRecorder()
		backend.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, address, nil))
		return reply.Body.String()
	}
	adaptertest.Run(t, adaptertest.Subject{
		New: func(h host.Host) (adapters.Shop, error) {
			return mapping.New(mapping.Config{File: demoFile, URL: server.URL, Settings: demoSettings}, h)
		},
		Item: "cafe-500g", Variant: "camiseta-m", Digital: "ebook", SoldOut: "esgotado", Drafts: []string{"oculto", "rascunho"}, Coupon: "DEZ",
		Undeliverable: &commerce.Address{State: "AC", PostalCode: "69900000"},
		Secrets:       []string{secret, demoSettings["webhook_secret"]},
		Orders:        func() (int, error) { return len(backend.Orders()), nil },
		Stock:         func() (int, error) { return int(backend.Stock("cafe-500g")), nil },
		Notes:         func(orderID string) ([]string, error) { return backend.Memos(orderID), nil },
		Cart: func(handOver adapters.HandOver) (items []commerce.Item, _ error) {
			for _, row := range regexp.MustCompile(`<tr id="(.+?)"><td>.+?</td><td>(\d+)<`).FindAllStringSubmatch(get(handOver.URL), -1) {
				quantity, _ := strconv.Atoi(row[2])
				items = append(items, commerce.Item{ID: row[1], Quantity: quantity})
			}
			return items, nil
		},
		Buy: func(handOver adapters.HandOver) (string, error) {
			form := url.Values{"nome": {"Ana"}, "email": {ana.Email}, "cep": {"01310-100"}, "endereco": {paulista.Line1}, "frete": {"pac"}}
			for _, input := range regexp.MustCompile(`type="hidden" name="(.+?)" value="(.*?)"`).FindAllStringSubmatch(get(handOver.URL), -1) {
				form.Add(input[1], input[2])
			}
			response, err := server.Client().PostForm(server.URL+"/carrinho", form)
			if err != nil {
				return "", err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return "", errors.New(response.Status)
			}
			orders := backend.Orders()
			return orders[len(orders)-1].ID, nil
		},
		SetStatus: func(orderID string, status commerce.OrderStatus) error {
			demo{backend: backend}.control(t, "orders/"+orderID, `{"status": "`+string(status)+`"}`)
			return nil
		},
		Notification: func(orderID string) (adapters.Notification, error) {
			body, signature := []byte(`{"pedido":"`+orderID+`"}`), hmac.New(sha256.New, []byte(demoSettings["webhook_secret"]))
			signature.Write(body)
			return adapters.Notification{Header: http.Header{"X-Assinatura": {hex.EncodeToString(signature.Sum(nil))}}, Body: body}, nil
		},
		MayPay: true,
	})
}
