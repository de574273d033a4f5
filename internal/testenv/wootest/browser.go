package wootest

import (
	"bytes"
	"encoding/json/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

// Browser is a buyer in the storefront, known to it only by cookies.
type Browser struct {
	m      *Merchant
	client *http.Client
	nonce  string
	// entry is the address that the storefront's script would remember: the first, or
	// the last that named a campaign.
	entry string
}

// Browser opens a new one. It reaches the shop's home address at the merchant's URL.
func (m *Merchant) Browser() *Browser {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
	home, _ := url.Parse(m.Home)
	origin, _ := url.Parse(m.URL)
	proxy := host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
		if request.URL.Host == home.Host {
			request = request.Clone(request.Context())
			request.Header.Set("X-Forwarded-Proto", request.URL.Scheme)
			request.Host, request.URL.Scheme, request.URL.Host = home.Host, origin.Scheme, origin.Host
		}
		return http.DefaultTransport.RoundTrip(request)
	})
	return &Browser{m: m, client: &http.Client{Jar: jar, Transport: proxy, Timeout: time.Minute}}
}

// Visit loads a page, after any redirects.
func (b *Browser) Visit(address string) *Browser {
	b.m.t.Helper()
	b.client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if address = next.URL.String(); len(via) >= 10 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	b.fetch(http.MethodGet, address, nil)
	if b.entry == "" || namesCampaign(address) {
		b.entry = address
	}
	return b
}

// Follow takes a hand-over from the gateway at a public URL.
func (b *Browser) Follow(gateway string, handOver adapters.HandOver) *Browser {
	b.m.t.Helper()
	from, _ := url.Parse(gateway)
	b.client.Jar.SetCookies(from, handOver.Cookies)
	return b.Visit(handOver.URL)
}

// Fill adds a basket's items by the storefront's form, and does the rest as its cart page does.
func (b *Browser) Fill(basket commerce.Basket) *Browser {
	b.m.t.Helper()
	for _, item := range basket.Items {
		b.Visit(b.m.Home + "/?add-to-cart=" + item.ID + "&quantity=" + itoa(item.Quantity))
	}
	b.Cart() // for the nonce
	to := object{"country": "BR", "state": basket.Address.State, "postcode": basket.Address.PostalCode}
	b.call(http.MethodPost, "/update-customer", object{"shipping_address": to, "billing_address": to})
	for _, code := range basket.Coupons {
		b.call(http.MethodPost, "/apply-coupon", object{"code": code})
	}
	b.call(http.MethodPost, "/select-shipping-rate", object{"rate_id": basket.ShippingOption})
	return b
}

// Cart is what the storefront shows.
type Cart struct {
	// Items have ids with no choices.
	Items      []commerce.Item
	Coupons    []string
	PostalCode string
	Tax, Total commerce.Money
	// Fees and Packages are counted.
	Fees, Packages int
}

// Cart reads the browser's.
func (b *Browser) Cart() (cart Cart) {
	b.m.t.Helper()
	var shown struct {
		Items []struct {
			ID       int `json:"id"`
			Quantity int `json:"quantity"`
		} `json:"items"`
		Coupons  []coupon          `json:"coupons"`
		Fees     []object          `json:"fees"`
		Packages []object          `json:"shipping_rates"`
		Address  map[string]string `json:"shipping_address"`
		Totals   struct {
			Tax   commerce.Money `json:"total_tax,string"`
			Total commerce.Money `json:"total_price,string"`
		} `json:"totals"`
	}
	if err := json.Unmarshal(b.call(http.MethodGet, "", nil), &shown); err != nil {
		b.m.t.Fatal(err)
	}
	for _, item := range shown.Items {
		cart.Items = append(cart.Items, commerce.Item{ID: itoa(item.ID), Quantity: item.Quantity})
	}
	cart.Coupons = each(shown.Coupons, func(c coupon) string { return c.Code })
	cart.PostalCode = strings.ReplaceAll(shown.Address["postcode"], "-", "")
	cart.Tax, cart.Total, cart.Fees, cart.Packages = shown.Totals.Tax, shown.Totals.Total, len(shown.Fees), len(shown.Packages)
	return cart
}

func (b *Browser) call(method, action string, body object) []byte {
	b.m.t.Helper()
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body)
	}
	return b.fetch(method, b.m.Home+"/index.php?rest_route=/wc/store/v1/cart"+action, content)
}

func (b *Browser) fetch(method, address string, body []byte) []byte {
	b.m.t.Helper()
	request, err := http.NewRequest(method, address, bytes.NewReader(body))
	if err != nil {
		b.m.t.Fatal(err)
	}
	request.Header.Set("Nonce", b.nonce)
	status, header, answer, err := exchange(b.client, request)
	if err != nil || status/100 != 2 {
		b.m.t.Fatalf("%s %s: HTTP %d %.300s %v", method, address, status, answer, err)
	}
	if nonce := header.Get("Nonce"); nonce != "" {
		b.nonce = nonce
	}
	return answer
}
