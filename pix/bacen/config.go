package bacen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"

	"github.com/caddybcp/caddy-bcp/host"
)

// Config describes one account at a PSP. Any value may hold {env.NAME} or
// {file.PATH}, which [New] resolves.
type Config struct {
	// BaseURL is the address below which the PSP serves /cob, /pix and /webhook,
	// such as https://pix.example.com/api/v2. Required. Plain HTTP is allowed
	// only on loopback.
	BaseURL string `json:"base_url,omitempty"`
	// TokenURL is the PSP's OAuth 2 token endpoint. Required. Plain HTTP is
	// allowed only on loopback.
	TokenURL string `json:"token_url,omitempty"`
	// Key is the Pix key that receives the money, as it is registered: a CPF or
	// CNPJ without punctuation, an e-mail address, a phone number starting with
	// +55, or a random key. Required.
	Key string `json:"key,omitempty"`
	// ClientID is the OAuth client's id. Required.
	ClientID string `json:"client_id,omitempty"`
	// ClientSecret is the OAuth client's secret. Leave it out if the PSP knows
	// the client by its certificate alone.
	ClientSecret string `json:"client_secret,omitempty"`

	// Certificate is the name of the file with the client certificate for mutual
	// TLS: PEM, with or without the private key, DER, or PKCS#12 (.p12, .pfx). The
	// intermediates in it are sent too. Required, except in a sandbox.
	Certificate string `json:"certificate,omitempty"`
	// CertificateKey is the name of the PEM file with the unencrypted private
	// key, if Certificate is a file without one.
	CertificateKey string `json:"certificate_key,omitempty"`
	// CertificatePassword opens a PKCS#12 file. Default: the empty password.
	CertificatePassword string `json:"certificate_password,omitempty"`
	// RootCA is the name of a PEM file with authorities that may sign the PSP's
	// server certificate, besides those of the system.
	RootCA string `json:"root_ca,omitempty"`

	// Scopes are asked for with each token. Default: cob.write, cob.read,
	// pix.write, pix.read, webhook.write and webhook.read. An empty list, unlike
	// a missing one, sends no scope.
	Scopes []string `json:"scopes,omitzero"`
	// TokenAuth is where a token request has the client's id and secret: "basic"
	// (the Authorization header; the default) or "body".
	TokenAuth string `json:"token_auth,omitempty"`
	// TokenFormat is the encoding of a token request: "form" (the default) or
	// "json".
	TokenFormat string `json:"token_format,omitempty"`
	// Headers are added to every API call, but not to token requests.
	Headers map[string]string `json:"headers,omitempty"`
	// Query parameters are added to every API call, but not to token requests.
	Query map[string]string `json:"query,omitempty"`

	// RequestIDHeader names a header that gets a new UUID with every API call.
	RequestIDHeader string `json:"request_id_header,omitempty"`
	// WebhookHeaders are added to the call that registers the webhook.
	WebhookHeaders map[string]string `json:"webhook_headers,omitempty"`
	// WebhookQuery is put, after a question mark, at the end of the URL that is
	// registered as the webhook.
	WebhookQuery string `json:"webhook_query,omitempty"`

	// CreationZone is "stated", the default, or "brasilia" for a PSP that dates a charge in
	// Brasília's time and marks it Z, as if it were UTC.
	CreationZone string `json:"creation_zone,omitempty"`

	// Sandbox declares that no real money moves through this account. It changes
	// no address, except in a [Preset].
	Sandbox bool `json:"sandbox,omitempty"`
	// MerchantName goes into the BR Code if the PSP returns only a location. The
	// payer's bank shows the account's holder instead. Default: LOJA.
	MerchantName string `json:"merchant_name,omitempty"`
	// MerchantCity is used like MerchantName. Default: BRASIL.
	MerchantCity string `json:"merchant_city,omitempty"`
}

