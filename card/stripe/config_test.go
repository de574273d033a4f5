package stripe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/card/stripe"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
)

func TestABadSettingIsNamedAndNeverQuoted(t *testing.T) {
	const secret = "sk_live_hush"
	r := newRig(t)
	r.host.LookupEnv = func(name string) (string, bool) { return map[string]string{"KEY": secret}[name], true }
	for want, change := range map[string]func(*stripe.Config){
		"account: a value":                   func(c *stripe.Config) { c.Account = "" },
		"account: it must start":             func(c *stripe.Config) { c.Account = secret },
		"secret_key: a value":                func(c *stripe.Config) { c.SecretKey = "" },
		"secret_key: it must start":          func(c *stripe.Config) { c.SecretKey = secret + "\n" },
		"secret_key: the environment":        func(c *stripe.Config) { c.SecretKey = "{env.NO}" },
		"publishable_key: a value":           func(c *stripe.Config) { c.PublishableKey = "" },
		"publishable_key: it must start":     func(c *stripe.Config) { c.PublishableKey = "{env.KEY}" },
		"publishable_key: it and secret_key": func(c *stripe.Config) { c.SecretKey = "{env.KEY}" },
		"webhook_secret: it must start":      func(c *stripe.Config) { c.WebhookSecret = secret },
		"base_url: plain http":               func(c *stripe.Config) { c.BaseURL = "http://stripe.example" },
		"base_url: the address must end":     func(c *stripe.Config) { c.BaseURL += "/v1/" },
	} {
		config := r.config
		change(&config)
		_, err := stripe.New(config, r.host)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, want) || strings.Contains(got, secret) {
			t.Errorf("got %s, want %q and no secret", got, want)
		}
	}
}

func TestTheAccountSurvivesNewKeysAndTellsTheModesApart(t *testing.T) {
	r := newRig(t)
	// Stored charges carry the ID, so it is pinned.
	for key, want := range map[string]string{
		"sk_live_a": "stripe:acct_1FakeLoja", "rk_live_test_b": "stripe:acct_1FakeLoja",
		"sk_test_a": "stripe:acct_1FakeLoja:test", "rk_test_b": "stripe:acct_1FakeLoja:test",
	} {
		r.config.SecretKey, r.config.PublishableKey = key, "pk"+key[2:]
		if got := r.client().Account(); got.ID != want || got.Sandbox != strings.HasSuffix(want, ":test") {
			t.Errorf("%s: got %+v", key, got)
		}
	}
}

func TestTheHandlerOffersOnlyWhatIsTaken(t *testing.T) {
	r := newRig(t)
	got := r.client().Handler()
	if got.ID != "stripe" || got.Name != "" || got.Config["publishable_key"] != stripetest.PublishableKey || strings.Contains(got.Instructions, "spt_") {
		t.Errorf("got %+v", got)
	}
	r.config.SharedPaymentTokens, r.config.PublishableKey = true, ""
	r.config.Handler = card.Handler{Name: "com.example.pay", ID: "pay", Config: map[string]any{"profile": "p"}}
	got = r.client().Handler()
	if got.ID != "pay" || got.Name != "com.example.pay" || fmt.Sprint(got.Config) != "map[profile:p]" || !strings.Contains(got.Instructions, "spt_") {
		t.Errorf("got %+v", got)
	}
}
