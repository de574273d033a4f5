package caddymodule

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

func TestAMistakeInTheTenantsBlockHasItsLine(t *testing.T) {
	for setting, cause := range map[string]string{
		"allow 10.0.0.0/33":         `"10.0.0.0/33" is not public`,
		"upstream 10.0.0.5":         "is not a host and port",
		"locked card":               `"card" is not the name of a setting in JSON`,
		"defaults {\nid a\n}":       "url and id are each tenant's own",
		"seller Loja 1913124300019": `unknown setting "seller"`,
	} {
		_, err := adapt(":8081 {\nbcp_tenants {\n" + setting + "\nencryption_keys {env.KEY}\n}\n}")
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "Caddyfile:3") {
			t.Errorf("%s gives %v; want %q on line 3", setting, err, cause)
		}
	}
	for directive, cause := range map[string]string{"bcp_tenants": "encryption_keys: is required", "bcp_ask /ask more": "and nothing else"} {
		if _, err := adapt(":8081 {\n" + directive + "\n}"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v; want %q", directive, err, cause)
		}
	}
}

func TestTheExampleTenantsLoadUnderTheExampleProvider(t *testing.T) {
	adapted, err := adapt(read(t, "../examples/hosting/Caddyfile"))
	if err != nil {
		t.Fatal(err)
	}
	var block Tenants
	if err := json.NewDecoder(strings.NewReader(regexp.MustCompile(`\{"allow".*`).FindString(string(adapted)))).Decode(&block); err != nil {
		t.Fatal(err)
	}
	provider, err := block.provider()
	if err != nil {
		t.Fatal(err)
	}
	command := new(cobra.Command)
	command.SetIn(strings.NewReader(examples(t, "yaml", "../docs/hosting.md")[0]))
	all, err := newTenantWriter(command).source().All([]string{"../examples/hosting/tenants.yaml", "-"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, described := range all {
		one, err := tenant.Tenant{}.Replaced(described)
		if one.Secrets == nil { // the guide gives them by flags
			one.Secrets = map[string]string{"WC_KEY": "ck_1", "WC_SECRET": "cs_1", "MP_ACCESS_TOKEN": "APP_USR-1-010126-abc-42", "MP_WEBHOOK_SECRET": "s"}
		}
		if err == nil {
			one, err = provider.Check(one)
		}
		if err != nil {
			t.Fatal(err)
		}
		shop, err := loadTenant(provider, one, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(shop.Config.Seller.CNPJ, " ", shop.Config.Withdrawal.Days, " ", shop.Config.RateLimits.Shop, " ", shop.Pix != nil))
	}
	if want := "19131243000197 30 3000 true, 00000000000191 7 3000 false, 19131243000197 7 3000 true"; strings.Join(got, ", ") != want {
		t.Errorf("got %q; want %s", got, want)
	}
}
