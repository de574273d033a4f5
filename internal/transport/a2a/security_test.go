package a2a

import (
	"encoding/json/v2"
	"fmt"
	"testing"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"

	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

func TestACardDeclaresTheCredentialsThatTheShopTakes(t *testing.T) {
	for _, test := range []struct {
		taken   Credentials
		options string
		schemes int
	}{
		{Credentials{}, "[]", 0},
		{Credentials{APIKey: true}, "[map[api_key:[]] map[]]", 1},
		{
			Credentials{APIKey: true, Certificate: true, PlatformToken: true, BuyerToken: true},
			"[map[api_key:[]] map[client_certificate:[]] map[platform_token:[]] map[buyer_token:[]] map[]]", 4,
		},
		{Credentials{APIKey: true, PlatformToken: true, BuyerToken: true, NoGuests: true}, "[map[api_key:[] buyer_token:[]] map[buyer_token:[]]]", 2},
	} {
		cards, err := ucpServer(t).Cards(test.taken)
		check(t, err)
		for path, body := range cards {
			if oracle.Available() {
				check(t, oracle.AgentCard(body))
			}
			var inCurrent sdk.AgentCard
			check(t, json.Unmarshal(body, &inCurrent))
			inOlder, err := a2av0.NewAgentCardParser()(body)
			check(t, err)
			for _, card := range []*sdk.AgentCard{&inCurrent, inOlder} {
				if fmt.Sprint(card.SecurityRequirements) != test.options || len(card.SecuritySchemes) != test.schemes {
					t.Errorf("%+v: %s asks for %v, and has %v", test.taken, path, card.SecurityRequirements, card.SecuritySchemes)
				}
				if key, _ := card.SecuritySchemes[apiKey].(sdk.APIKeySecurityScheme); test.taken.APIKey && (key.Name != "X-API-Key" || key.Location != "header") {
					t.Errorf("%s has the key as %+v", path, key)
				}
			}
		}
	}
}
