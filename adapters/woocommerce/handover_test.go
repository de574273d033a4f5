package woocommerce_test

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func handOver(r *rig) {
	// Before 10.0 the checkout page reserves stock, which the recordings would not show.
	mug := r.Product("Caneca", object{"regular_price": "39.90"})
	parent := r.Product("Avental", object{"type": "variable", "attributes": []object{wootest.Attribute("Cor", "Azul")}})
	var variation struct {
		ID int `json:"id"`
	}
	r.Call("POST", "products/"+parent+"/variations?_fields=id", object{"regular_price": "64.90", "attributes": []object{{"name": "Cor", "option": "Azul"}}}, &variation)
	apron := fmt.Sprint(variation.ID)
	basket := r.basket(mug, 2, apron, 1, "987654321", 1)
	basket.Extras.Attribution = map[string]string{"campaign_source": "google"}
	basket.Coupons, basket.ShippingOption = []string{r.Coupon}, r.SEDEX
	arrives := func(gateway string) wootest.Cart {
		r.host.PublicURL = gateway
		handOver := must(r.restart().shop.OpenCart(r.t.Context(), basket))(r.t)
		r.expect("google", must(url.Parse(handOver.URL))(r.t).Query().Get("utm_source"))
		return r.Browser().Follow(gateway, handOver).Cart()
	}
	items, coupons := fmt.Sprintf("[{%s 2} {%s 1}]", mug, apron), "["+strings.ToLower(r.Coupon)+"]"
	gateways := []string{r.Home}
	if home := must(url.Parse(r.Home))(r.t); net.ParseIP(home.Hostname()) == nil {
		gateways = append(gateways, home.Scheme+"://agentes."+home.Host)
	}
	for _, gateway := range gateways {
		cart := arrives(gateway)
		r.expect(items+" "+coupons+" 01310100 R$ 160,23", cart.Items, cart.Coupons, cart.PostalCode, cart.Total)
	}

	const unrelated = "https://agentes.outro.example"
	cart := arrives(unrelated)
	if !strings.HasPrefix(r.Version, "8.") && !strings.HasPrefix(r.Version, "9.") {
		r.expect(items+" "+coupons+" ", cart.Items, cart.Coupons, cart.PostalCode)
		return
	}
	if strings.Contains(r.log.String(), "a grouped product") {
		r.expect("[{"+mug+" 2}]", cart.Items)
	} else {
		r.expect(items, cart.Items)
	}
	r.Product("Conjunto", object{"type": "grouped", "status": "draft"})
	cart = arrives(unrelated)
	r.expect(items+" []", cart.Items, cart.Coupons)
}

func TestCookiesGoNoWiderThanTheyMust(t *testing.T) {
	r := fakeRig(t, wootest.Options{Home: "https://www.loja.com.br", TrustsProxy: true})
	for gateway, want := range map[string]string{
		"https://WWW.loja.com.br:8443":    "[ 172800 true]",
		"https://agentes.loja.com.br":     "[loja.com.br 3600 true]",
		"https://agentes.www.loja.com.br": "[www.loja.com.br 3600 true]",
		"https://loja.com.br":             "[loja.com.br 3600 true]",
		"https://outraloja.com.br":        "[]",
		"":                                "[]",
	} {
		r.host.PublicURL = gateway
		var got []any
		for _, cookie := range must(r.restart().shop.OpenCart(t.Context(), r.basket(r.Coffee, 1)))(t).Cookies {
			got = append(got, cookie.Domain, cookie.MaxAge, cookie.Secure)
		}
		r.expect(gateway+" "+want, gateway, got)
	}
}

func TestAHandOverOfNothingLeadsToTheCartPage(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	handOver := must(r.shop.OpenCart(t.Context(), r.basket("987654321", 1)))(t)
	r.expect(r.Home+"/cart/ []", handOver.URL, handOver.Cookies)
}

func TestWithoutThePagesLinksNothingIsAddedTwice(t *testing.T) {
	r := newRig(t, wootest.NewFake(t, wootest.Options{Version: wootest.Version8}).Merchant(t).Seed())
	for gateway, query := range map[string]string{r.Home: "page_id=7", "https://outro.example": "add-to-cart=" + r.Coffee + "&quantity=2"} {
		r.host.PublicURL = gateway
		r.once("GET /wp/v2/pages", answer(http.StatusUnauthorized, `{"code":"rest_not_logged_in"}`))
		handOver := must(r.restart().shop.OpenCart(t.Context(), r.basket(r.Coffee, 2)))(t)
		r.expect(r.Home+"/?"+query+" [{"+r.Coffee+" 2}]", handOver.URL, r.Browser().Follow(gateway, handOver).Cart().Items)
	}
}
