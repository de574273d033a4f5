package wootest

import (
	"encoding/json/v2"
	"net/http"
	"net/url"
	"strings"
)

const (
	// transferMethod is WooCommerce's own bank transfer, which puts an order on hold.
	transferMethod = "bacs"
	// attributionExtension is the member in which the checkout page tells where the buyer came from.
	attributionExtension = "woocommerce/order-attribution"
)

// AcceptTransfers lets buyers in the storefront pay by bank transfer, until the test ends.
func (m *Merchant) AcceptTransfers() {
	m.t.Helper()
	route, before := "payment_gateways/"+transferMethod+"?_fields=enabled", object{}
	m.Call("GET", route, nil, &before)
	m.Call("POST", route, object{"enabled": true}, nil)
	m.t.Cleanup(func() { m.Call("POST", route, before, nil) })
}

// Buy orders the browser's cart in the block checkout, and returns the order's id. It
// needs [Merchant.AcceptTransfers].
func (b *Browser) Buy(email string) string {
	b.m.t.Helper()
	b.Cart() // for the nonce
	return b.m.orderIn(b.fetch(http.MethodPost, b.m.Home+"/index.php?rest_route=/wc/store/v1/checkout", checkoutForm(email, b.entry)))
}

// BuyAfter is [Browser.Buy] for a buyer who came by an address, and has only a unit of
// the item in the cart. It uses no cookies, so it can be recorded.
func (s *Store) BuyAfter(entry, item string) string {
	s.t.Helper()
	header := http.Header{}
	call := func(method, route string, body []byte) []byte {
		s.t.Helper()
		// Without wp-json in the address, the shop goes by cookies and not by the token.
		status, answerHeader, answer, err := s.send(method, "/wc/store/v1/"+route+"&api=wp-json/wc/", header, body)
		if err != nil || status/100 != 2 {
			s.t.Fatalf("%s %s: HTTP %d %.300s %v", method, route, status, answer, err)
		}
		header = http.Header{"Nonce": answerHeader.Values("Nonce"), "Cart-Token": answerHeader.Values("Cart-Token")}
		return answer
	}
	call("GET", "cart?_fields=items", nil)
	call("POST", "cart/add-item?_fields=coupons", []byte(`{"id":`+item+`,"quantity":1}`))
	return s.orderIn(call("POST", "checkout?_fields=order_id", checkoutForm(s.Email(), entry)))
}

func (m *Merchant) orderIn(answer []byte) string {
	m.t.Helper()
	var placed struct {
		ID int `json:"order_id"`
	}
	if err := json.Unmarshal(answer, &placed); err != nil {
		m.t.Fatal(err)
	}
	return itoa(placed.ID)
}

func namesCampaign(address string) bool {
	return strings.Contains(address, "?utm_") || strings.Contains(address, "&utm_")
}

// checkoutForm has what the storefront's script makes of the address that the buyer came by.
func checkoutForm(email, entry string) []byte {
	address := object{
		"first_name": "Ana", "last_name": "Silva", "address_1": "Avenida Paulista, 1000", "city": "São Paulo",
		"state": "SP", "postcode": "01310-100", "country": "BR", "email": email, "phone": "11912345678",
	}
	origin := object{"source_type": "utm", "session_entry": entry}
	for _, name := range strings.Fields(`referrer session_start_time session_pages session_count user_agent utm_source utm_medium
		utm_campaign utm_id utm_term utm_content utm_source_platform utm_creative_format utm_marketing_tactic`) {
		origin[name] = "(none)"
	}
	if parsed, err := url.Parse(entry); err == nil {
		for name, values := range parsed.Query() {
			if strings.HasPrefix(name, "utm_") {
				origin[name] = values[0]
			}
		}
	}
	form, _ := json.Marshal(object{
		"billing_address": address, "shipping_address": address, "payment_method": transferMethod, "extensions": object{attributionExtension: origin},
	}, json.Deterministic(true))
	return form
}