// Validate does the checks that need no environment and no file. Values with a
// reference in them are left for [New] to check. Each error names its setting.
func (c Config) Validate() error {
	return c.check(rest.HasReference)
}

func (c *Config) settings() rest.Settings {
	settings := rest.Settings{
		{Name: "base_url", Value: &c.BaseURL, Required: true, Check: checkBaseURL},
		{Name: "token_url", Value: &c.TokenURL, Required: true, Check: checkURL},
		{Name: "key", Value: &c.Key, Required: true, Check: checkKey},
		{Name: "client_id", Value: &c.ClientID, Required: true},
		{Name: "client_secret", Value: &c.ClientSecret},
		{Name: "certificate", Value: &c.Certificate, Required: !c.Sandbox, Check: checkFileName},
		{Name: "certificate_key", Value: &c.CertificateKey, Check: checkFileName},
		{Name: "certificate_password", Value: &c.CertificatePassword},
		{Name: "root_ca", Value: &c.RootCA, Check: checkFileName},
		{Name: "token_auth", Value: &c.TokenAuth, Check: oneOf("basic", "body")},
		{Name: "token_format", Value: &c.TokenFormat, Check: oneOf("form", "json")},
		{Name: "creation_zone", Value: &c.CreationZone, Check: oneOf("stated", "brasilia")},
		{Name: "request_id_header", Value: &c.RequestIDHeader, Check: checkHeaderName},
		{Name: "webhook_query", Value: &c.WebhookQuery, Check: checkQuery},
		{Name: "merchant_name", Value: &c.MerchantName, Check: checkLabel},
		{Name: "merchant_city", Value: &c.MerchantCity, Check: checkLabel},
	}
	for i := range c.Scopes {
		settings = append(settings, rest.Setting{Name: "scopes", Value: &c.Scopes[i], Required: true})
	}
	return settings
}

func (c Config) check(isUnresolved func(string) bool) error {
	problems := []error{c.settings().Check(isUnresolved)}
	if c.Certificate == "" && c.CertificateKey != "" {
		problems = append(problems, errors.New("certificate_key: it needs certificate too"))
	}
	if c.Certificate == "" && c.CertificatePassword != "" {
		problems = append(problems, errors.New("certificate_password: it needs certificate too"))
	}
	problems = append(problems, checkHeaders("headers", c.Headers), checkHeaders("webhook_headers", c.WebhookHeaders))
	if _, ok := c.Query[""]; ok {
		problems = append(problems, errors.New("query: a parameter has no name"))
	}
	return errors.Join(problems...)
}

// resolve returns a checked copy with references replaced and defaults set.
func (c Config) resolve(h host.Host) (Config, error) {
	c.Scopes, c.Headers, c.Query = slices.Clone(c.Scopes), maps.Clone(c.Headers), maps.Clone(c.Query)
	c.WebhookHeaders = maps.Clone(c.WebhookHeaders)
	var problems []error
	resolve := func(name, value string) string {
		resolved, err := h.Resolve(value)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
		}
		return resolved
	}
	for _, s := range c.settings() {
		*s.Value = resolve(s.Name, *s.Value)
	}
	for name, value := range c.Headers {
		c.Headers[name] = resolve("headers: "+name, value)
	}
	for name, value := range c.WebhookHeaders {
		c.WebhookHeaders[name] = resolve("webhook_headers: "+name, value)
	}
	for name, value := range c.Query {
		c.Query[name] = resolve("query: "+name, value)
	}
	if len(problems) > 0 {
		return Config{}, errors.Join(problems...)
	}
	if c.Scopes == nil {
		c.Scopes = []string{"cob.write", "cob.read", "pix.write", "pix.read", "webhook.write", "webhook.read"}
	}
	c.BaseURL = strings.TrimRight(c.BaseURL, "/")
	c.MerchantName, c.MerchantCity = cmp.Or(c.MerchantName, "LOJA"), cmp.Or(c.MerchantCity, "BRASIL")
	return c, c.check(func(string) bool { return false })
}
