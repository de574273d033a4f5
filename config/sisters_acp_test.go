package config_test

import (
	"strings"
	"testing"
)

func TestEachACPErrorNamesItsSettingAndCause(t *testing.T) {
	const good = `{"name": "a", "keys": ["k"]}`
	platforms := func(list string) string { return `{"acp": {"platforms": [` + list + `]}}` }
	platformWith := func(members string) string { return platforms(`{"name": "a", "keys": ["k"], ` + members + `}`) }
	acquirer := func(network, bin, merchant, requestor string) string {
		return `{"network": "` + network + `", "bin": "` + bin + `", "merchant_id": "` + merchant + `", "requestor_id": "` + requestor + `"}`
	}
	acquirers := func(list ...string) string { return `{"acp": {"acquirers": [` + strings.Join(list, ",") + `]}}` }
	for _, c := range []struct{ settings, setting, cause string }{
		{platforms(`{"keys": ["k"]}`), "acp.platforms.0", "not a name"},
		{platforms(`{"name": "https://agent.test", "keys": ["k"]}`), "acp.platforms.0", "not a name"},
		{platforms(good + `, {"name": "A", "keys": ["other"]}`), "acp.platforms.1", "there twice"},
		{platforms(`{"name": "a"}`), "acp.platforms.0", "needs keys"},
		{platformWith(`"webhook_url": "https://agent.test/orders"`), "acp.platforms.0", "go together"},
		{platformWith(`"webhook_secret": "s"`), "acp.platforms.0", "go together"},
		{platformWith(`"webhook_url": "http://agent.test/orders", "webhook_secret": "s"`), "acp.platforms.0.webhook_url", "https://"},
		{platformWith(`"rate_limit": -1`), "acp.platforms.0.rate_limit", "at least 1"},
		{acquirers(acquirer("elo", "1", "m", "")), "acp.acquirers.0", "only networks"},
		{acquirers(acquirer("amex", "1", "m", ""), acquirer("american_express", "2", "m", "")), "acp.acquirers.1", "american_express is there twice"},
		{acquirers(acquirer("visa", "123456789012", "m", "")), "acp.acquirers.0", "up to 11 digits"},
		{acquirers(acquirer("visa", "1", "", "")), "acp.acquirers.0", "35 characters"},
		{acquirers(acquirer("visa", "1", "m", "a b")), "acp.acquirers.0", "no space"},
		{`{"identity_linking": {"issuer": "https://id.test", "scopes": ["cart:manage"]}, "acp": {"platforms": [` + good + `]}}`, "acp", "sign in"},
		{`{"protocols": ["acp"]}`, "protocols", "nothing to serve"},
	} {
		_, err := shopWith(t, c.settings).Resolve()
		wantError(t, err, c.setting, c.cause)
	}
}

func TestACPsNamesAreTidiedInACopy(t *testing.T) {
	written := shopWith(t, `{"protocols": ["acp"], "acp": {
		"platforms": [{"name": "ChatGPT", "keys": ["k"]}], "acquirers": [{"network": "Amex", "bin": "1", "merchant_id": "m"}]}}`)
	got, err := written.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	if got.ACP.Platforms[0].Identity() != "acp:chatgpt" || got.ACP.Acquirers[0].Network != "american_express" {
		t.Errorf("got %+v", got.ACP)
	}
	if written.ACP.Platforms[0].Name != "ChatGPT" || written.ACP.Acquirers[0].Network != "Amex" {
		t.Errorf("the original has become %+v", written.ACP)
	}
}
