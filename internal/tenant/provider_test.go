package tenant

import (
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func described(t *testing.T, text string) Tenant {
	t.Helper()
	tenant, err := Tenant{}.Replaced(jsontext.Value(text))
	if err != nil {
		t.Fatal(err)
	}
	return tenant
}

func withSettings(t *testing.T, settings string) Tenant {
	t.Helper()
	return described(t, `{"id": "a", "url": "a.example", "secrets": {"INSIDE": "http://10.9.0.1"}, "settings": `+settings+`}`)
}

func TestATenantsSettingsAreLaidOverTheDefaults(t *testing.T) {
	const defaults = `{"limits":{"lines":9,"nesting":8},"pix":{"key":"k","provider":"efi"},"require":["phone"]}`
	p := Provider{Defaults: jsontext.Value(defaults)}
	for own, want := range map[string]string{
		`null`:                              defaults,
		`{"limits": {"lines": 5}}`:          strings.Replace(defaults, "9", "5", 1),
		`{"limits": {"lines": null}}`:       strings.Replace(defaults, `"lines":9,`, "", 1),
		`{"require": ["tax_id"]}`:           strings.Replace(defaults, "phone", "tax_id", 1),
		`{"pix": {"key": "own"}}`:           strings.Replace(defaults, `"k"`, `"own"`, 1),
		`{"pix": {"provider": "efi"}}`:      defaults,
		`{"pix": {"provider": "asaas"}}`:    strings.Replace(defaults, `"key":"k","provider":"efi"`, `"provider":"asaas"`, 1),
		`{"pix": null, "anonymous": false}`: `{"anonymous":false,"limits":{"lines":9,"nesting":8},"require":["phone"]}`,
	} {
		got, err := p.Settings(withSettings(t, own))
		if got, _ = canonical(got); err != nil || string(got) != want {
			t.Errorf("%s gives %s, %v; want %s", own, got, err, want)
		}
	}
}

func TestATenantThatOverstepsIsRefused(t *testing.T) {
	p := Provider{Locked: []string{"rate_limits", "cards"}, Allowed: allowing(t, "10.0.0.0/16 psp.example:443")}
	for settings, cause := range map[string]string{
		`{"rate_limits": {"shop": 1}}`: "rate_limits: a tenant's settings cannot have it",
		`{"cards": null}`:              "cards: a tenant's settings cannot have it",
		`{"id": "b"}`:                  "id: a tenant's", `{"url": "https://b.example"}`: "url: a tenant's", `{"development": true}`: "development: a tenant's",
		`{"handler": "bcp"}`: "handler: a tenant's", `{"declared_at": {}}`: "declared_at: a tenant's",
		`{"Development": true}`: "lower case", `{"cardſ": []}`: "lower case",

		`{"shop": {"url": "http://10.0.0.5"}}`:                                         "",
		`{"shop": {"url": "http://10.9.0.1"}}`:                                         "shop.url: 10.9.0.1:80: it is not among",
		`{"shop": {"URL": "{env.INSIDE}"}}`:                                            "shop.url: 10.9.0.1:80",
		`{"shop": {"url": "https://8.8.8.8"}, "origin": {"address": "10.0.0.5:443"}}`:  "",
		`{"shop": {"url": "https://10.0.0.5"}, "origin": {"address": "10.9.0.1:443"}}`: "origin.address: 10.9.0.1:443",
		`{"links": [{"url": "https://8.8.8.8"}]}`:                                      "",
		`{"ap2": {"issuers": [{"issuer": "https://8.8.8.8", "keys": "issuer.json"}]}}`: "",
		`{"ap2": {"issuers": [{"keys": "https://psp.example/keys"}]}}`:                 "",
		`{"ap2": {"issuers": [{"keys": "https://carteira.example/keys"}]}}`:            "ap2.issuers.0.keys: carteira.example:443",
		`{"acp": {"platforms": [{"webhook_url": "https://10.9.0.1:8443/hook?k=s3"}]}}`: "acp.platforms.0.webhook_url: 10.9.0.1:8443: it",
		`{"pix": {"key": "a-{env.PATH}"}}`:                                             "pix.key: {env.PATH} is one of the tenant's secrets",
	} {
		_, err := p.Check(withSettings(t, settings))
		wantCause(t, err, cause)
	}
}

func TestATenantIsTidiedOrToldWhatIsWrong(t *testing.T) {
	_, err := Provider{}.Check(described(t, `{"id": " Café ", "url": "x"}`))
	wantCause(t, err, "id:")
	got, err := Provider{}.Check(described(t,
		`{"id": " Aurora ", "url": " Café.Example:443/ ", "aliases": ["WWW.café.example.", "café.example", "www.xn--caf-dma.example"], "logins": ["b", " a ", "b"]}`))
	if err != nil || got.ID != "aurora" || got.URL != "https://xn--caf-dma.example" ||
		!slices.Equal(got.Hosts(), []string{"xn--caf-dma.example", "www.xn--caf-dma.example"}) || !slices.Equal(got.Logins, []string{"a", "b"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	p := Provider{Files: map[string][]byte{"shop.yaml": nil}}
	for members, cause := range map[string]string{
		`"url": ""`:                  "url: is required",
		`"url": "http://a.example"`:  "url:",
		`"url": "a.example/loja"`:    "must have no path",
		`"aliases": ["*.a.example"]`: "aliases:", `"aliases": ["https://b.example"]`: "aliases:", `"logins": [" "]`: "logins:",
		`"seller": {}`: "a shop's own settings go in settings", `"settings": []`: "settings: it must be a JSON object",
		`"secrets": {"KEY": 12345}`:          "secrets.KEY: it must be of the type string",
		`"files": {"a": "12345 is no file"}`: "files.a: a file's content must be in base64",
		`"files": {"./shop.yaml": ""}`:       "the provider lends", `"files": {"./a": "", "a": ""}`: "another spelling",
	} {
		patched, err := Tenant{ID: "a", URL: "a.example"}.Patched(jsontext.Value("{" + members + "}"))
		if err == nil {
			_, err = p.Check(patched)
		}
		if wantCause(t, err, cause); err != nil && strings.Contains(err.Error(), "12345") {
			t.Errorf("the error quotes a secret: %v", err)
		}
	}
}

func TestAPatchChangesOnlyWhatItNames(t *testing.T) {
	const settings = `{"pix":null,"rules":[{"when":"a > 1 && b < 2"}],"shop":{"adapter":"vtex","n":12345678901234567890},"tax":{"state":"1%"}}`
	before := described(t, `{"id": "a", "url": "u", "suspended": true, "secrets": {"A": "1", "B": "2"}, "files": {"f": "AA=="}, "settings": `+settings+`}`)
	for patch, want := range map[string]string{
		`{}`:                   "",
		`{"suspended": false}`: "suspended", `{"secrets": {"A": null}}`: "secrets", `{"files": {"f": "AQ=="}, "url": "v"}`: "files url",
		`{"secret_names": ["A"], "file_names": [], "problem": "none"}`: "",
	} {
		after, err := before.Patched(jsontext.Value(patch))
		if got := strings.Join(Differences(before, after), " "); err != nil || got != want {
			t.Errorf("%s changes %q, %v; want %q", patch, got, err, want)
		}
	}
	after, err := before.Patched(jsontext.Value(`{"settings": {"rules": null, "shop": {"adapter": "vendure"}}}`))
	if want := `{"pix":null,"shop":{"adapter":"vendure"},"tax":{"state":"1%"}}`; err != nil || string(after.Settings) != want {
		t.Errorf("got %s, %v; want %s", after.Settings, err, want)
	}
	after, err = before.Replaced(jsontext.Value(`{"id": "a", "secrets": {"B": null, "C": "3"}}`))
	if err != nil || after.URL != "" || after.Settings != nil || !after.Suspended || !slices.Equal(after.Listed().SecretNames, []string{"A", "C"}) || len(after.Files) != 1 {
		t.Errorf("replaced, it is %+v, %v", after, err)
	}
}

func TestATenantsHostHasOnlyItsOwnSecretsAndFiles(t *testing.T) {
	t.Setenv("OF_THE_MACHINE", "private")
	onDisk := filepath.Join(t.TempDir(), "private")
	wantCause(t, os.WriteFile(onDisk, []byte("private"), 0o600), "")
	lent := Provider{Files: map[string][]byte{"/etc/shop.yaml": []byte("lent")}}.Host(Tenant{
		Secrets: map[string]string{"KEY": "{env.OF_THE_MACHINE}"}, Files: map[string][]byte{"a": []byte("own\n"), "/etc/shop.yaml": []byte("own")},
	}, nil)
	for reference, want := range map[string]string{
		"{env.KEY}": "{env.OF_THE_MACHINE}", "{file../a}": "own", "{file./etc//shop.yaml}": "lent", "{env.OF_THE_MACHINE}": "", "{file." + onDisk + "}": "",
	} {
		if got, err := lent.Resolve(reference); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q, %v", reference, got, err)
		}
	}
}

func TestASecretGivenForAFileIsNamedButNotQuoted(t *testing.T) {
	lent := Provider{}.Host(Tenant{Secrets: map[string]string{"PASSWORD": "s3cret"}}, nil)
	for name, want := range map[string]string{"s3cret": "open {env.PASSWORD}: the tenant has no file", "a.pem": "open a.pem: the tenant has no file"} {
		_, err := lent.ReadFile(name)
		wantCause(t, err, want)
	}
}
