package auth_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const withOAuth = `{"oauth": {%s}, "platforms": [
	{"profile": "PROFILE", "oauth_clients": ["agent"]}, {"profile": "PROFILE/other", "oauth_clients": ["other"]}]}`

func TestABearerTokenProvesTheProfileOfItsClientAlone(t *testing.T) {
	i, bound := newIssuer(t), newCertificate(nil, x509.Certificate{})
	hash := sha256.Sum256(bound.Raw)
	for _, provider := range []string{i.offline(), i.introspecting()} {
		r := newRig(t).configure(withOAuth, provider)
		r.refuses(bearing(i.token(object{"client_id": "other"}), r.post()), protocol.CredentialMismatch, "another profile")
		r.refuses(bearing(i.token(nil), r.naming(r.profileURL+"/unregistered")), protocol.CredentialMismatch, "another profile")
		for _, test := range []struct {
			claims object
			cause  string
		}{
			{object{"client_id": "stranger"}, "not one that this shop has bound"},
			{object{"client_id": "stranger", "azp": "agent"}, "not one that this shop has bound"},
			{object{"client_id": r.profileURL}, "not one that this shop has bound"},
			{object{"client_id": nil}, "names no client"},
			{object{"iss": i.URL + "/"}, "another issuer"},
			{object{"aud": shopURL + ".other.test"}, "aud"},
			{object{"aud": nil}, "aud"},
			{object{"exp": start.Unix()}, "expired"},
			{object{"nbf": start.Unix() + 61}, "not valid yet"},
			{object{"at_hash": "x"}, "not a bearer access token"},
			{object{"typ": "Refresh"}, "not a bearer access token"},
			{object{"token_use": "id"}, "not a bearer access token"},
			{object{"cnf": object{"jkt": "x"}}, "bound to a key"},
			{object{"cnf": object{"x5t#S256": base64URL(hash[:])}}, "bound to a client certificate"},
		} {
			failure := r.refuses(bearing(i.token(test.claims), r.post()), protocol.CredentialInvalid, test.cause)
			if failure.Challenge != `Bearer realm="bcp", error="invalid_token"` {
				t.Errorf("the challenge is %s", failure.Challenge)
			}
		}
		for _, token := range []string{"", "a b", "é", strings.Repeat("a", 17<<10)} {
			r.refuses(bearing(token, r.post()), protocol.CredentialInvalid, "malformed")
		}
		unproved := r.refuses(with(r.post(), "Authorization", "Basic "+i.token(nil)), protocol.SignatureMissing, "must be signed")
		if unproved.Challenge != `Signature realm="bcp", Bearer realm="bcp"` {
			t.Errorf("with no credential, the challenge is %s", unproved.Challenge)
		}
		twice := bearing(i.token(nil), r.post())
		twice.Header.Add("Authorization", "Bearer x")
		r.refuses(twice, protocol.InvalidRequest, "one bearer token")
		r.wantFetches(0)

		for _, claims := range []object{nil, {"aud": []string{"other", shopURL + "/"}}, {"client_id": nil, "azp": "agent", "typ": "Bearer"}} {
			if caller := r.accepts(with(r.post(), "Authorization", "bearer "+i.token(claims))); !caller.Approved || caller.Customer.ID != "" {
				t.Errorf("got %+v", caller)
			}
		}
		sticky := i.token(object{"cnf": object{"x5t#S256": base64URL(hash[:])}})
		r.accepts(over(bearing(sticky, r.post()), bound))
		r.refuses(over(bearing(sticky, r.post()), newCertificate(nil, x509.Certificate{}), bound), protocol.CredentialInvalid, "bound to a client certificate")
	}
}

