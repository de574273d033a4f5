package auth_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const (
	ownKey, nextKey, othersKey = "own-0123456789abcdef", "next-0123456789abcdef", "other-0123456789abcdef"

	withKeys = `{"platforms": [
		{"profile": "PROFILE", "api_keys": ["` + ownKey + `", "` + nextKey + `"]},
		{"profile": "PROFILE/other", "api_keys": ["` + othersKey + `"]}]}`
)

func TestAnAPIKeyProvesItsOwnProfileAlone(t *testing.T) {
	r := newRig(t).configure(withKeys)
	keyed := func(message *auth.Message, key string) *auth.Message { return with(message, auth.APIKeyHeader, key) }
	r.refuses(keyed(r.post(), othersKey), protocol.CredentialMismatch, "another profile")
	r.refuses(keyed(r.naming(r.profileURL+"/unregistered"), ownKey), protocol.CredentialMismatch, "another profile")
	for _, wrong := range []string{"", ownKey[1:], ownKey + "0", strings.ToUpper(ownKey)} {
		if failure := r.refuses(keyed(r.post(), wrong), protocol.CredentialInvalid, "API key"); strings.Contains(strings.ToLower(failure.Content), "abcdef") {
			t.Errorf("the key is quoted: %v", failure)
		}
	}
	both := keyed(r.post(), ownKey)
	both.Header.Add(auth.APIKeyHeader, othersKey)
	r.refuses(both, protocol.CredentialInvalid, "API key")
	r.refuses(r.post(), protocol.SignatureMissing, "must be signed")
	r.wantFetches(0)

	for _, key := range []string{ownKey, nextKey} {
		if caller := r.accepts(keyed(r.post(), key)); !caller.Approved || !caller.OwnsProfile() {
			t.Errorf("got %+v", caller)
		}
	}
	r.accepts(r.signed(r.key, signing{}))
}

func TestAGoodProofDoesNotExcuseABadOne(t *testing.T) {
	r := newRig(t).configure(withKeys)
	r.refuses(with(r.signed(r.key, signing{}), auth.APIKeyHeader, "wrong"), protocol.CredentialInvalid, "API key")
	r.refuses(with(r.signed(r.key, signing{}), auth.APIKeyHeader, othersKey), protocol.CredentialMismatch, "another profile")
	r.refuses(with(r.signed(newKey("P-256", "main"), signing{}), auth.APIKeyHeader, ownKey), protocol.SignatureInvalid, "does not verify")
	r.refuses(with(r.post(), auth.APIKeyHeader, ownKey, "Content-Digest", digestOf(nil)), protocol.DigestMismatch, "Content-Digest")
	r.accepts(with(r.signed(r.key, signing{params: `;tag="for-a-proxy"`}), auth.APIKeyHeader, ownKey))
	r.Anonymous = true
	r.refuses(with(r.post(), auth.APIKeyHeader, "wrong"), protocol.CredentialInvalid, "API key")
}

func TestAKindOfCredentialThatTheShopDoesNotUseProvesNothing(t *testing.T) {
	r := newRig(t).configure(`{"platforms": [{"profile": "PROFILE"}]}`)
	show := func(message *auth.Message) *auth.Message {
		return over(with(message, auth.APIKeyHeader, "", "Authorization", "Bearer x"), newCertificate(nil, x509.Certificate{}))
	}
	r.refuses(show(r.post()), protocol.SignatureMissing, "must be signed")
	r.accepts(show(r.signed(r.key, signing{})))
}

type certificate struct {
	*x509.Certificate
	key *ecdsa.PrivateKey
}

// newCertificate is valid for an hour from the start. With no issuer it signs itself.
func newCertificate(issuer *certificate, template x509.Certificate) *certificate {
	made := &certificate{&template, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	template.NotBefore, template.NotAfter, template.BasicConstraintsValid = start, start.Add(time.Hour), true
	template.Subject = pkix.Name{CommonName: "agent.test", SerialNumber: rand.Text()}
	if issuer == nil {
		issuer = made
	}
	made.Certificate = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, &template, issuer.Certificate, made.key.Public(), issuer.key))))
	return made
}

func (c *certificate) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})
}

func over(message *auth.Message, chain ...*certificate) *auth.Message {
	message.TLS = &tls.ConnectionState{}
	for _, c := range chain {
		message.TLS.PeerCertificates = append(message.TLS.PeerCertificates, c.Certificate)
	}
	return message
}

