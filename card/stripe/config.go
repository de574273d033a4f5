package stripe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/caddybcp/caddy-bcp/card"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
)

// Config describes one Stripe account. Any text outside Handler may hold
// {env.NAME} or {file.PATH}, which [New] resolves.
type Config struct {
	// Account is the account's id, acct_…, under which charges are stored. Required.
	Account string `json:"account,omitempty"`
	// SecretKey is a secret key (sk_…) or a restricted one (rk_…). A test key makes
	// the account a sandbox. Required.
	SecretKey string `json:"secret_key,omitempty"`
	// PublishableKey (pk_…) is published, for platforms to make payment methods with.
	// Required, unless Handler has a Name.
	PublishableKey string `json:"publishable_key,omitempty"`
	// WebhookSecret (whsec_…), if set, must have signed every notification.
	WebhookSecret string `json:"webhook_secret,omitempty"`
	// SharedPaymentTokens also takes spt_… tokens, through a preview of Stripe's API.
	SharedPaymentTokens bool `json:"shared_payment_tokens,omitempty"`
	// BaseURL is the API's address. Default: https://api.stripe.com. Plain HTTP is
	// allowed only on loopback.
	BaseURL string `json:"base_url,omitempty"`
	// Handler overrides what platforms are told about getting a token.
	Handler card.Handler `json:"handler,omitzero"`
}

// Validate does the checks that need no environment and no file. Values with a
// reference in them are left for [New] to check. Each error names its setting.
func (c Config) Validate() error {
	return c.check(rest.HasReference)
}

func (c *Config) settings() rest.Settings {
	return rest.Settings{
		{Name: "account", Value: &c.Account, Required: true, Check: form(`acct_`, "acct_")},
		{Name: "secret_key", Value: &c.SecretKey, Required: true, Check: form(`[sr]k_(live|test)_`, "sk_live_, sk_test_, rk_live_ or rk_test_")},
		{Name: "publishable_key", Value: &c.PublishableKey, Required: c.Handler.Name == "", Check: form(`pk_(live|test)_`, "pk_live_ or pk_test_")},
		{Name: "webhook_secret", Value: &c.WebhookSecret, Check: form(`whsec_`, "whsec_")},
		{Name: "base_url", Value: &c.BaseURL, Check: checkBaseURL},
	}
}

func (c Config) check(isUnresolved func(string) bool) error {
	problems := []error{c.settings().Check(isUnresolved)}
	bothKnown := problems[0] == nil && c.PublishableKey != "" && !isUnresolved(c.PublishableKey) && !isUnresolved(c.SecretKey)
	if bothKnown && isTestKey(c.PublishableKey) != isTestKey(c.SecretKey) {
		problems = append(problems, errors.New("publishable_key: it and secret_key must both be live keys, or both test keys"))
	}
	return errors.Join(problems...)
}

// resolve returns a checked copy with references replaced and defaults set.
func (c Config) resolve(h host.Host) (Config, error) {
	for _, s := range c.settings() {
		var err error
		if *s.Value, err = h.Resolve(*s.Value); err != nil {
			return Config{}, fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	c.BaseURL = cmp.Or(strings.TrimRight(c.BaseURL, "/"), "https://api.stripe.com")
	return c, c.check(func(string) bool { return false })
}

func isTestKey(key string) bool {
	_, mode, _ := strings.Cut(key, "_")
	return strings.HasPrefix(mode, "test_")
}

// form never quotes the value, which may be a secret put in the wrong setting.
func form(prefix, described string) func(string) error {
	return rest.Matching(`^`+prefix+`[!-~]+$`, "it must start with "+described+" and hold no space")
}

func checkBaseURL(text string) error {
	address, err := host.ParseBaseURL(text)
	if err != nil {
		return err
	}
	if strings.ContainsAny(text, "?#") || strings.HasSuffix(strings.TrimRight(text, "/"), "/v1") {
		return errors.New("the address must end before /v1")
	}
	if rest.IsExposed(address) {
		return errors.New("plain http would expose the secret key and is allowed only on loopback; use https")
	}
	return nil
}