func TestAJWTMustBeSignedByAPublicKeyOfTheIssuer(t *testing.T) {
	i := newIssuer(t)
	r := newRig(t).configure(withOAuth, i.offline())
	secret, stranger := []byte(strings.Repeat("k", 32)), newKey("P-256", "first")
	i.serve("/jwks", keySet(object{"kty": "unheard-of"}, i.key.jwk, object{"kty": "oct", "kid": "shared", "k": base64URL(secret)}))
	symmetric := key{object{"kid": "shared"}, func(base []byte) []byte {
		mac := hmac.New(sha256.New, secret)
		mac.Write(base)
		return mac.Sum(nil)
	}}
	unsigned := key{i.key.jwk, func([]byte) []byte { return nil }}
	good, claims := strings.Split(i.token(nil), "."), i.claims(nil)
	for _, token := range []string{
		"opaque",
		stranger.jwt(nil, claims),
		stranger.jwt(object{"kid": nil, "jwk": stranger.jwk}, claims),
		stranger.jwt(object{"jku": i.serve("/strangers", keySet(stranger.jwk))}, claims),
		unsigned.jwt(object{"alg": "none"}, claims),
		symmetric.jwt(object{"alg": "HS256"}, claims),
		symmetric.jwt(object{"alg": "HS256", "kid": "first"}, claims),
		good[0] + "." + strings.Split(i.token(object{"exp": start.Unix() + 9999}), ".")[1] + "." + good[2],
		i.key.jwt(object{"typ": "logout+jwt"}, claims),
		i.token(object{"exp": nil}),
		i.token(object{"iss": nil}),
		i.token(object{"exp": "never"}),
	} {
		r.refuses(bearing(token, r.post()), protocol.CredentialInvalid, "The token")
	}
	for _, kind := range []any{"at+jwt", "application/at+JWT", "JWT", nil} {
		r.accepts(bearing(i.key.jwt(object{"typ": kind}, claims), r.post()))
	}
}

func TestAJWTWithoutAKidIsTriedWithEachSigningKey(t *testing.T) {
	i, second, forEncryption := newIssuer(t), newKey("P-256", "second"), newKey("P-256", "third")
	r := newRig(t).configure(withOAuth, i.offline())
	i.serve("/jwks", keySet(object{"kty": "unheard-of"}, changed(forEncryption.jwk, object{"use": "enc"}), i.key.jwk, second.jwk))
	nameless := object{"kid": nil}
	r.accepts(bearing(i.key.jwt(nameless, i.claims(nil)), r.post()))
	r.accepts(bearing(second.jwt(nameless, i.claims(nil)), r.post()))
	r.refuses(bearing(forEncryption.jwt(nameless, i.claims(nil)), r.post()), protocol.CredentialInvalid, "not signed by the issuer")
	r.refuses(bearing(second.jwt(object{"kid": "first"}, i.claims(nil)), r.post()), protocol.CredentialInvalid, "not signed by the issuer")
}

func TestTheIssuersKeysRotateAndMadeUpOnesCauseOneFetchAMinute(t *testing.T) {
	i, second := newIssuer(t), newKey("P-256", "second")
	r := newRig(t).configure(withOAuth, i.offline())
	r.accepts(bearing(i.token(nil), r.post()))
	i.serve("/jwks", keySet(i.key.jwk, second.jwk))
	for range 3 {
		r.refuses(bearing(second.jwt(nil, i.claims(nil)), r.post()), protocol.CredentialInvalid, "not signed by the issuer")
	}
	r.wait(time.Minute)
	r.accepts(bearing(second.jwt(nil, i.claims(nil)), r.post()))
	if hits := i.hits.Load(); hits != 3 {
		t.Errorf("%d fetches; want the metadata once and the keys twice", hits)
	}
	i.serve("/jwks", keySet(second.jwk))
	r.wait(10 * time.Minute)
	r.refuses(bearing(i.token(nil), r.post()), protocol.CredentialInvalid, "not signed by the issuer")
}

func TestIntrospectionHasTheLastWordEveryTime(t *testing.T) {
	i := newIssuer(t)
	r := newRig(t).configure(withOAuth, i.introspecting())
	token := i.token(nil)
	r.accepts(bearing(token, r.post()))
	i.opaque.Store(token, i.claims(object{"active": false}))
	r.refuses(bearing(token, r.post()), protocol.CredentialInvalid, "revoked")
	i.opaque.Store(token, i.claims(object{"active": true, "token_type": "refresh_token"}))
	r.refuses(bearing(token, r.post()), protocol.CredentialInvalid, "not a bearer access token")

	i.handle("/introspect", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": "unsupported_token_type"}`, http.StatusBadRequest)
	})
	r.accepts(bearing(token, r.post()))
	r.refuses(bearing(newKey("P-256", "first").jwt(nil, i.claims(nil)), r.post()), protocol.CredentialInvalid, "not signed by the issuer")
}

