package bookshop_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/caddyconfig"

	_ "github.com/caddybcp/caddy-bcp" // the gateway, as xcaddy adds it
	"github.com/caddybcp/caddy-bcp/adapters/adaptertest"
	"github.com/caddybcp/caddy-bcp/examples/bookshop"
)

func TestContract(t *testing.T) {
	t.Parallel()
	fake := startShop(t)
	module := &bookshop.Module{URL: fake.url, Token: token}
	adaptertest.Run(t, adaptertest.Subject{
		New:     module.NewShop,
		Item:    "dom-casmurro",
		Digital: "iracema",
		SoldOut: "fora-de-catalogo",
		Secrets: []string{token},
		Orders:  fake.countOrders,
		MayPay:  true,
	})
}

func TestTheGatewayLoadsIt(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	validate := func(address string) error {
		adapted, _, err := caddyconfig.GetAdapter("caddyfile").Adapt([]byte(`
			{
				log {
					output discard
				}
			}
			http://127.0.0.1:8080 {
				bcp {
					development
					seller "Livraria Exemplo Ltda" 19131243000197
					shop bookshop `+address+` `+token+`
				}
			}`), nil)
		if err != nil {
			t.Fatal(err)
		}
		var config caddy.Config
		if err := json.Unmarshal(adapted, &config); err != nil {
			t.Fatal(err)
		}
		return caddy.Validate(&config)
	}
	if err := validate("http://127.0.0.1:8081"); err != nil {
		t.Error(err)
	}
	if err := validate("127.0.0.1:8081"); err == nil || !strings.Contains(err.Error(), "url: the address must start with http") {
		t.Errorf("an address with no scheme gives %v", err)
	}
}
