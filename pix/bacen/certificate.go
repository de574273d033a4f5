package bacen

import (
	"bytes"
	"context"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

// loadTLS reads the configured files. The leaf is nil without a certificate.
func loadTLS(cfg Config, h host.Host) (config *tls.Config, leaf *x509.Certificate, err error) {
	config = &tls.Config{
		MinVersion: tls.VersionTLS12,
		// A TLS 1.2 server may ask for the certificate only after seeing the path.
		Renegotiation: tls.RenegotiateOnceAsClient,
	}
	if cfg.RootCA != "" {
		if config.RootCAs, err = loadRoots(cfg.RootCA, h); err != nil {
			return nil, nil, fmt.Errorf("root_ca: %w", err)
		}
	}
	if cfg.Certificate == "" {
		return config, nil, nil
	}
	certificate, err := loadCertificate(cfg, h)
	if err != nil {
		return nil, nil, err
	}
	// With Certificates, Go would withhold one whose issuer the server omits
	// from the authorities that it names.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		return certificate, nil
	}
	return config, certificate.Leaf, nil
}

func readFile(name string, h host.Host) ([]byte, error) {
	content, err := h.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path (a relative one starts at the working directory) and that the server's user may read it", err)
	}
	return content, nil
}

func loadRoots(name string, h host.Host) (*x509.CertPool, error) {
	content, err := readFile(name, h)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	found := false
	for _, block := range textfile.PEM(content) {
		found = roots.AppendCertsFromPEM(pem.EncodeToMemory(block)) || found
	}
	if !found {
		return nil, fmt.Errorf("%s holds no PEM certificate; convert a binary one with `openssl x509 -inform der`", name)
	}
	return roots, nil
}

// loadCertificate tells the formats apart by content, whatever a file is called.
func loadCertificate(cfg Config, h host.Host) (*tls.Certificate, error) {
	content, err := readFile(cfg.Certificate, h)
	if err != nil {
		return nil, fmt.Errorf("certificate: %w", err)
	}
	if _, err := x509.ParseCertificate(content); err == nil {
		// Some PSPs issue a binary .cer file.
		content = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: content})
	}
	if textfile.PEM(content) == nil && !bytes.Contains(content, []byte("-----BEGIN")) {
		return fromPKCS12(cfg, content)
	}
	chain, err := pemCertificates(content)
	if err != nil {
		return nil, fmt.Errorf("certificate: %s %w", cfg.Certificate, err)
	}
	keySetting, keyFile := "certificate", cfg.Certificate
	if cfg.CertificateKey != "" {
		keySetting, keyFile = "certificate_key", cfg.CertificateKey
		if content, err = readFile(keyFile, h); err != nil {
			return nil, fmt.Errorf("certificate_key: %w", err)
		}
	}
	key, err := pemKey(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %s %w", keySetting, keyFile, err)
	}
	certificate, ok := pair(key, chain)
	if !ok {
		return nil, fmt.Errorf("%s: the private key in %s does not match the certificate; use the key that the certificate was requested with", keySetting, keyFile)
	}
	return certificate, nil
}

func fromPKCS12(cfg Config, content []byte) (*tls.Certificate, error) {
	key, first, others, err := pkcs12.DecodeChain(content, cfg.CertificatePassword)
	switch {
	case errors.Is(err, pkcs12.ErrIncorrectPassword), errors.Is(err, pkcs12.ErrDecryption):
		return nil, fmt.Errorf("certificate_password: it is missing or does not open %s; give the password that the file was exported with", cfg.Certificate)
	case err != nil:
		return nil, fmt.Errorf("certificate: %s is neither PEM nor a PKCS#12 file that can be read (%w); convert it with `openssl pkcs12 -legacy -nodes -in FILE -out client.pem`", cfg.Certificate, err)
	case cfg.CertificateKey != "":
		return nil, fmt.Errorf("certificate_key: %s is a PKCS#12 file, which has its own key; remove this setting", cfg.Certificate)
	}
	certificate, ok := pair(key, append([]*x509.Certificate{first}, others...))
	if !ok {
		return nil, fmt.Errorf("certificate: the private key in %s does not match any certificate in it; export the file again", cfg.Certificate)
	}
	return certificate, nil
}

func pemCertificates(content []byte) ([]*x509.Certificate, error) {
	var chain []*x509.Certificate
	for _, block := range textfile.PEM(content) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, fmt.Errorf("holds a damaged certificate (%w); download it again", err)
		}
		chain = append(chain, certificate)
	}
	if len(chain) == 0 {
		return nil, errors.New("holds no certificate; name the file that the PSP issued, not the key or the signing request")
	}
	return chain, nil
}

func pemKey(content []byte) (crypto.PrivateKey, error) {
	for _, block := range textfile.PEM(content) {
		if !strings.HasSuffix(block.Type, "PRIVATE KEY") {
			continue
		}
		if strings.Contains(block.Type+block.Headers["Proc-Type"], "ENCRYPTED") {
			return nil, errors.New("holds an encrypted private key; decrypt it with `openssl pkey`, or use a PKCS#12 file")
		}
		if key, err := x509.ParsePKCS8PrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		return nil, errors.New("holds a private key that is damaged or of an unknown kind; export it again as PKCS#8")
	}
	return nil, errors.New("holds no private key; name the key's PEM file in certificate_key")
}

// pair puts the key's own certificate first, as TLS demands and as exported
// files do not always do.
func pair(key crypto.PrivateKey, chain []*x509.Certificate) (*tls.Certificate, bool) {
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, false
	}
	public, ok := signer.Public().(interface{ Equal(crypto.PublicKey) bool })
	if !ok {
		return nil, false
	}
	own := slices.IndexFunc(chain, func(c *x509.Certificate) bool { return public.Equal(c.PublicKey) })
	if own < 0 {
		return nil, false
	}
	certificate := &tls.Certificate{PrivateKey: key, Leaf: chain[own], Certificate: [][]byte{chain[own].Raw}}
	for _, other := range chain {
		if !other.Equal(chain[own]) {
			certificate.Certificate = append(certificate.Certificate, other.Raw)
		}
	}
	return certificate, true
}

// CertificateExpiry implements [psp.CertificateHolder].
func (c *Client) CertificateExpiry() time.Time {
	if c.leaf == nil {
		return time.Time{}
	}
	return c.leaf.NotAfter
}

// warnOfExpiry only logs: refusing to start would take the storefront down too.
func (c *Client) warnOfExpiry(ctx context.Context) {
	now := c.host.Now()
	if c.leaf == nil || c.leaf.NotAfter.Sub(now) > calendar.CertificateNotice || now.Before(c.nextWarning) {
		return
	}
	c.nextWarning = now.Add(24 * time.Hour)
	message := "the Pix client certificate expires soon; get a new one from the PSP"
	if now.After(c.leaf.NotAfter) {
		message = "the Pix client certificate has expired; get a new one from the PSP"
	}
	c.host.Logger.WarnContext(ctx, message, "certificate", c.config.Certificate, "not_after", c.leaf.NotAfter)
}
