package caddymodule

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix"
)

func TestAsaasSettings(t *testing.T) {
	t.Setenv("ASAAS_TOKEN", strings.Repeat("ab", 16))
	module := new(AsaasPix)
	expectGuestJSON(t, module,
		"asaas {\napi_key $aact_hmlg_k\naccount loja\nwebhook_token {env.ASAAS_TOKEN}\nwebhook_email ti@example.com\nsandbox\nbase_url http://127.0.0.1\n}",
		`{"api_key":"$aact_hmlg_k","account":"loja","webhook_token":"{env.ASAAS_TOKEN}","webhook_email":"ti@example.com","sandbox":true,"base_url":"http://127.0.0.1"}`)
	if provider, err := pix.Factory(module).NewProvider(host.System()); err != nil || !provider.Account().NeedsTaxID {
		t.Errorf("the provider is not Asaas: %v", err)
	}

	_, err := adapt(site("loja.example.com.br", "pix asaas {\naccount loja\napi_key aact_prod_k\n}", aSeller, aShop))
	if err == nil || !strings.Contains(err.Error(), "single quotes, at Caddyfile:5") {
		t.Errorf("with a key that has lost its dollar sign: %v", err)
	}
}
