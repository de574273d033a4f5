package config_test

import (
	"encoding/json/v2"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/config"
)

// shopWith is the least that a shop needs, with some JSON merged into it.
func shopWith(t *testing.T, settings string) config.Shop {
	t.Helper()
	shop := config.Shop{URL: "https://loja.test", Seller: config.Seller{Name: "Loja Ltda", CNPJ: "11222333000181"}}
	if err := json.Unmarshal([]byte(settings), &shop, json.RejectUnknownMembers(true)); err != nil {
		t.Fatal(err)
	}
	return shop
}

func resolved(t *testing.T, settings string) config.Shop {
	t.Helper()
	shop, err := shopWith(t, settings).Resolve()
	if err != nil {
		t.Fatalf("%s: %v", settings, err)
	}
	return shop
}

func wantError(t *testing.T, err error, setting, cause string) {
	t.Helper()
	got, _ := errors.AsType[*config.SettingError](err)
	if got == nil || got.Setting != setting || !strings.Contains(got.Cause, cause) || !strings.HasPrefix(err.Error(), setting+": ") {
		t.Errorf("got %v, want %s: %s", err, setting, cause)
	}
}

func TestDefaults(t *testing.T) {
	got := resolved(t, `{}`)
	want := shopWith(t, `{
		"id": "loja.test", "continue_url": "https://loja.test/", "withdrawal": {"days": 7},
		"protocols": ["bcp", "ucp", "acp", "ap2"], "transports": ["rest", "mcp", "a2a", "embedded"], "pages": {"name": "Loja Ltda", "color": "#1f6f5c"},
		"calls": {"concurrency": 4, "failures": 5, "pause": "10s"}, "catalog": {"cache": "30s"},
		"lifetimes": {"checkout": "6h", "cart": "72h", "pix": "30m", "signature": "24h", "evidence": "12960h", "abandoned": "720h"},
		"limits": {"body_size": 1048576, "nesting": 64, "lines": 250, "attempts_per_checkout": 5, "attempts_per_email": 10},
		"strangers": {"open_orders": 20, "units_held": 200, "placements_per_hour": 60},
		"timeouts": {"shop": "20s", "psp": "15s", "profile": "5s", "webhook": "10s", "body": "10s"},
		"rate_limits": {"platform": 1200, "shop": 6000, "strangers": 3000},
		"polling": {"charge": "2s", "order": "30s"}
	}`)
	want.Withdrawal.Notice = got.Withdrawal.Notice
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAColourIsReadInAnySpelling(t *testing.T) {
	for _, typed := range []string{"#aa33bb", "AA33BB", " #A3b "} {
		if got := resolved(t, `{"pages": {"color": "`+typed+`"}}`).Pages.Color; got != "#aa33bb" {
			t.Errorf("%q is read as %s", typed, got)
		}
	}
}

func TestTheWithdrawalNoticeStatesTheDaysUnlessItIsGiven(t *testing.T) {
	for settings, want := range map[string]string{
		`{}`:                                   "até 7 dias",
		`{"withdrawal": {"days": 30}}`:         "até 30 dias",
		`{"withdrawal": {"notice": "Troque"}}`: "Troque",
	} {
		if got := resolved(t, settings).Withdrawal.Notice; !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}

func TestTheURLIsSpeltAsSignaturesCoverIt(t *testing.T) {
	for _, c := range []struct{ written, url, id string }{
		{"HTTPS://Loja.TEST:443/", "https://loja.test", "loja.test"},
		{"https://loja.test:", "https://loja.test", "loja.test"},
		{"https://loja.test:0443", "https://loja.test", "loja.test"},
		{"https://loja.test:80", "https://loja.test:80", "loja.test"},
		{"https://CAFÉ.test", "https://xn--caf-dma.test", "xn--caf-dma.test"},
		{"https://cafe\u0301.test", "https://xn--caf-dma.test", "xn--caf-dma.test"},
		{"https://loja.café:8443", "https://loja.xn--caf-dma:8443", "loja.xn--caf-dma"},
		{"http://localhost:80", "http://localhost", "localhost"},
		{"http://[::1]:8080", "http://[::1]:8080", "::1"},
	} {
		if got := resolved(t, `{"url": "`+c.written+`"}`); got.URL != c.url || got.ID != c.id {
			t.Errorf("%s: got %s with the id %s, want %s with %s", c.written, got.URL, got.ID, c.url, c.id)
		}
	}
}

func TestResolveTidiesACopyAndIsThenDone(t *testing.T) {
	const settings = `{
		"id": "antiga", "continue_url": "https://www.loja.test/carrinho", "limits": {"lines": 3},
		"seller": {"name": " Loja Ltda ", "cnpj": "11.222.333/0001-81",
			"address": {"street": " Rua A, 1", "city": "Santos ", "state": "sp", "postal_code": "11010-000"}},
		"links": [{"type": "faq", "url": "/ajuda?a=1"}, {"type": "garantia", "title": "Garantia", "url": "https://outra.test/g"}]
	}`
	written := shopWith(t, settings)
	got, err := written.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	seller := config.Seller{Name: "Loja Ltda", CNPJ: "11222333000181", Address: &config.SellerAddress{
		Street: "Rua A, 1", City: "Santos", State: "SP", PostalCode: "11010000",
	}}
	if !reflect.DeepEqual(got.Seller, seller) || got.ID != "antiga" || got.Limits.Lines != 3 {
		t.Errorf("got %+v at %+v", got, got.Seller.Address)
	}
	// A path belongs to the storefront, which need not be the gateway's host.
	if got.Links[0].URL != "https://www.loja.test/ajuda?a=1" || got.Links[1].URL != "https://outra.test/g" {
		t.Errorf("got the links %+v", got.Links)
	}
	if !reflect.DeepEqual(written, shopWith(t, settings)) {
		t.Errorf("the original was changed to %+v", written)
	}
	if again, err := got.Resolve(); err != nil || !reflect.DeepEqual(again, got) {
		t.Errorf("resolved again: %+v, %v", again, err)
	}
}

func TestEachErrorNamesItsSettingAndCause(t *testing.T) {
	address := func(street, state, cep string) string {
		return `{"seller": {"address": {"street": "` + street + `", "city": "Santos", "state": "` + state + `", "postal_code": "` + cep + `"}}}`
	}
	for _, c := range []struct{ settings, setting, cause string }{
		{`{"url": ""}`, "url", "is required"},
		{`{"url": "loja.test"}`, "url", "not an address"},
		{`{"url": "https://*.loja.test"}`, "url", "not an address"},
		{`{"url": "https://loja.test/{host}"}`, "url", "not an address"},
		{`{"url": "https://ana@loja.test"}`, "url", "not an address"},
		{`{"url": "http://loja.test"}`, "url", "must start with https://"},
		{`{"url": "ftp://localhost"}`, "url", "must start with https://"},
		{`{"url": "https://loja.test:70000"}`, "url", "port"},
		{`{"url": "https://loja.test:0"}`, "url", "port"},
		{`{"url": "https://loja.test/bcp"}`, "url", "no path"},
		{`{"url": "https://loja.test?a=1"}`, "url", "no path"},
		{`{"url": "https://é_.test"}`, "url", "no valid host name"},
		{`{"development": true}`, "development", "unless url is loopback"},
		{`{"seller": {"name": " "}}`, "seller", "is required"},
		{`{"seller": {"cnpj": "11222333000180"}}`, "seller.cnpj", `"11222333000180" is not a valid CNPJ`},
		{address(" ", "SP", "11010000"), "seller.address", "needs a street"},
		{address("Rua A, 1", "XX", "11010000"), "seller.address.state", `"XX"`},
		{address("Rua A, 1", "SP", "110"), "seller.address.postal_code", `"110"`},
		{`{"continue_url": "carrinho"}`, "continue_url", "not an address"},
		{`{"continue_url": "http://loja.test/"}`, "continue_url", "https://"},
		{`{"links": [{"type": "faq", "url": "/a"}, {"type": "garantia", "url": "/b"}]}`, "links.1", "needs a title"},
		{`{"links": [{"title": "Ajuda", "url": "/a"}]}`, "links.0", "needs a type"},
		{`{"links": [{"type": "faq"}]}`, "links.0", "not an address"},
		{`{"links": [{"type": "faq", "url": "//ajuda.test/faq"}]}`, "links.0", "must start with https://"},
		{`{"pages": {"color": "red;}"}}`, "pages.color", "not a colour"},
		{`{"pages": {"embed_origins": ["https://app.test/chat"]}}`, "pages.embed_origins.0", "no path"},
		{`{"pages": {"embed_origins": ["https://a.test;sandbox"]}}`, "pages.embed_origins.0", "not an origin"},
		{`{"pages": {"embed_origins": ["http://app.test"]}}`, "pages.embed_origins.0", "https://"},
		{`{"transports": ["embedded"]}`, "transports", "add one"},
		{`{"withdrawal": {"days": 6}}`, "withdrawal.days", "at least 7, not 6"},
		{`{"require": ["phone", "cpf"]}`, "require.1", "tax_id"},
		{`{"approved_platforms": ["http://agent.test/p"]}`, "approved_platforms.0", "https://"},
		{`{"approved_platforms": ["https://agent.test:70000/p"]}`, "approved_platforms.0", "port"},
		{`{"approved_platforms": ["http://localhost/p"]}`, "approved_platforms.0", "development"},
		{`{"versions": ["2026-09-01", "2026-02-30"]}`, "versions.1", "not a date"},
		{`{"lifetimes": {"signature": "25h"}}`, "lifetimes.signature", "at most 24h"},
		{`{"lifetimes": {"abandoned": "719h"}}`, "lifetimes.abandoned", "at least 30 days"},
		{`{"timeouts": {"shop": "61s"}}`, "timeouts.shop", "at most 1m"},
		{`{"limits": {"body_size": 1023}}`, "limits.body_size", "at least 1024"},
	} {
		_, err := shopWith(t, c.settings).Resolve()
		wantError(t, err, c.setting, c.cause)
	}
}

func TestDevelopmentNeedsAHostThatCanOnlyBeThisMachine(t *testing.T) {
	for host, allowed := range map[string]bool{
		"localhost": true, "Loja.LOCALHOST": true, "127.0.0.1": true, "127.9.9.9": true, "[::1]": true,
		"localhost.test": false, "notlocalhost": false, "127.0.0.1.test": false, "0.0.0.0": false, "10.0.0.1": false,
	} {
		if _, err := shopWith(t, `{"development": true, "url": "https://`+host+`"}`).Resolve(); (err == nil) != allowed {
			t.Errorf("%s: got %v", host, err)
		}
	}
}
