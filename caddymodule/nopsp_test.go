package caddymodule

import (
	"encoding/json/v2"
	"testing"

	"github.com/caddyserver/caddy/v2/caddyconfig/caddyfile"
)

func TestTheShopsGatewayTakesAuthenticationOnlyIfItSaysSo(t *testing.T) {
	for _, c := range []struct {
		caddyfile, json string
		want            bool
	}{
		{"shop", `{}`, false},
		{"shop {\ntakes_authentication\n}", `{"takes_authentication": true}`, true},
	} {
		var parsed, decoded ShopCard
		if err := parsed.UnmarshalCaddyfile(caddyfile.NewTestDispenser(c.caddyfile)); err != nil || parsed.handler().TakesAuthentication != c.want {
			t.Errorf("%s: got %+v, %v", c.caddyfile, parsed.handler(), err)
		}
		if err := json.Unmarshal([]byte(c.json), &decoded); err != nil || decoded.handler().TakesAuthentication != c.want {
			t.Errorf("%s: got %+v, %v", c.json, decoded.handler(), err)
		}
	}
}
