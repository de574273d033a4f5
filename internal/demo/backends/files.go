package backends

import (
	"bytes"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"text/template"

	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
)

//go:embed Caddyfile.tmpl
var caddyfileTemplate string

//go:embed logo.svg
var logo []byte

// site is what the Caddyfile is made from.
type site struct {
	Options
	URLs
	GatewayPort           int
	AdminAddress          string
	ShopToken, ShopSecret string
	Pix                   bacen.Config
	Issuer                string
	issuerKey             []byte
}

func (s site) write() error {
	// In backquotes, a Caddyfile takes spaces and backslashes as they are.
	quote := func(text string) string { return "`" + text + "`" }
	inDir := func(name string) string { return filepath.Join(s.Dir, name) }
	parsed, err := template.New("").Funcs(template.FuncMap{
		"quote": quote,
		"path":  func(name string) string { return quote(inDir(name)) },
	}).Parse(caddyfileTemplate)
	if err != nil {
		return err
	}
	var caddyfile bytes.Buffer
	urls, err := json.Marshal(s.URLs, jsontext.WithIndent("  "))
	if err := errors.Join(err, parsed.Execute(&caddyfile, s)); err != nil {
		return err
	}
	issuer, err := signing.ParseKey(s.issuerKey)
	if err != nil {
		return err
	}
	err = errors.Join(
		os.WriteFile(inDir("issuer.json"), fmt.Appendf(nil, `{"keys": [%s]}`, issuer.PublicJWK), 0o600),
		os.WriteFile(inDir("issuer.key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: s.issuerKey}), 0o600),
		os.WriteFile(inDir("shop.yaml"), s.Mapping, 0o600),
		os.WriteFile(inDir("logo.svg"), logo, 0o600),
		os.WriteFile(inDir("Caddyfile"), caddyfile.Bytes(), 0o600),
		os.WriteFile(inDir("demo.json.part"), append(urls, '\n'), 0o600))
	if err != nil {
		return err
	}
	// Whoever waits for demo.json finds it whole, and everything else in place.
	return os.Rename(inDir("demo.json.part"), inDir("demo.json"))
}
