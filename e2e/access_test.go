package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oidc"
)

// reconfigure adds settings that name what exists only once the site runs.
func (s *site) reconfigure(lines ...string) {
	s.t.Helper()
	s.edit(setting(lines...)...)
	check(s.t, s.reload())
}

func (p *platform) block(lines ...string) string {
	return "platform " + p.profileURL + " {\n" + strings.Join(lines, "\n") + "\n}"
}

// A proof makes a request ready to be sent.
type proof func(request *http.Request, body []byte) *http.Request

func noProof(request *http.Request, _ []byte) *http.Request { return request }

func (prove proof) with(name, value string) proof {
	return func(request *http.Request, body []byte) *http.Request {
		request.Header.Set(name, value)
		return prove(request, body)
	}
}

func byAPIKey(key string) proof  { return proof(noProof).with("X-API-Key", key) }
func byToken(token string) proof { return proof(noProof).with("Authorization", "Bearer "+token) }

func (p *platform) proving(prove proof, method, path string, payload any) reply {
	p.t.Helper()
	return p.send(prove(p.unsigned(method, path, payload, newKey())))
}

// createEverywhere makes a checkout over REST, MCP and both versions of A2A. Each reply is
// what REST would have answered.
func (p *platform) createEverywhere(prove proof) []reply {
	p.t.Helper()
	overMCP := p.mcpSend(prove(p.mcpUnsigned(p.mcpToolCall(1, "create_checkout", object{"checkout": ebook}, newKey()))))
	if overMCP.status == http.StatusOK {
		overMCP = overMCP.mcpResource()
	} else {
		overMCP.expect("error/code", "-32000", "error/data/retry_after", overMCP.header.Get("Retry-After"))
		overMCP.document = overMCP.document.(object)["error"].(object)["data"]
	}
	all := []reply{p.proving(prove, http.MethodPost, sessions, ebook), overMCP}
	for _, version := range a2aVersions {
		a := p.overA2A(version)
		all = append(all, a.exchange(prove(a.request(a.message("", newKey(), a2aAction("create_checkout", ebook))))).reply)
	}
	return all
}

func (p *platform) expectServedEverywhere(prove proof) {
	p.t.Helper()
	for _, answer := range p.createEverywhere(prove) {
		p.get(sessions+"/"+answer.expect("status", "ready_for_complete").text("id")).expect("status", "ready_for_complete")
	}
}

func (p *platform) expectRefusedEverywhere(prove proof, status int, code, challenge string) {
	p.t.Helper()
	for _, answer := range p.createEverywhere(prove) {
		if got := answer.expectError(status, code, "").header.Get("WWW-Authenticate"); got != challenge {
			p.t.Errorf("%s comes with the challenge %q; want %q", code, got, challenge)
		}
	}
}

// secret puts a value in a file and refers to it. Caddy's debug log has the whole configuration.
func (s *site) secret(name, value string) string {
	path := filepath.Join(s.dir, name+".secret")
	check(s.t, os.WriteFile(path, []byte(value+"\n"), 0o600))
	return "{file." + path + "}"
}

func (s *site) expectNotLogged(secrets ...string) {
	s.t.Helper()
	for _, secret := range secrets {
		if strings.Contains(s.log(), secret) {
			s.t.Errorf("the log has %s", secret)
		}
	}
}

var loggingEverything = []string{"persist_config off", "persist_config off\ndebug", "bind 127.0.0.1", "bind 127.0.0.1\nlog"}

func TestAPlatformBuysWithAnAPIKeyThatIsNeverLogged(t *testing.T) {
	s := startSite(t, loggingEverything...)
	p, rival := s.newPlatform(), s.newPlatformOf(protocol.UCP, protocol.UCPCurrent)
	key, rivalsKey, wrongKey := newKey(), newKey(), newKey()
	s.reconfigure(p.block("api_keys "+s.secret("agent", key)), rival.block("api_keys "+s.secret("rival", rivalsKey)))

	p.expectRefusedEverywhere(noProof, 401, "signature_missing", `Signature realm="bcp"`)
	p.expectRefusedEverywhere(byAPIKey(wrongKey), 401, "credential_invalid", `Signature realm="bcp"`)
	p.expectRefusedEverywhere(byAPIKey(rivalsKey), 403, "credential_mismatch", "")
	p.expectServedEverywhere(byAPIKey(key))
	rival.expectServedEverywhere(byAPIKey(rivalsKey))

	id := p.proving(byAPIKey(key), http.MethodPost, sessions, ebook).text("id")
	rival.proving(byAPIKey(rivalsKey), http.MethodGet, sessions+"/"+id, nil).expectProblems("not_found unrecoverable")
	expectOneSale(p, p.proving(byAPIKey(key), http.MethodPost, sessions+"/"+id+"/complete", withPix))

	s.expectNotLogged(key, rivalsKey, wrongKey)
	if log := s.log(); !strings.Contains(log, `"Signature-Input"`) || !strings.Contains(log, `"uri":"/bcp/v1/checkout-sessions","status":403`) {
		t.Error("the log lacks the signed requests or those with a key")
	}

	s.secret("agent", newKey())
	s.reconfigure("anonymous_catalog")
	p.proving(byAPIKey(key), http.MethodGet, sessions+"/"+id, nil).expectError(401, "credential_invalid", "")
}

