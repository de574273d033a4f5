package bacen_test

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
)

// The presets' own addresses are real. These tests only compare them as text, and
// make no client with them.

func preset(name string) bacen.Preset {
	all := bacen.Presets()
	return all[slices.IndexFunc(all, func(p bacen.Preset) bool { return p.Name == name })]
}

func merchant() bacen.Config {
	return bacen.Config{Key: pixKey, ClientID: "shop", ClientSecret: secret, Certificate: "a.p12", Query: map[string]string{"gw-dev-app-key": secret}}
}

func TestAPresetsAddressesAreThoseOfItsImitationAndOfTheManual(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/pix-banks.md")))
	for _, p := range bacen.Presets() {
		_, fake := imitate(t, p.Name)
		live, test := merchant(), merchant()
		test.Sandbox = true
		live = must(p.Apply(live))
		configs := []bacen.Config{live}
		if test, err := p.Apply(test); err == nil {
			configs = append(configs, test)
			if test.BaseURL == live.BaseURL || test.TokenURL == live.TokenURL {
				t.Errorf("%s: sandbox leads to production", p.Name)
			}
		} else {
			wantSettingError(t, err, "sandbox: no usable test environment of "+p.Title)
		}
		for _, config := range configs {
			for address, imitated := range map[string]string{config.BaseURL: fake.BaseURL, config.TokenURL: fake.TokenURL} {
				if must(url.Parse(address)).Path != must(url.Parse(imitated)).Path || !strings.Contains(manual, "`"+address+"`") {
					t.Errorf("%s: %s is not in the manual, or has another path than %s", p.Name, address, imitated)
				}
			}
		}
	}
}

func TestEveryValueOfAPresetCanBeOverridden(t *testing.T) {
	own := merchant()
	own.BaseURL, own.TokenURL, own.Scopes = "https://pix.example/v9", "https://pix.example/token", []string{"cob.read"}
	own.TokenAuth, own.TokenFormat, own.RequestIDHeader, own.WebhookQuery = "basic", "form", "x-id", "a=b"
	own.Headers = map[string]string{"X-Itau-Apikey": "mine", "Client_ID": "mine"}
	own.WebhookHeaders = map[string]string{"X-Skip-MTLS-Checking": "false"}
	for _, p := range bacen.Presets() {
		got := must(p.Apply(own))
		texts := []string{got.BaseURL, got.TokenURL, strings.Join(got.Scopes, " "), got.TokenAuth, got.TokenFormat, got.RequestIDHeader, got.WebhookQuery}
		if !slices.Equal(texts, []string{own.BaseURL, own.TokenURL, "cob.read", "basic", "form", "x-id", "a=b"}) ||
			!maps.Equal(got.Headers, own.Headers) || !maps.Equal(got.WebhookHeaders, own.WebhookHeaders) {
			t.Errorf("%s: got %+v", p.Name, got)
		}
	}
}

func TestAPresetSaysWhatItLacks(t *testing.T) {
	for _, c := range []struct {
		name, want string
		change     func(*bacen.Config)
	}{
		{"efi", "client_secret: a value", func(c *bacen.Config) { c.ClientSecret = "" }},
		{"efi", "certificate: the test environment of Efí", func(c *bacen.Config) { c.Sandbox, c.Certificate = true, "" }},
		{"efi", "webhook_query: write it as", func(c *bacen.Config) { c.WebhookQuery = "?a#b" }},
		{"efi", `webhook_headers: "Host" is set`, func(c *bacen.Config) { c.WebhookHeaders = map[string]string{"Host": "a"} }},
		{"inter", "certificate: a value", func(c *bacen.Config) { c.Certificate = "" }},
		{"bb", "query: Banco do Brasil requires", func(c *bacen.Config) { c.Query = nil }},
		{"itau", `request_id_header: "a b" is not`, func(c *bacen.Config) { c.RequestIDHeader = "a b" }},
		{"sicoob", "sandbox: no usable", func(c *bacen.Config) { c.Sandbox, c.BaseURL = true, "https://pix.example" }},
	} {
		config := merchant()
		c.change(&config)
		_, err := preset(c.name).Apply(config)
		wantSettingError(t, err, c.want)
	}
}

// A request that seemed lost lands between the read and the write of its repetition.
func TestEfisDuplicateTxIDIsTheEarlierCharge(t *testing.T) {
	bank, config := imitate(t, "efi")
	config = must(preset("efi").Apply(config))
	var conflict string
	h := host.System()
	h.Intercept = func(network http.RoundTripper) http.RoundTripper {
		return host.RoundTripperFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodPut {
				return network.RoundTrip(r)
			}
			must(must(bacen.New(config, host.System())).CreateCharge(t.Context(), coffee))
			response := must(network.RoundTrip(r))
			defer response.Body.Close()
			conflict = string(must(io.ReadAll(response.Body)))
			return hosttest.Answer(response.StatusCode, "application/json", conflict)(r, network)
		})
	}
	charge, err := must(bacen.New(config, h)).CreateCharge(t.Context(), coffee)
	if err != nil || charge.Code == "" || len(bank.Charges()) != 1 || !strings.Contains(conflict, "txid_duplicado") {
		t.Errorf("got %+v, %v, after %s", charge, err, conflict)
	}
}
