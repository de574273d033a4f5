package mapping_test

import (
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/vtex"
)

// startVTEX also plays the part of the gateway that answers VTEX's calls.
func startVTEX(t *testing.T, settings ...string) (platform, *vtex.Shop) {
	return startVTEXWithHookAt(t, "/hook", settings...)
}

func startVTEXWithHookAt(t *testing.T, path string, settings ...string) (v platform, _ *vtex.Shop) {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hook", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /callback/{path...}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(must(v.Acknowledge(strings.Split(r.PathValue("path"), "/")))(t))
	})
	gateway := httptest.NewServer(mux)
	t.Cleanup(gateway.Close)
	shop := vtex.Start(t)
	v = newPlatform(t, mapping.Config{Preset: "vtex", URL: shop.URL, Settings: map[string]string{
		"app_key": vtex.AppKey, "app_token": vtex.AppToken, "callback_url": gateway.URL + "/callback", "webhook_secret": secret,
	}}, settings...)
	h := hostWith("")
	h.WebhookURL = gateway.URL + path
	v.Shop = must(mapping.New(v.config, h))(t)
	return v, shop
}

func vtexBasket() commerce.Basket { return shippedBy("PAC", units(2, vtex.Coffee)) }

func TestVTEXKeepsTheContract(t *testing.T) {
	v, shop := startVTEX(t)
	adaptertest.Run(t, adaptertest.Subject{
		New: v.newShop, Item: vtex.Coffee, Variant: vtex.ShirtM, SoldOut: vtex.SoldOut,
		Drafts: []string{vtex.Inactive, vtex.Hidden, vtex.ShirtGone, vtex.ThirdParty},
		Coupon: "dez", Undeliverable: &inAcre, MayPay: true, Secrets: []string{vtex.AppToken, secret},
		Orders: func() (int, error) { return len(shop.Orders()), nil },
		Stock:  func() (int, error) { return shop.Stock(vtex.Coffee), nil },
		Notes: func(id string) (notes []string, _ error) {
			shop.With(func(s *vtex.Store) {
				notes = slices.Clone(s.Orders[slices.IndexFunc(s.Orders, func(o *vtex.Order) bool { return o.ID == id })].Notes)
			})
			return notes, nil
		},
		Cart: func(handOver adapters.HandOver) (items []commerce.Item, _ error) {
			link, err := url.Parse(handOver.URL)
			if err != nil {
				return nil, err
			}
			for i, id := range link.Query()["sku"] {
				items = append(items, units(must(strconv.Atoi(link.Query()["qty"][i]))(t), id))
			}
			return items, nil
		},
		Notification: func(id string) (adapters.Notification, error) {
			body, err := json.Marshal(vtex.Notification(id))
			return adapters.Notification{Header: http.Header{"Key": {secret}}, Body: body}, err
		},
	})
}

func TestVTEXShowsWhatTheStorefrontDoes(t *testing.T) {
	v, _ := startVTEX(t, "storefront_url", "https://www.loja.example.com.br/")
	found, _ := v.searchAll("torrado", "cafe")
	equal(t, "found", found, []string{"product-2"})
	all, pages := v.searchAll()
	equal(t, "products and pages", []int{len(all), pages}, []int{65, 4})

	const name = "Camiseta de Algodão"
	size := func(id, label string, price commerce.Money) commerce.Variant {
		return commerce.Variant{
			ID: id, SKU: "REF-" + id, GTIN: "789000000000" + id, Title: name + " " + label, Price: price, Available: true,
			Options: []commerce.Option{{Name: "Tamanho", Label: label}},
			Images:  []commerce.Image{{URL: "https://loja.vteximg.com.br/arquivos/ids/" + id + ".jpg", Alt: name}},
		}
	}
	small := size(vtex.ShirtP, "P", 5990)
	equal(t, "the product of a SKU", v.lookUp(vtex.ShirtP, "product-1"), []commerce.Product{{
		ID: "product-1", Handle: "camiseta-de-algodao", Title: name, Description: name + " & mais",
		URL: "https://www.loja.example.com.br/camiseta-de-algodao/p", Categories: []string{"Mercearia", "Bebidas"},
		Images: small.Images, Variants: []commerce.Variant{small, size(vtex.ShirtM, "M", 6490)},
	}})
	equal(t, "350 g at R$ 89,99 a kilo", v.lookUp(vtex.Cheese)[0].Variants[0].Price, 3150)
	equal(t, "what has no price, or no id", len(v.lookUp(vtex.SoldOut, "1 OR 8", "99999999999")), 0)
}

func TestVTEXHandsOverByALink(t *testing.T) {
	v, _ := startVTEX(t, "storefront_url", "https://www.loja.example.com.br")
	handOver := must(v.OpenCart(t.Context(), shippedBy("", units(2, vtex.Coffee), units(1, vtex.Hidden), units(1, vtex.ShirtM))))(t)
	link := must(url.Parse(handOver.URL))(t)
	equal(t, "page", link.Host+link.Path, "www.loja.example.com.br/checkout/cart/add")
	equal(t, "query", link.Query(), url.Values{"sku": {"1", "3"}, "qty": {"2", "1"}, "seller": {"1", "1"}, "sc": {"1"}})
}

func TestVTEXTakesItsSettings(t *testing.T) {
	v, shop := startVTEX(t, "sales_channel", "4", "affiliate", "GNT", "reservation", "3d")
	shop.With(func(s *vtex.Store) { s.SalesChannel = "4" })
	equal(t, "id", v.buy(vtexBasket()).OrderID, "GNT-"+reference)
	equal(t, "reservation", shop.Orders()[0].ShippingData.LogisticsInfo[0].LockTTL, "3d")
	equal(t, "e-mails the buyer", adapters.AbilitiesOf(v.Shop).EmailsBuyer, false)

	for cause, setting := range map[string]string{"rejects the credentials": "app_token", "check affiliate": "affiliate"} {
		v, _ := startVTEX(t, setting, secret)
		failsAs(t, v.placing(v.agree(vtexBasket())), commerce.Misconfigured, cause)
	}
}

func TestVTEXIsOverriddenAsItsManualShows(t *testing.T) {
	v, shop := startVTEX(t)
	v.overridden(overrideIn(t, "vtex")).buy(vtexBasket())
	order := shop.Orders()[0]
	equal(t, "interactions", order.Interactions, []string{"Pix " + pixID + ", checkout chk_1"})
	equal(t, "authorized", order.Authorized, true)
}
