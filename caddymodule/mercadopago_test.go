package caddymodule

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/host"
	fake "github.com/caddybcp/caddy-bcp/internal/testenv/mercadopago"
	"github.com/caddybcp/caddy-bcp/pix"
)

// expectGuestJSON reads a guest module's block, and compares its JSON form.
func expectGuestJSON(t *testing.T, module caddyfile.Unmarshaler, block, want string) {
	t.Helper()
	if err := module.UnmarshalCaddyfile(caddyfile.NewTestDispenser(block)); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(module); err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

const (
	mercadoPagoBlock = "mercadopago {\naccess_token {env.MP_TOKEN}\naccount 4810372\nwebhook_secret s\nnotify_per_payment\nsandbox\nbase_url http://127.0.0.1\n"
	mercadoPagoJSON  = `{"access_token":"{env.MP_TOKEN}","account":"4810372","webhook_secret":"s","notify_per_payment":true,"sandbox":true,"base_url":"http://127.0.0.1"`
)

func TestMercadoPagoPixSettings(t *testing.T) {
	t.Setenv("MP_TOKEN", fake.AccessToken)
	module := new(MercadoPagoPix)
	expectGuestJSON(t, module, mercadoPagoBlock+"}", mercadoPagoJSON+"}")
	if provider, err := pix.Factory(module).NewProvider(host.System()); err != nil || !provider.Account().Sandbox {
		t.Errorf("the provider is not the configured one: %v", err)
	}
}

func TestMercadoPagoCardSettings(t *testing.T) {
	t.Setenv("MP_TOKEN", fake.AccessToken)
	t.Setenv("MP_KEY", fake.PublicKey)
	module := new(MercadoPagoCard)
	expectGuestJSON(t, module,
		mercadoPagoBlock+"public_key {env.MP_KEY}\ninstallments 6\nthree_d_secure off\nstatement_descriptor LOJA\nhandler {\nid cartao\n}\n}",
		mercadoPagoJSON+`,"public_key":"{env.MP_KEY}","installments":6,"three_d_secure":"off","statement_descriptor":"LOJA","handler":{"id":"cartao"}}`)
	if processor, err := card.Factory(module).NewProcessor(host.System()); err != nil || processor.Handler().Config["public_key"] != fake.PublicKey {
		t.Errorf("the handler lacks the public key: %v", err)
	}

	err := new(MercadoPagoCard).UnmarshalCaddyfile(caddyfile.NewTestDispenser("mercadopago {\naccess_token t\npublic_key " + fake.AccessToken + "\n}"))
	if err == nil || !strings.HasSuffix(err.Error(), "never give the access token here, at Testfile:3") {
		t.Errorf("with a secret for the public key: %v", err)
	}
}
