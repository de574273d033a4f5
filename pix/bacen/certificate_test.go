package bacen_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
)

type identity struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func issue(name string, issuer *identity) *identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IsCA: name != "leaf", BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
	}
	if issuer == nil {
		issuer = &identity{template, key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.key))
	return &identity{must(x509.ParseCertificate(der)), key}
}

func block(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

// strictPSP trusts only a root, so a client has to send its intermediate. The
// host has the client's certificate in every format.
func strictPSP(t *testing.T) (bacen.Config, host.Host) {
	t.Helper()
	root := issue("root", nil)
	middle := issue("intermediate", root)
	leaf := issue("leaf", middle)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"access_token":"t","webhookUrl":"https://loja.example"}`)
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(), MaxVersion: tls.VersionTLS12}
	server.TLS.ClientCAs.AddCert(root.certificate)
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.StartTLS()
	t.Cleanup(server.Close)

	leafPEM, middlePEM := block("CERTIFICATE", leaf.certificate.Raw), block("CERTIFICATE", middle.certificate.Raw)
	keyPEM := block("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(leaf.key)))
	chain := []*x509.Certificate{middle.certificate}
	files := fstest.MapFS{
		"server.pem":    {Data: block("CERTIFICATE", server.Certificate().Raw)},
		"all.pem":       {Data: slices.Concat(keyPEM, leafPEM, middlePEM)},
		"backwards.pem": {Data: slices.Concat([]byte("Bag Attributes\n"), middlePEM, leafPEM, keyPEM)},
		"chain.crt":     {Data: slices.Concat(leafPEM, middlePEM)},
		"leaf.crt":      {Data: leafPEM},
		"leaf.der":      {Data: leaf.certificate.Raw},
		"cut.der":       {Data: leaf.certificate.Raw[:99]},
		"leaf.key":      {Data: block("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(leaf.key)))},
		"other.key":     {Data: block("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(root.key)))},
		"locked.key":    {Data: block("ENCRYPTED PRIVATE KEY", []byte{1})},
		"modern.pfx":    {Data: must(pkcs12.Modern.Encode(leaf.key, leaf.certificate, chain, secret))},
		"legacy.p12":    {Data: must(pkcs12.LegacyRC2.Encode(leaf.key, leaf.certificate, chain, ""))},
	}
	h := host.System()
	h.ReadFile = files.ReadFile
	return bacen.Config{BaseURL: server.URL, TokenURL: server.URL, Key: pixKey, ClientID: "shop", RootCA: "server.pem"}, h
}

func TestEveryFormatOfCertificateConnects(t *testing.T) {
	config, h := strictPSP(t)
	for _, c := range [][3]string{{"all.pem"}, {"backwards.pem"}, {"chain.crt", "leaf.key"}, {"modern.pfx", "", secret}, {"legacy.p12"}} {
		config.Certificate, config.CertificateKey, config.CertificatePassword = c[0], c[1], c[2]
		if _, err := must(bacen.New(config, h)).Webhooks(t.Context()); err != nil {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}

func TestPEMFilesComeFromAnyEditor(t *testing.T) {
	config, h := strictPSP(t)
	config.Certificate, config.CertificateKey = "chain.crt", "leaf.key"
	for form := range editors.Readable("") {
		saved := h
		saved.ReadFile = func(name string) ([]byte, error) { return editors.Readable(string(must(h.ReadFile(name))))[form], nil }
		if _, err := must(bacen.New(config, saved)).Webhooks(t.Context()); err != nil {
			t.Errorf("%s: %v", form, err)
		}
	}
}

func TestCertificateMistakesAreExplained(t *testing.T) {
	config, h := strictPSP(t)
	for want, c := range map[string][3]string{
		"certificate: open gone.p12":                                   {"gone.p12"},
		"certificate: cut.der is neither PEM nor":                      {"cut.der"},
		"certificate: leaf.der holds no private key":                   {"leaf.der"},
		"certificate_key: the private key in other.key does not match": {"leaf.der", "other.key"},
		"certificate: leaf.key holds no certificate":                   {"leaf.key"},
		"certificate: chain.crt holds no private key":                  {"chain.crt"},
		"certificate_key: open gone.key":                               {"chain.crt", "gone.key"},
		"certificate_key: the private key in other.key does not":       {"chain.crt", "other.key"},
		"certificate_key: locked.key holds an encrypted":               {"chain.crt", "locked.key"},
		"certificate_key: legacy.p12 is a PKCS#12":                     {"legacy.p12", "leaf.key"},
		"certificate_password: it is missing or does not open mod":     {"modern.pfx"},
		"certificate_password: it is missing or does not open leg":     {"legacy.p12", "", secret},
	} {
		config.Certificate, config.CertificateKey, config.CertificatePassword = c[0], c[1], c[2]
		_, err := bacen.New(config, h)
		wantSettingError(t, err, want)
	}
	config.Certificate, config.CertificateKey, config.CertificatePassword = "leaf.der", "leaf.key", ""
	if _, err := bacen.New(config, h); err != nil {
		t.Errorf("a binary certificate with its key: %v", err)
	}
	config.RootCA = "leaf.der"
	_, err := bacen.New(config, h)
	wantSettingError(t, err, "root_ca: leaf.der holds no PEM")
}

func TestTLSTroubleIsMisconfiguration(t *testing.T) {
	config, h := strictPSP(t)
	config.Certificate = "all.pem"
	noIntermediate, noRoot, noTLS := config, config, config
	noIntermediate.Certificate, noIntermediate.CertificateKey = "leaf.crt", "leaf.key"
	noRoot.RootCA = ""
	noTLS.TokenURL = strings.Replace(script(t).config.TokenURL, "http:", "https:", 1)
	for _, broken := range []bacen.Config{noIntermediate, noRoot, noTLS} {
		wantFailure(t, must(bacen.New(broken, h)).RemoveCharge(t.Context(), chargeKey), commerce.Misconfigured)
	}
}

func TestTheBankTurnsAwayAClientWithoutItsCertificate(t *testing.T) {
	a := openAccount(t, nil)
	a.config.Certificate = ""
	client := must(bacen.New(a.config, a.host))
	for range 20 {
		wantFailure(t, client.RemoveCharge(t.Context(), chargeKey), commerce.Misconfigured)
	}
	if a.bank.Calls() != 0 {
		t.Error("a call got through")
	}
}

func TestAnEndingCertificateIsWarnedOf(t *testing.T) {
	config, h := strictPSP(t)
	config.Certificate = "all.pem"
	var log strings.Builder
	now := time.Now()
	h.Logger, h.Now = slog.New(slog.NewTextHandler(&log, nil)), func() time.Time { return now }
	client := must(bacen.New(config, h))
	if log.Len() > 0 {
		t.Errorf("a year ahead: %s", &log)
	}
	now = now.AddDate(0, 0, 350)
	for range 2 {
		now = now.Add(time.Hour)
		must(client.Webhooks(t.Context()))
	}
	if strings.Count(log.String(), "expires soon") != 1 {
		t.Errorf("while running, want one warning a day: %s", &log)
	}
	now = now.AddDate(0, 0, 20)
	must(bacen.New(config, h))
	if !strings.Contains(log.String(), `level=WARN msg="the Pix client certificate has expired`) {
		t.Errorf("at a late start: %s", &log)
	}
}

func TestTheCertificatesEndIsTold(t *testing.T) {
	config, h := strictPSP(t)
	config.Certificate = "all.pem"
	if days := time.Until(must(bacen.New(config, h)).CertificateExpiry()).Hours() / 24; days < 360 || days > 370 {
		t.Errorf("a certificate for a year ends in %.0f days", days)
	}
	config.Certificate, config.Sandbox = "", true
	if end := must(bacen.New(config, h)).CertificateExpiry(); !end.IsZero() {
		t.Errorf("no certificate ends at %v", end)
	}
}
