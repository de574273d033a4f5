package mandate

import (
	"encoding/base64"
	"log/slog"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
	"github.com/caddybcp/caddy-bcp/translate/ap2"
)

const rsaKey = `{"kty": "RSA", "kid": "antiga", "n": "AQAB", "e": "AQAB"}`

// load returns the keys in a file, and what was logged of it.
func load(content string) ([]signing.PublicKey, string, error) {
	var log strings.Builder
	h := host.Host{ReadFile: func(string) ([]byte, error) { return []byte(content), nil }, Logger: slog.New(slog.NewTextHandler(&log, nil))}
	issuers, err := LoadIssuers([]config.MandateIssuer{{Issuer: "banco", Keys: "banco.json"}}, h)
	return issuers["banco"].keys, log.String(), err
}

func newJWK(t *testing.T) string {
	der, err := signing.GenerateKey()
	if err != nil {
		t.Fatal(err)
	}
	key, err := signing.ParseKey(der)
	if err != nil {
		t.Fatal(err)
	}
	return string(key.PublicJWK)
}

func TestAnIssuersFileWithNoUsableKeyIsRefusedWithItsCause(t *testing.T) {
	for content, cause := range map[string]string{
		"": "not a JWK Set", `{"keys": [],}`: "not a JWK Set", newJWK(t): `must read {"keys"`, `{"keys": [` + rsaKey + `]}`: `"antiga" cannot be used`,
	} {
		if _, _, err := load(content); err == nil || !strings.HasPrefix(err.Error(), "ap2.issuers.0: banco.json") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v; want %q", content, err, cause)
		}
	}
}

func TestAnIssuersFileComesFromAnyEditor(t *testing.T) {
	for form, content := range editors.Readable("{\"keys\": [\n" + newJWK(t) + "\n]}\n") {
		if keys, _, err := load(string(content)); len(keys) != 1 || err != nil {
			t.Errorf("%s gives %d keys, %v", form, len(keys), err)
		}
	}
}

func TestAKeyThatIsLeftOutIsNamedToTheOperatorAndThePlatform(t *testing.T) {
	keys, log, err := load("\uFEFF{\"keys\": [\r\n" + newJWK(t) + `, {"kty": "EC", "use": "Sig"}, ` + rsaKey + "]}\r\n")
	if err != nil || !strings.Contains(log, "position=2") || !strings.Contains(log, "antiga") {
		t.Fatalf("got %v, and the log\n%s", err, log)
	}
	token, _ := Parse(base64.RawURLEncoding.EncodeToString([]byte(`{"alg": "RS256", "kid": "antiga"}`)) + ".e30.AAAA~")
	if _, fault := (Verifier{Issuer: keys}).Checkout(token); fault == nil || fault.Code != ap2.MissingKey || !strings.Contains(fault.Detail, "RSA") {
		t.Errorf("a mandate by the RSA key gets %v", fault)
	}
}
