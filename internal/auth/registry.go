package auth

import (
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

// minKeyLength is what keeps keys from being guessed: wrong ones are under no rate
// limit, since it would lock the right one out.
const minKeyLength = 16

// keyAlphabet keeps a mistyped reference, such as $KEY or {ENV.KEY}, from becoming a
// key that anyone can guess.
var keyAlphabet = regexp.MustCompile(`^[A-Za-z0-9._~+/=-]+$`)

// registry has the platforms that hold credentials, by normalised profile URL.
type registry map[string]registration

type registration struct {
	config.Platform
	keyHashes    [][sha256.Size]byte
	certificates []*x509.Certificate
	// authorities is nil without a ClientCA.
	authorities *x509.CertPool
}

func loadRegistry(platforms []config.Platform, h host.Host) (registry, error) {
	loaded := registry{}
	for i, platform := range platforms {
		address, err := protocol.ParseURL(platform.Profile)
		if err != nil {
			return nil, fmt.Errorf("platforms.%d: %w", i, err)
		}
		if _, twice := loaded[address.String()]; twice {
			return nil, fmt.Errorf("platforms.%d: %s is there twice; put all its credentials in one block", i, address)
		}
		if loaded[address.String()], err = loadRegistration(platform, h); err != nil {
			return nil, fmt.Errorf("platforms.%d.%w", i, err)
		}
	}
	return loaded, nil
}

func loadRegistration(platform config.Platform, h host.Host) (registration, error) {
	loaded := registration{Platform: platform}
	var err error
	if loaded.keyHashes, err = loadKeys(platform.APIKeys, h); err != nil {
		return loaded, fmt.Errorf("api_keys.%w", err)
	}
	for i, file := range platform.Certificates {
		chain, err := readCertificates(file, h)
		if err != nil {
			return loaded, fmt.Errorf("certificates.%d: %w", i, err)
		}
		loaded.certificates = append(loaded.certificates, chain[0])
	}
	if platform.ClientCA != "" {
		authorities, err := readCertificates(platform.ClientCA, h)
		if err != nil {
			return loaded, fmt.Errorf("client_ca: %w", err)
		}
		loaded.authorities = poolOf(authorities)
	}
	return loaded, nil
}

// loadKeys returns the keys' hashes. Its error starts with the index of the one at fault.
func loadKeys(configured []string, h host.Host) (hashes [][sha256.Size]byte, _ error) {
	for i, reference := range configured {
		key, err := h.Resolve(reference)
		// A variable may have blanks around its key, and a header cannot.
		key = strings.TrimSpace(key)
		if err == nil && (len(key) < minKeyLength || !keyAlphabet.MatchString(key)) {
			err = fmt.Errorf("a key is {env.NAME}, {file.PATH} or at least %d of A-Z a-z 0-9 . _ ~ + / = -; make one with openssl rand -hex 32", minKeyLength)
		}
		if err != nil {
			return nil, fmt.Errorf("%d: %w", i, err)
		}
		hashes = append(hashes, sha256.Sum256([]byte(key)))
	}
	return hashes, nil
}

// readCertificates returns at least one.
func readCertificates(configured string, h host.Host) (certificates []*x509.Certificate, err error) {
	file, err := h.Resolve(configured)
	if err != nil {
		return nil, err
	}
	content, err := h.ReadFile(file)
	// The error would quote what the reference gave, which may be a file's content with its private key.
	if err != nil && file != configured {
		return nil, fmt.Errorf("%s does not give the name of a file that can be read; this setting takes a file's name, not its content", configured)
	}
	if err != nil {
		return nil, err
	}
	for _, block := range textfile.PEM(content) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		certificates = append(certificates, certificate)
	}
	if len(certificates) == 0 {
		return nil, errors.New(file + " holds no PEM certificate")
	}
	return certificates, nil
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}

func (r registry) has(matches func(registration) bool) bool {
	for _, platform := range r {
		if matches(platform) {
			return true
		}
	}
	return false
}

// bind returns nil if a credential is that of the named profile.
func (r registry) bind(profile, credential string, holds func(registration) bool) *protocol.Error {
	switch {
	case holds(r[profile]):
		return nil
	case r.has(holds):
		return protocol.Errorf(protocol.CredentialMismatch, "The %s belongs to another profile than the one that the request names.", credential)
	}
	return protocol.Errorf(protocol.CredentialInvalid, "The %s is not one that this shop has bound to a profile, or is no longer valid.", credential)
}
