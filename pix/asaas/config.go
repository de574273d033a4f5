package asaas

import (
	"errors"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
)

// Config describes one Asaas account. Any text may hold {env.NAME} or {file.PATH}.
type Config struct {
	// APIKey starts with $aact_. Required.
	APIKey string `json:"api_key,omitempty"`
	// Account is a name for the account, such as its number, which is stored with each
	// charge. It must stay the same when the APIKey changes. Required.
	Account string `json:"account,omitempty"`
	// WebhookToken is what Asaas sends with each notification, 32 to 255 characters.
	// With it, a notification that lacks it is refused. Required to register the webhook.
	WebhookToken string `json:"webhook_token,omitempty"`
	// WebhookEmail is told when notifications fail. Required to register the webhook.
	WebhookEmail string `json:"webhook_email,omitempty"`
	// Sandbox chooses the test environment. A key that starts with $aact_hmlg_ implies it.
	Sandbox bool `json:"sandbox,omitempty"`
	// BaseURL is the API's address. Default: https://api.asaas.com/v3, or with
	// Sandbox https://api-sandbox.asaas.com/v3.
	BaseURL string `json:"base_url,omitempty"`
}

// Validate does the checks that need no environment and no file.
func (c Config) Validate() error { return c.settings().Validate() }

func (c *Config) settings() rest.Settings {
	return rest.Settings{
		{Name: "api_key", Value: &c.APIKey, Required: true, Check: c.checkKey},
		{Name: "account", Value: &c.Account, Required: true, Check: rest.Matching(`^[\w.-]{1,64}$`, "it has at most 64 letters, digits, dots and dashes")},
		{Name: "webhook_token", Value: &c.WebhookToken, Check: checkWebhookToken},
		{Name: "webhook_email", Value: &c.WebhookEmail, Check: rest.Matching(`^[^@\s]+@[^@\s]+$`, "it is not an e-mail address")},
		{Name: "base_url", Value: &c.BaseURL, Check: rest.CheckBaseURL},
	}
}

const keyPrefix = "$aact_"

func (c *Config) checkKey(key string) error {
	switch {
	case !strings.HasPrefix(key, keyPrefix):
		return errors.New("a key starts with $aact_; a shell drops that unless the key is in single quotes")
	case c.Sandbox && strings.HasPrefix(key, keyPrefix+"prod_"):
		return errors.New("this is a production key, and sandbox is set")
	}
	return rest.CheckSecret(key)
}

func checkWebhookToken(token string) error {
	switch {
	case strings.HasPrefix(token, keyPrefix):
		return errors.New("it must not be an API key")
	case len(token) < 32 || len(token) > 255:
		return errors.New("it has 32 to 255 characters")
	}
	return rest.CheckSecret(token)
}

func (c Config) isSandbox() bool { return c.Sandbox || strings.HasPrefix(c.APIKey, keyPrefix+"hmlg_") }

func (c Config) baseURL() string {
	switch {
	case c.BaseURL != "":
		return c.BaseURL
	case c.isSandbox():
		return "https://api-sandbox.asaas.com/v3"
	}
	return "https://api.asaas.com/v3"
}