func TestAPlatformBuysWithATokenFromARealProvider(t *testing.T) {
	for _, format := range []oidc.Format{oidc.JWT, oidc.Opaque} {
		t.Run(string(format), func(t *testing.T) {
			s := startSite(t, loggingEverything...)
			provider, p, rival := oidc.Start(t, s.URLs.Gateway, format), s.newPlatform(), s.newPlatform()
			s.reconfigure("oauth "+s.issuerSettings(provider, format), p.block("oauth_clients agent"), rival.block("oauth_clients rival"))
			agent := oidc.Client{Provider: provider, ID: "agent"}
			token, rivals := agent.OwnToken(t), oidc.Client{Provider: provider, ID: "rival"}.OwnToken(t)
			forAnotherShop := oidc.Client{Provider: provider, ID: "agent", Resource: "https://outra.test"}.OwnToken(t)

			const invalid = `Bearer realm="bcp", error="invalid_token"`
			p.expectRefusedEverywhere(byToken("x"+token), 401, "credential_invalid", invalid)
			p.expectRefusedEverywhere(byToken(forAnotherShop), 401, "credential_invalid", invalid)
			p.expectRefusedEverywhere(byToken(rivals), 403, "credential_mismatch", "")
			p.expectServedEverywhere(byToken(token))
			expectOneSale(p, p.proving(byToken(token), http.MethodPost, sessions+"/"+p.ready()+"/complete", withPix))
			if format == oidc.Opaque {
				agent.Revoke(t, token)
				p.expectRefusedEverywhere(byToken(token), 401, "credential_invalid", invalid)
				provider.Stop()
				rival.expectRefusedEverywhere(byToken(rivals), 503, "identity_provider_unavailable", "")
			}
			s.expectNotLogged(token, rivals, oidc.Secret)
		})
	}
}

// issuerSettings has opaque tokens introspected, and JWTs verified by the gateway.
func (s *site) issuerSettings(provider oidc.Provider, format oidc.Format, more ...string) string {
	if format == oidc.Opaque {
		more = append(more, "client_id gateway", "client_secret "+s.secret("gateway", oidc.Secret))
	}
	return provider.Issuer + " {\n" + strings.Join(more, "\n") + "\n}"
}

