package mercadopago

import (
	"errors"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
)

// Config describes one Mercado Pago application. Any text may hold {env.NAME} or
// {file.PATH}.
type Config struct {
	// AccessToken is the application's, and starts with APP_USR- or TEST-. Required.
	AccessToken string `json:"access_token,omitempty"`
	// Account is the seller's user id. Default: the number that ends the AccessToken.
	Account string `json:"account,omitempty"`
	// WebhookSecret is the application's secret signature. With it, a notification
	// that is not signed is refused.
	WebhookSecret string `json:"webhook_secret,omitempty"`
	// NotifyPerPayment names the gateway's webhook in each payment, for an application
	// whose own webhook belongs to another system.
	NotifyPerPayment bool `json:"notify_per_payment,omitempty"`
	// Sandbox declares that the account is a test user's. A TEST- token implies it.
	Sandbox bool `json:"sandbox,omitempty"`
	// BaseURL is the API's address. Default: https://api.mercadopago.com.
	BaseURL string `json:"base_url,omitempty"`
}

const defaultBaseURL = "https://api.mercadopago.com"

// Validate does the checks that need no environment and no file.
func (c Config) Validate() error { return c.settings().Validate() }

func (c *Config) settings() rest.Settings {
	return rest.Settings{
		{Name: "access_token", Value: &c.AccessToken, Required: true, Check: checkAccessToken},
		{Name: "account", Value: &c.Account, Check: rest.Matching(`^\d{1,20}$`, "a user id has only digits")},
		{Name: "webhook_secret", Value: &c.WebhookSecret, Check: rest.CheckSecret},
		{Name: "base_url", Value: &c.BaseURL, Check: rest.CheckBaseURL},
	}
}

var (
	// The parts are the environment, the application, a date, the secret and the user.
	accessToken = regexp.MustCompile(`^(?:APP_USR|TEST)-\d+-\d+-\w+-(\d+)$`)
	publicKey   = regexp.MustCompile(`^(?:APP_USR|TEST)-[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

func checkAccessToken(token string) error {
	if publicKey.MatchString(token) {
		return errors.New("this is the public key; the access token is the longer credential beside it")
	}
	return rest.CheckSecret(token)
}

// CheckPublicKey accepts only a public key, so that no secret is published in its place.
func CheckPublicKey(key string) error {
	if !publicKey.MatchString(key) {
		return errors.New("a public key is APP_USR- or TEST- and then a UUID; it is published, so never give the access token here")
	}
	return nil
}

// IsTestCredential reports whether an access token or a public key moves no real money.
func IsTestCredential(credential string) bool { return strings.HasPrefix(credential, "TEST-") }

func (c Config) userID() (string, error) {
	parts := accessToken.FindStringSubmatch(c.AccessToken)
	switch {
	case parts == nil && c.Account == "":
		return "", errors.New("access_token: it does not end with a user id; check it, or give that id as account")
	case parts == nil:
		return c.Account, nil
	case c.Account != "" && c.Account != parts[1]:
		return "", errors.New("account: access_token belongs to another user")
	}
	return parts[1], nil
}
