package wootest

import (
	"bytes"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Merchant works in the back office of a shop, fake or real, through its REST API.
type Merchant struct {
	URL, Key, Secret string
	// Home is the address that buyers see.
	Home string
	// Version is WooCommerce's.
	Version string
	// Fake is nil for a real shop.
	Fake *Fake
	// Transport carries the merchant's calls.
	Transport http.RoundTripper

	t testing.TB
}

// Live is the merchant of the real shop that BCP_WOOCOMMERCE_URL, BCP_WOOCOMMERCE_KEY
// and BCP_WOOCOMMERCE_SECRET name. Without them the test is skipped.
func Live(t testing.TB) *Merchant {
	t.Helper()
	m := &Merchant{URL: os.Getenv("BCP_WOOCOMMERCE_URL"), Key: os.Getenv("BCP_WOOCOMMERCE_KEY"), Secret: os.Getenv("BCP_WOOCOMMERCE_SECRET")}
	if m.URL == "" || m.Key == "" || m.Secret == "" {
		t.Skip("needs a WooCommerce test shop in BCP_WOOCOMMERCE_URL, BCP_WOOCOMMERCE_KEY and BCP_WOOCOMMERCE_SECRET")
	}
	return m.enter(t)
}

// Merchant is the fake's.
func (f *Fake) Merchant(t testing.TB) *Merchant {
	t.Helper()
	return (&Merchant{URL: f.URL, Key: Key, Secret: Secret, Fake: f}).enter(t)
}

// Each runs a test on the fake of each version, and on the [Live] shop.
func Each(t *testing.T, test func(*testing.T, *Merchant)) {
	for _, version := range []string{Version109, Version10, Version8} {
		t.Run("fake "+version, func(t *testing.T) { test(t, NewFake(t, Options{Version: version}).Merchant(t)) })
	}
	t.Run("live", func(t *testing.T) { test(t, Live(t)) })
}

func (m *Merchant) enter(t testing.TB) *Merchant {
	t.Helper()
	m.t, m.URL, m.Transport = t, strings.TrimRight(m.URL, "/"), http.DefaultTransport
	var about struct {
		Home        string `json:"home"`
		Environment struct {
			Version string `json:"version"`
		} `json:"environment"`
	}
	m.Call("GET", "/?_fields=home", nil, &about)
	m.Home = about.Home
	m.Call("GET", "system_status?_fields=environment.version", nil, &about)
	m.Version = about.Environment.Version
	return m
}

// DefersDrafts reports a release in which only checkout's last step makes a draft.
func (m *Merchant) DefersDrafts() bool { return defersDrafts(m.Version) }

// For returns the same merchant, whose failures end another test.
func (m *Merchant) For(t testing.TB) *Merchant {
	other := *m
	other.t = t
	return &other
}

// Call is Try for a call that has to work.
func (m *Merchant) Call(method, route string, body, into any) {
	m.t.Helper()
	if err := m.Try(method, route, body, into); err != nil {
		m.t.Fatal(err)
	}
}

// Try calls a route, with its query, of the REST API, or of WordPress if it starts
// with a slash. Body and into may be nil.
func (m *Merchant) Try(method, route string, body, into any) error {
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body, json.Deterministic(true))
	}
	if !strings.HasPrefix(route, "/") {
		route = "/wc/v3/" + route
	}
	status, _, answer, err := m.send(method, route, http.Header{}, content)
	if err == nil && status/100 != 2 {
		err = fmt.Errorf("%s %s: HTTP %d %.300s", method, route, status, answer)
	}
	if err != nil || into == nil {
		return err
	}
	return json.Unmarshal(answer, into)
}

func (m *Merchant) send(method, route string, header http.Header, body []byte) (int, http.Header, []byte, error) {
	route, rawQuery, _ := strings.Cut(route, "?")
	query, _ := url.ParseQuery(rawQuery)
	query.Set("rest_route", route)
	if strings.HasPrefix(route, "/wc/v3/") {
		query.Set("api", "wp-json/wc/")
		query.Set("oauth_consumer_key", m.Key)
		query.Set("oauth_nonce", rand.Text())
		query.Set("oauth_signature_method", "HMAC-SHA256")
		query.Set("oauth_timestamp", strconv.FormatInt(time.Now().Unix(), 10))
		scheme, _, _ := strings.Cut(m.URL, "://")
		_, home, _ := strings.Cut(m.Home, "://")
		query.Set("oauth_signature", oauthSignature(m.Secret, method, scheme+"://"+home+"/index.php", query))
	}
	address := m.URL + "/index.php?" + strings.Replace(query.Encode(), "wp-json%2Fwc%2F", "wp-json/wc/", 1)
	request, err := http.NewRequest(method, address, bytes.NewReader(body))
	if err != nil {
		return 0, nil, nil, err
	}
	request.Header = header
	return exchange(&http.Client{Transport: m.Transport, Timeout: time.Minute}, request)
}

func exchange(client *http.Client, request *http.Request) (int, http.Header, []byte, error) {
	if request.ContentLength > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.StatusCode, response.Header, body, err
}

type identified struct {
	ID int `json:"id"`
}
