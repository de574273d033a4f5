package bacen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Preset is what is known of one PSP's API Pix. docs/pix-banks.md gives the sources.
type Preset struct {
	// Name is the PSP's word in a configuration, and Title its name in prose.
	Name, Title string

	// test is zero if no test environment is known that the gateway can use.
	live, test addresses
	defaults   Config
	// clientIDHeader names a header that repeats the client's id on every call.
	clientIDHeader string
	// appKeyQuery names a query parameter that the merchant has to supply.
	appKeyQuery string
	noSecret    bool
}

type addresses struct{ base, token string }

// Presets lists the PSPs that need only a key and credentials.
func Presets() []Preset {
	return []Preset{{
		Name: "efi", Title: "Efí",
		live: addresses{"https://pix.api.efipay.com.br/v2", "https://pix.api.efipay.com.br/oauth/token"},
		test: addresses{"https://pix-h.api.efipay.com.br/v2", "https://pix-h.api.efipay.com.br/oauth/token"},
		defaults: Config{
			TokenFormat: "json", Scopes: []string{},
			// Efí otherwise registers only a URL that demands its client certificate.
			WebhookHeaders: map[string]string{"x-skip-mtls-checking": "true"},
			// The "/pix" that Efí appends then lands in the query.
			WebhookQuery: "ignorar=",
		},
	}, {
		Name: "inter", Title: "Inter",
		live:     addresses{"https://cdpj.partners.bancointer.com.br/pix/v2", "https://cdpj.partners.bancointer.com.br/oauth/v2/token"},
		test:     addresses{"https://cdpj-sandbox.partners.uatinter.co/pix/v2", "https://cdpj-sandbox.partners.uatinter.co/oauth/v2/token"},
		defaults: Config{TokenAuth: "body"},
	}, {
		Name: "bb", Title: "Banco do Brasil",
		live:        addresses{"https://api-pix.bb.com.br/pix/v2", "https://oauth.bb.com.br/oauth/token"},
		test:        addresses{"https://api-pix.hm.bb.com.br/pix/v2", "https://oauth.hm.bb.com.br/oauth/token"},
		appKeyQuery: "gw-dev-app-key",
	}, {
		Name: "itau", Title: "Itaú",
		live:           addresses{"https://pix-pj.api.itau.com/regulatorio-pix/v2", "https://sts.itau.com.br/api/oauth/token"},
		defaults:       Config{TokenAuth: "body", Scopes: []string{}, RequestIDHeader: "x-itau-correlationID", CreationZone: "brasilia"},
		clientIDHeader: "x-itau-apikey",
	}, {
		Name: "sicoob", Title: "Sicoob",
		live:           addresses{"https://api.sicoob.com.br/pix/api/v2", "https://auth.sicoob.com.br/auth/realms/cooperado/protocol/openid-connect/token"},
		defaults:       Config{TokenAuth: "body"},
		clientIDHeader: "client_id",
		noSecret:       true,
	}, {
		Name: "sicredi", Title: "Sicredi",
		live: addresses{"https://api-pix.sicredi.com.br/api/v2", "https://api-pix.sicredi.com.br/oauth/token"},
		test: addresses{"https://api-pix-h.sicredi.com.br/api/v2", "https://api-pix-h.sicredi.com.br/oauth/token"},
	}}
}

// Apply gives each setting that c leaves out the PSP's value, and validates the
// result. With Sandbox, the addresses are those of the test environment, and
// never those of production. Each error names its setting.
func (p Preset) Apply(c Config) (Config, error) {
	known := p.live
	if c.Sandbox {
		known = p.test
	}
	c.BaseURL, c.TokenURL = cmp.Or(c.BaseURL, known.base), cmp.Or(c.TokenURL, known.token)
	if c.BaseURL == "" || c.TokenURL == "" {
		return Config{}, fmt.Errorf("sandbox: no usable test environment of %s is known; set base_url and token_url to those that it gave you", p.Title)
	}
	c.TokenAuth, c.TokenFormat = cmp.Or(c.TokenAuth, p.defaults.TokenAuth), cmp.Or(c.TokenFormat, p.defaults.TokenFormat)
	c.RequestIDHeader = cmp.Or(c.RequestIDHeader, p.defaults.RequestIDHeader)
	c.CreationZone = cmp.Or(c.CreationZone, p.defaults.CreationZone)
	c.WebhookQuery = cmp.Or(c.WebhookQuery, p.defaults.WebhookQuery)
	if c.Scopes == nil {
		c.Scopes = p.defaults.Scopes
	}
	c.WebhookHeaders = withDefaults(c.WebhookHeaders, p.defaults.WebhookHeaders)
	if p.clientIDHeader != "" {
		c.Headers = withDefaults(c.Headers, map[string]string{p.clientIDHeader: c.ClientID})
	}

	problems := []error{c.Validate()}
	if c.ClientSecret == "" && !p.noSecret {
		problems = append(problems, errors.New("client_secret: a value is required"))
	}
	if c.Certificate == "" && c.BaseURL == p.test.base && c.Sandbox {
		problems = append(problems, fmt.Errorf("certificate: the test environment of %s requires one too", p.Title))
	}
	if p.appKeyQuery != "" && c.Query[p.appKeyQuery] == "" {
		problems = append(problems, fmt.Errorf("query: %s requires the application's key; add `query %s KEY`", p.Title, p.appKeyQuery))
	}
	return c, errors.Join(problems...)
}

// withDefaults adds the headers that are not there in any spelling.
func withDefaults(headers, defaults map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, headers)
	names := slices.Collect(maps.Keys(headers))
	for name, value := range defaults {
		if !slices.ContainsFunc(names, func(given string) bool { return strings.EqualFold(given, name) }) {
			merged[name] = value
		}
	}
	return merged
}