func TestAProviderInTroubleLetsNobodyInAndIsLoggedWithoutSecrets(t *testing.T) {
	failing := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	for cause, spoil := range map[string]func(*issuer){
		"must be exactly that": func(i *issuer) { i.serve(metadataPath, changed(i.metadata, object{"issuer": i.URL + "/"})) },
		"no HTTPS introspection_endpoint": func(i *issuer) {
			i.serve(metadataPath, changed(i.metadata, object{"introspection_endpoint": "ftp://" + i.authority()}))
		},
		"HTTP 500": func(i *issuer) {
			i.handle(metadataPath, failing(500))
			i.serve("/.well-known/openid-configuration", i.metadata)
		},
		"check client_id and client_secret": func(i *issuer) { i.handle("/introspect", failing(401)) },
		"RFC 7662":                          func(i *issuer) { i.serve("/introspect", i.claims(object{"active": "true"})) },
	} {
		i := newIssuer(t)
		spoil(i)
		r, token := newRig(t).configure(withOAuth, i.introspecting()), i.token(nil)
		failure := r.refuses(bearing(token, r.post()), protocol.ProviderUnavailable, "cannot be consulted")
		if log := r.log.String(); failure.RetryAfter == 0 || !strings.Contains(log, cause) || strings.Contains(log, "s3cret") || strings.Contains(log, token[len(token)-20:]) {
			t.Errorf("want %q and Retry-After; got %s and the log\n%s", cause, failure.RetryAfter, log)
		}
	}
}

func TestAnIssuerWithAPathIsDiscoveredBothWays(t *testing.T) {
	for _, path := range []string{metadataPath + "/realm", "/realm/.well-known/openid-configuration"} {
		i := newIssuer(t)
		realm := i.URL + "/realm/"
		i.serve(path, changed(i.metadata, object{"issuer": realm}))
		r := newRig(t).configure(withOAuth, fmt.Sprintf(`"issuer": %q, "audience": "api"`, realm))
		r.accepts(bearing(i.token(object{"iss": realm, "aud": "api"}), r.post()))
		r.refuses(bearing(i.token(object{"iss": realm}), r.post()), protocol.CredentialInvalid, "aud")
	}
}

func TestUnknownTokensQueueAndHoldUpNoKnownOne(t *testing.T) {
	i := newIssuer(t)
	r, known := newRig(t).configure(withOAuth, i.introspecting()), i.token(nil)
	r.accepts(bearing(known, r.post()))
	const unknown, atOnce = 12, 4
	arrived, release := make(chan bool, unknown), make(chan bool)
	introspect, _ := i.handlers.Load("/introspect")
	i.handle("/introspect", func(w http.ResponseWriter, request *http.Request) {
		if request.PostFormValue("token") != known {
			arrived <- true
			<-release
		}
		introspect.(http.HandlerFunc)(w, request)
	})
	var callers sync.WaitGroup
	defer callers.Wait()
	defer close(release)
	for n := range unknown {
		callers.Go(func() { r.refuses(bearing(fmt.Sprint("unknown", n), r.post()), protocol.CredentialInvalid, "unknown") })
	}
	for range atOnce {
		<-arrived
	}
	r.accepts(bearing(known, r.post()))
	if len(arrived) > 0 {
		t.Errorf("more than %d unknown tokens are at the provider", atOnce)
	}
}

func TestKeysThatCannotBeRenewedAreNotTrustedForLong(t *testing.T) {
	i := newIssuer(t)
	r, token := newRig(t).configure(withOAuth, i.offline()), i.token(nil)
	r.accepts(bearing(token, r.post()))
	i.handle("/jwks", http.NotFound)
	r.wait(9 * time.Minute)
	r.refuses(bearing(newKey("P-256", "unknown").jwt(nil, i.claims(nil)), r.post()), protocol.ProviderUnavailable, "cannot be consulted")
	r.accepts(bearing(token, r.post()))
	r.wait(time.Minute)
	failure := r.refuses(bearing(token, r.post()), protocol.ProviderUnavailable, "cannot be consulted")
	i.serve("/jwks", keySet(i.key.jwk))
	r.refuses(bearing(token, r.post()), protocol.ProviderUnavailable, "cannot be consulted")
	r.wait(failure.RetryAfter)
	r.accepts(bearing(token, r.post()))
}
