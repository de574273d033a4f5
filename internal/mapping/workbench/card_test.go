package workbench_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

func demoWith(t *testing.T, url, old, replacement string) mapping.Config {
	edited := strings.Replace(string(must(os.ReadFile(demoFile))(t)), old, replacement, 1)
	return mapping.Config{File: write(t, t.TempDir(), "shop.yaml", edited), URL: url, Settings: map[string]string{"token": "zq-a", "webhook_secret": password}}
}

func TestTryMasksACardsSecretsUnderAnyName(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(indiscreet))
	defer server.Close()
	target := must(workbench.MappingTarget(demoWith(t, server.URL, "token: $(card_token)", "cartao: $(card_token)"), host.System()))(t)
	input := write(t, t.TempDir(), "input.yaml", `card: {token: zq-card, authentication: {cryptogram: "zq+proof/zq=", eci: "05"}}`)
	var out strings.Builder
	_ = workbench.Try(t.Context(), &out, target, workbench.Trial{Operation: "charge_card", Arguments: []string{"1"}, InputFile: input, Write: true}) // The output tells.
	mentions(t, out.String(), "«card_token»", "«card_cryptogram»", "eci=05")
	expectNoSecret(t, out.String())
}

func TestACardsSecretsCanOnlyBeSent(t *testing.T) {
	for _, name := range []string{"card_token", "card_cryptogram"} {
		_, err := mapping.New(demoWith(t, "https://loja.example", "steps.charge.body.autenticar", name), host.System())
		if err == nil || !strings.Contains(err.Error(), "secret") {
			t.Errorf("%s in a result: got %v", name, err)
		}
	}
}