func TestAPinnedCertificateProvesItsOwnProfileAlone(t *testing.T) {
	r := newRig(t)
	own, others, unknown := newCertificate(nil, x509.Certificate{IsCA: true}), newCertificate(nil, x509.Certificate{}), newCertificate(nil, x509.Certificate{})
	windows := []byte("\uFEFF" + strings.ReplaceAll(string(own.pem())+string(unknown.pem()), "\n", "\r\n"))
	if err := r.load(`{"platforms": [{"profile": "PROFILE", "certificates": ["own"]}, {"profile": "PROFILE/other", "certificates": ["other"]}]}`,
		map[string][]byte{"own": windows, "other": others.pem()}); err != nil {
		t.Fatal(err)
	}
	r.accepts(over(r.post(), own))
	r.refuses(over(r.post()), protocol.SignatureMissing, "must be signed")
	r.refuses(over(r.post(), others), protocol.CredentialMismatch, "another profile")
	r.refuses(over(r.signed(r.key, signing{}), others), protocol.CredentialMismatch, "another profile")
	// The handshake proves the key of the first certificate alone.
	r.refuses(over(r.post(), unknown, own), protocol.CredentialInvalid, "client certificate")
	r.refuses(over(r.post(), newCertificate(own, x509.Certificate{}), own), protocol.CredentialInvalid, "client certificate")
	r.accepts(over(r.signed(r.key, signing{}), unknown))
	r.wait(time.Hour + time.Second)
	r.refuses(over(r.post(), own), protocol.CredentialInvalid, "no longer valid")
}

func TestAnAuthoritysCertificateNeedsThePlatformsName(t *testing.T) {
	r := newRig(t)
	root, otherRoot := newCertificate(nil, x509.Certificate{IsCA: true}), newCertificate(nil, x509.Certificate{IsCA: true})
	if err := r.load(`{"platforms": [{"profile": "PROFILE", "client_ca": "ca", "client_names": ["Agent.test", "spiffe://agent.test/buyer"]}]}`,
		map[string][]byte{"ca": root.pem()}); err != nil {
		t.Fatal(err)
	}
	named := x509.Certificate{DNSNames: []string{"agent.test"}}
	intermediate, notAnAuthority := newCertificate(root, x509.Certificate{IsCA: true}), newCertificate(root, x509.Certificate{})
	r.accepts(over(r.post(), newCertificate(root, named)))
	r.accepts(over(r.post(), newCertificate(intermediate, named), intermediate))
	r.accepts(over(r.post(), newCertificate(root, x509.Certificate{URIs: []*url.URL{must(url.Parse("spiffe://agent.test/buyer"))}})))
	for _, chain := range [][]*certificate{
		{newCertificate(nil, named)},
		{newCertificate(otherRoot, named), otherRoot},
		{newCertificate(notAnAuthority, named), notAnAuthority},
		{newCertificate(root, x509.Certificate{})}, // the name is its common name alone
		{newCertificate(root, x509.Certificate{DNSNames: []string{"*.test", "not.agent.test"}})},
		{newCertificate(root, x509.Certificate{DNSNames: named.DNSNames, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}})},
	} {
		r.refuses(over(r.post(), chain...), protocol.CredentialInvalid, "client certificate")
	}
	r.wait(time.Hour + time.Second)
	r.refuses(over(r.post(), newCertificate(root, named)), protocol.CredentialInvalid, "client certificate")
}

func TestACredentialThatCannotBeLoadedIsNamedButNotQuoted(t *testing.T) {
	r := newRig(t)
	files := map[string][]byte{"junk": []byte("s3cret"), "key": []byte(ownKey + "\r\n")}
	for members, want := range map[string]string{
		`"api_keys": ["s3cret"]`:                             "platforms.0.api_keys.0: a key is",
		`"api_keys": ["{file.key}", "$s3cret_OF_THE_AGENT"]`: "platforms.0.api_keys.1: a key is",
		`"api_keys": ["{ENV.s3cret_OF_THE_AGENT}"]`:          "platforms.0.api_keys.0: a key is",
		`"api_keys": ["s3cret0123456789abcdef,"]`:            "platforms.0.api_keys.0: a key is",
		`"api_keys": ["{env.BCP_TEST_UNSET}"]`:               "BCP_TEST_UNSET is not set",
		`"certificates": ["junk"]`:                           "platforms.0.certificates.0: junk holds no PEM certificate",
		`"certificates": ["{file.junk}"]`:                    "platforms.0.certificates.0: {file.junk} does not give the name of a file",
		`"client_ca": "lost", "client_names": ["a"]`:         "platforms.0.client_ca: open lost",
		`"rate_limit": 1}, {"profile": "PROFILE#again"`:      "platforms.1: " + r.profileURL + " is there twice",
	} {
		if err := r.load(`{"platforms": [{"profile": "PROFILE", `+members+`}]}`, files); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v; want %q", members, err, want)
		}
	}
}

func TestAKeyFileMayBeSavedByAnyEditor(t *testing.T) {
	r := newRig(t)
	if err := r.load(`{"platforms": [{"profile": "PROFILE", "api_keys": ["{file.key}"]}]}`, map[string][]byte{"key": []byte("\uFEFF" + ownKey + " \r\n \r\n")}); err != nil {
		t.Fatal(err)
	}
	r.accepts(with(r.post(), auth.APIKeyHeader, ownKey))
}
