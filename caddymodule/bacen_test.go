package caddymodule

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

func TestABanksSettings(t *testing.T) {
	const account = " {\nkey {env.PIX_KEY}\nclient_id {env.ID}\nclient_secret {env.SECRET}\ncertificate efi.p12\n"
	for block, want := range map[string]string{
		"efi" + account + "}": `"pix":{"certificate":"efi.p12","client_id":"{env.ID}","client_secret":"{env.SECRET}","key":"{env.PIX_KEY}","provider":"efi"}`,
		"efi" + account + "webhook_header a b\nwebhook_query c=\nrequest_id_header d\n}": `"request_id_header":"d","webhook_headers":{"a":"b"},"webhook_query":"c="`,
		"efi" + account + "creation_zone brasilia\n}":                                    `"creation_zone":"brasilia"`,
		"bb" + account + "}":              "add `query gw-dev-app-key KEY`, at Caddyfile:8",
		"sicoob" + account + "sandbox\n}": "set base_url and token_url to those that it gave you, at Caddyfile:13",
		"bacen" + account + "}":           "base_url: a value is required",
	} {
		adapted, err := adapt(site("loja.example.com.br", aSeller, aShop, "pix "+block))
		got := string(adapted)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s\ngives %s\nwant %s", block, got, want)
		}
	}
}

// Each block names both addresses, so that the preset's real ones are not used.
func TestEachBanksModuleChargesAtItsImitation(t *testing.T) {
	for _, preset := range bacen.Presets() {
		t.Run(preset.Name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			bank, err := pixtest.Start(pixtest.Options{Imitate: preset.Name})
			check(err)
			defer bank.Close()
			c, err := bank.WriteConfig(t.TempDir())
			check(err)
			t.Setenv("BANK_ID", c.ClientID)
			block := fmt.Sprintf("%s {\nbase_url %s\ntoken_url %s\nkey %s\nclient_id {env.BANK_ID}\nclient_secret %q\ncertificate %q\nroot_ca %q\n",
				preset.Name, c.BaseURL, c.TokenURL, c.Key, c.ClientSecret, c.Certificate, c.RootCA)
			for name, value := range c.Query {
				block += "query " + name + " " + value + "\n"
			}
			check(validate(t, site("loja.example.com.br", aSeller, aShop, "pix "+block+"}")))

			module, err := caddy.GetModule("bcp.pix." + preset.Name)
			check(err)
			written, loaded := module.New(), module.New()
			check(written.(caddyfile.Unmarshaler).UnmarshalCaddyfile(caddyfile.NewTestDispenser(block + "}")))
			stored, err := json.Marshal(written)
			check(err)
			check(json.Unmarshal(stored, loaded))
			provider, err := loaded.(pix.Factory).NewProvider(host.System())
			check(err)
			charge, err := provider.CreateCharge(t.Context(), pix.ChargeRequest{Reference: strings.Repeat("a", 32), Amount: 3990, Lifetime: time.Hour})
			check(err)
			check(bank.Pay(pixtest.PayRequest{Code: charge.Code}))
		})
	}
}
