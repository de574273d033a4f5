// Package wootest has what tests of the WooCommerce adapter need: a fake shop,
// and a merchant and a browser that work on it as on a real one.
//
// The fake is held to exchanges with real shops of each of its versions. It has
// only what those show, such as one tax rate and coupons of a percentage.
package wootest

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The releases that the fake can play.
const (
	Version109 = "10.9.1"
	Version10  = "10.0.2"
	Version8   = "8.9.3"
)

// The fake's REST API key.
const (
	Key    = "ck_0123456789abcdef0123456789abcdef01234567"
	Secret = "cs_89abcdef0123456789abcdef0123456789abcdef"
)

// Options say how a fake is installed. Only Version is required.
type Options struct {
	Version string
	// Home is the address that WordPress believes it has; by default its own.
	Home string
	// Folder is the path that it is installed under, such as "/loja".
	Folder string
	// PlainPermalinks takes /wp-json away.
	PlainPermalinks bool
	// TrustsProxy makes it believe X-Forwarded-Proto.
	TrustsProxy bool
	// NoBrazilianMarket leaves that plugin out.
	NoBrazilianMarket bool
}

// Fake is a WooCommerce shop in memory. It starts empty, and is filled through
// its REST API.
type Fake struct {
	Options
	// URL is where it listens, with its folder.
	URL string

	mu         sync.Mutex
	routes     *http.ServeMux
	lastID     int
	nonce      string
	settings   map[string]string
	products   []*product
	categories []*category
	coupons    []*coupon
	zones      []*zone
	customers  []object
	taxRate    int // in hundredths of a percent
	sessions   map[string]*session
	orders     []*order
	webhooks   []*webhook
	mail       []Mail
	transfers  struct {
		Enabled bool `json:"enabled"`
	}
	// outbox has the requests that are sent once the lock is free.
	outbox []*http.Request
}

// NewFake starts a fake that ends with the test.
func NewFake(t testing.TB, options Options) *Fake {
	f := &Fake{Options: options, routes: http.NewServeMux(), lastID: 100, nonce: "0f0f0f0f0f", sessions: map[string]*session{}}
	f.settings = map[string]string{
		"woocommerce_currency": "BRL", "woocommerce_calc_taxes": "no", "woocommerce_prices_include_tax": "no",
		"woocommerce_tax_display_cart": "excl", "woocommerce_tax_display_shop": "excl", "woocommerce_enable_guest_checkout": "yes",
	}
	f.routeSettings()
	f.routeProducts()
	f.routeCustomers()
	f.routePages()
	f.routeCatalog()
	f.routeCart()
	f.routePayment()
	f.routeOrders()
	f.routeWebhooks()
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	if f.URL = server.URL + f.Folder; f.Home == "" {
		f.Home = f.URL
	}
	return f
}

// ExpireNonce does what a day does to the Store API's nonce.
func (f *Fake) ExpireNonce() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nonce += "0"
}

func (f *Fake) old() bool { return f.Version == Version8 }

// defersDrafts is true from 10.9, where only checkout's last step makes a draft.
func defersDrafts(version string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor)
	return major > 10 || major == 10 && minor >= 9
}

func (f *Fake) newID() int {
	f.lastID++
	return f.lastID
}

type object = map[string]any

// request is a call of a route, alone or as a step of a batch.
type request struct {
	*http.Request
	query url.Values
	body  []byte
	// cart is shared by the steps of a batch.
	cart   *session
	header http.Header
}

func (r *request) id(name string) int {
	id, _ := strconv.Atoi(r.PathValue(name))
	return id
}

func (r *request) decode(into any) { _ = json.Unmarshal(r.body, into) }

type reply struct {
	status int
	body   any
}

func ok(body any) reply      { return reply{http.StatusOK, body} }
func created(body any) reply { return reply{http.StatusCreated, body} }

func refusal(status int, code string) reply {
	return reply{status, object{"code": code, "message": "Refused by the fake.", "data": object{"status": status}}}
}

// dispatcher carries a request through a ServeMux, which matches its route.
type dispatcher struct {
	http.ResponseWriter
	request *request
	reply   reply
}

func (f *Fake) route(pattern string, handle func(*request) reply) {
	f.routes.HandleFunc(pattern, func(w http.ResponseWriter, matched *http.Request) {
		d := w.(*dispatcher)
		d.request.Request = matched
		d.reply = handle(d.request)
	})
}

func (f *Fake) dispatch(r *request, route string) reply {
	d := &dispatcher{httptest.NewRecorder(), r, refusal(http.StatusNotFound, "rest_no_route")}
	f.routes.ServeHTTP(d, &http.Request{Method: r.Method, URL: &url.URL{Path: route}, Header: r.Header})
	if fields := r.query.Get("_fields"); fields != "" && d.reply.status/100 == 2 {
		d.reply.body = only(d.reply.body, strings.Split(fields, ","))
	}
	return d.reply
}

func only(body any, fields []string) any {
	if list, isList := body.([]object); isList {
		return each(list, func(member object) any { return only(member, fields) })
	}
	kept := object{}
	for name, value := range body.(object) {
		if slices.ContainsFunc(fields, func(field string) bool { return field == name || strings.HasPrefix(field, name+".") }) {
			kept[name] = value
		}
	}
	return kept
}

func (f *Fake) ServeHTTP(w http.ResponseWriter, outer *http.Request) {
	body, _ := io.ReadAll(outer.Body)
	f.mu.Lock()
	f.serve(w, &request{Request: outer, query: outer.URL.Query(), body: body, header: w.Header()})
	outbox := f.outbox
	f.outbox = nil
	f.mu.Unlock()
	for _, delivery := range outbox {
		if response, err := http.DefaultClient.Do(delivery); err == nil {
			response.Body.Close()
		}
	}
}

func (f *Fake) serve(w http.ResponseWriter, r *request) {
	path, inFolder := strings.CutPrefix(r.URL.Path, f.Folder+"/")
	route, pretty := strings.CutPrefix(path, "wp-json")
	if !pretty || f.PlainPermalinks {
		route = r.query.Get("rest_route")
	}
	if !inFolder || route == "" {
		f.servePage(w, r, path)
		return
	}
	answer, allowed := f.authenticate(r, route)
	if allowed {
		answer = f.dispatch(r, route)
	}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.WriteHeader(answer.status)
	_ = json.MarshalWrite(w, answer.body)
}
