package bacen_test

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
)

func sandboxConfig() bacen.Config {
	return bacen.Config{BaseURL: "https://pix.example/v2", TokenURL: "https://pix.example/token", Key: pixKey, ClientID: "shop", Sandbox: true}
}

func withEnv(env map[string]string) host.Host {
	h := host.System()
	h.Dial = refuseToDial
	h.LookupEnv = func(name string) (string, bool) { return env[name], env[name] != "" }
	return h
}

func wantSettingError(t *testing.T, err error, prefix string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), prefix) || strings.Contains(err.Error(), secret) {
		t.Errorf("got %v, want %q and no secret", err, prefix)
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for want, change := range map[string]func(*bacen.Config){
		"base_url: a value":          func(c *bacen.Config) { c.BaseURL = "" },
		"base_url: plain http":       func(c *bacen.Config) { c.BaseURL = "http://127.0.0.1.example/v2" },
		"base_url: the address":      func(c *bacen.Config) { c.BaseURL += "?key=" + secret },
		"token_url: plain http":      func(c *bacen.Config) { c.TokenURL = "http://192.0.2.1/token" },
		"token_url: the address":     func(c *bacen.Config) { c.TokenURL = "https://shop:" + secret + "@pix.example" },
		"key: a value":               func(c *bacen.Config) { c.Key = "" },
		"key: a Pix key":             func(c *bacen.Config) { c.Key = "+55 11 91234-5678" },
		"key: write a CPF":           func(c *bacen.Config) { c.Key = "12.ABC.345/01DE-35" },
		"client_id: a value":         func(c *bacen.Config) { c.ClientID = "" },
		"certificate: a value":       func(c *bacen.Config) { c.Sandbox = false },
		"certificate_key: it needs":  func(c *bacen.Config) { c.CertificateKey = "a.key" },
		"certificate_password: it":   func(c *bacen.Config) { c.CertificatePassword = secret },
		"scopes: a value":            func(c *bacen.Config) { c.Scopes = []string{""} },
		"token_auth: must be basic":  func(c *bacen.Config) { c.TokenAuth = "header" },
		"token_format: must be form": func(c *bacen.Config) { c.TokenFormat = "xml" },
		`headers: "a b" is not`:      func(c *bacen.Config) { c.Headers = map[string]string{"a b": ""} },
		`headers: "Authorization"`:   func(c *bacen.Config) { c.Headers = map[string]string{"Authorization": secret} },
		`headers: "a" has a line`:    func(c *bacen.Config) { c.Headers = map[string]string{"a": secret + "\n"} },
		"query: a parameter":         func(c *bacen.Config) { c.Query = map[string]string{"": secret} },
		"merchant_city: use only":    func(c *bacen.Config) { c.MerchantCity = "東京" },
	} {
		config := sandboxConfig()
		change(&config)
		wantSettingError(t, config.Validate(), want)
	}
	for _, address := range []string{"http://localhost:1/v2", "http://[::1]/v2", "http://127.0.0.1", "{env.URL}"} {
		config := sandboxConfig()
		config.BaseURL = address
		if err := config.Validate(); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestNewChecksWhatReferencesLeadTo(t *testing.T) {
	h := withEnv(map[string]string{"URL": "http://pix.example", "PEM": "-----BEGIN PRIVATE KEY-----" + secret})
	for want, change := range map[string]func(*bacen.Config){
		"base_url: plain http":                        func(c *bacen.Config) { c.BaseURL = "{env.URL}" },
		"client_secret: the environment variable NO":  func(c *bacen.Config) { c.ClientSecret = "{env.NO}" },
		"query: app-key: the environment variable NO": func(c *bacen.Config) { c.Query = map[string]string{"app-key": "{env.NO}"} },
		"certificate: give the file's name":           func(c *bacen.Config) { c.Certificate = "{env.PEM}" },
	} {
		config := sandboxConfig()
		change(&config)
		_, err := bacen.New(config, h)
		wantSettingError(t, err, want)
	}
}

func TestNewLeavesNoSecretInTheCallersConfig(t *testing.T) {
	config := sandboxConfig()
	config.Headers, config.Query, config.Scopes = map[string]string{"a": "{env.S}"}, map[string]string{"a": "{env.S}"}, []string{"{env.S}"}
	must(bacen.New(config, withEnv(map[string]string{"S": secret})))
	if got := config.Headers["a"] + config.Query["a"] + config.Scopes[0]; strings.Contains(got, secret) {
		t.Errorf("the values became %q", got)
	}
}

func TestAKeyHasOneOfTheFormsThatPixKnows(t *testing.T) {
	config := sandboxConfig()
	for _, config.Key = range []string{buyerCPF, "19131243000197", "12ABC34501DE35", "pix@loja.example", "+5511912345678", "7d9f0335-8dcc-4054-9bf9-0dbd61d36906"} {
		if err := config.Validate(); err != nil {
			t.Errorf("%s: %v", config.Key, err)
		}
	}
	for _, config.Key = range []string{"abc", "11912345678", "5511912345678", "19131243000198", "7d9f03358dcc40549bf90dbd61d36906"} {
		wantSettingError(t, config.Validate(), "key: a Pix key is")
	}
}

func TestTheAccountFollowsTheKeyAlone(t *testing.T) {
	// Stored charges carry the ID, so it is pinned.
	const id = "bacen:0729842ce824b57f"
	h := withEnv(map[string]string{"KEY": strings.ToUpper(pixKey)})
	config := sandboxConfig()
	config.Key, config.ClientID, config.ClientSecret = "{env.KEY}", "renewed", secret
	for _, same := range []bacen.Config{sandboxConfig(), config} {
		if got := must(bacen.New(same, h)).Account(); got.ID != id || !got.Sandbox {
			t.Errorf("got %+v", got)
		}
	}
	config.Key = buyerCPF
	if got := must(bacen.New(config, h)).Account(); got.ID == id {
		t.Error("another key has the same ID")
	}
}