// newCertificate writes NAME.pem and NAME.key for a DNS name. With no issuer it is an authority.
func (s *site) newCertificate(name string, issuer *tls.Certificate) (_ *tls.Certificate, path string) {
	public, private, err := ed25519.GenerateKey(nil)
	check(s.t, err)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour), IsCA: issuer == nil, BasicConstraintsValid: true}
	if template.Subject.CommonName = name; issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, public, issuer.PrivateKey)
	check(s.t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	check(s.t, err)
	path = filepath.Join(s.dir, name)
	check(s.t, os.WriteFile(path+".pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	check(s.t, os.WriteFile(path+".key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	pair, err := tls.LoadX509KeyPair(path+".pem", path+".key")
	check(s.t, err)
	return &pair, path
}

func TestAPlatformBuysWithAClientCertificate(t *testing.T) {
	s := startSite(t, "persist_config off", "persist_config off\nauto_https off\nservers {\nprotocols h1 h2\n}")
	p, rival := s.newPlatform(), s.newPlatform()
	authority, authorityPath := s.newCertificate("ca.test", nil)
	_, serverPath := s.newCertificate("localhost", authority)
	own, _ := s.newCertificate("agent.test", authority)
	selfSigned, _ := s.newCertificate("agent.test", nil)
	neighbours, _ := s.newCertificate("neighbour.test", authority)
	pinned, pinnedPath := s.newCertificate("rival.test", nil)
	s.edit(setting(p.block("client_ca "+authorityPath+".pem", "client_names agent.test"), rival.block("certificates "+pinnedPath+".pem"))...)

	// The same shop is served again over TLS.
	port, err := backends.FreePort()
	check(t, err)
	_, block, _ := strings.Cut(s.caddyfile(), "\tbind 127.0.0.1\n")
	s.edit("\nhttp://:", fmt.Sprintf("\nhttps://localhost:%d {\nbind 127.0.0.1\ntls %s.pem %[2]s.key {\nclient_auth {\nmode request\n}\n}\n%s\nhttp://:", port, serverPath, block))
	check(t, s.reload())

	roots := x509.NewCertPool()
	roots.AddCert(authority.Leaf)
	send := func(as *platform, shown *tls.Certificate, prove proof, path string, payload any) reply {
		t.Helper()
		request := prove(as.unsigned(http.MethodPost, path, payload, newKey()))
		request.URL.Scheme, request.URL.Host, request.Host = "https", fmt.Sprint("127.0.0.1:", port), fmt.Sprint("localhost:", port)
		transport := &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{
			RootCAs: roots, ServerName: "localhost",
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return shown, nil },
		}}
		defer transport.CloseIdleConnections()
		response, err := transport.RoundTrip(request)
		check(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		check(t, err)
		return parse(t, response.StatusCode, response.Header, body)
	}
	send(p, &tls.Certificate{}, noProof, sessions, ebook).expectError(401, "signature_missing", "")
	send(p, selfSigned, noProof, sessions, ebook).expectError(401, "credential_invalid", "certificate")
	send(p, neighbours, noProof, sessions, ebook).expectError(401, "credential_invalid", "certificate")
	send(p, pinned, noProof, sessions, ebook).expectError(403, "credential_mismatch", "certificate")
	send(p, neighbours, p.sign, sessions, ebook).expect("status", "ready_for_complete")

	complete := sessions + "/" + send(p, own, noProof, sessions, ebook).text("id") + "/complete"
	send(rival, pinned, noProof, complete, withPix).expectProblems("not_found unrecoverable")
	expectOneSale(p, send(p, own, noProof, complete, withPix))
}

func TestTheListsAndAnAnonymousCatalogHoldOnEveryTransport(t *testing.T) {
	s := startSite(t)
	allowed, denied, unlisted := s.newPlatform(), s.newPlatform(), s.newPlatformOf(protocol.UCP, protocol.UCPOlder)
	s.reconfigure("anonymous_catalog", "allowed_platforms "+allowed.profileURL+" "+denied.profileURL, "denied_platforms "+denied.profileURL)
	for _, p := range []*platform{denied, unlisted} {
		if p.expectRefusedEverywhere(p.sign, 403, "profile_not_trusted", ""); p.fetches > 0 {
			t.Error("a refused profile was fetched")
		}
	}
	allowed.expectServedEverywhere(allowed.sign)
	allowed.expectRefusedEverywhere(noProof, 401, "signature_missing", `Signature realm="bcp"`)

	search := object{"query": "vaso"}
	unlisted.proving(noProof, http.MethodPost, "/catalog/search", search).expect("products/#", "1")
	unlisted.mcpPostUnsigned(unlisted.mcpToolCall(1, "search_catalog", object{"catalog": search}, "")).mcpResource().expect("products/#", "1")
	denied.proving(noProof, http.MethodPost, "/catalog/search", search).expectError(403, "profile_not_trusted", "")
}

func TestPastARateLimitEveryTransportSaysWhenToRetry(t *testing.T) {
	s := startSite(t, "platform 1000000000", "platform 1", "shop 2000000000", "shop 100\nstrangers 2")
	approved, first, second, third := s.newPlatform(), s.newPlatform(), s.newPlatform(), s.newPlatformOf(protocol.UCP, protocol.UCPCurrent)
	s.reconfigure(approved.block("rate_limit 50"))
	expectLimited := func(p *platform, words string) {
		for _, answer := range p.createEverywhere(p.sign) {
			if seconds, _ := strconv.Atoi(answer.expectError(429, "rate_limited", words).header.Get("Retry-After")); seconds < 1 || seconds > 60 {
				t.Errorf("Retry-After is %d", seconds)
			}
		}
	}
	first.ready()
	expectLimited(first, "This caller")
	second.ready()
	expectLimited(third, "This shop")
	approved.expectServedEverywhere(approved.sign)
}
