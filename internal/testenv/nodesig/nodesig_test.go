package nodesig_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/nodesig"
)

const (
	target = "https://loja.example/bcp/checkout-sessions?lang=pt"
	body   = `{"item":"café"}`
)

var components = []string{"@method", "@authority", "@path", "@query", "idempotency-key", "content-digest"}

func newRequest(t *testing.T, method, body string) *http.Request {
	t.Helper()
	req, err := http.NewRequest(method, target, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Idempotency-Key", "one")
	return req
}

func keySet(keys ...nodesig.Key) json.RawMessage {
	var jwks []string
	for _, key := range keys {
		jwks = append(jwks, string(key.PublicJWK))
	}
	return json.RawMessage(`{"keys": [` + strings.Join(jwks, ",") + `]}`)
}

func digestOf(body string) string {
	sum := sha256.Sum256([]byte(body))
	return "sha-256=:" + base64.StdEncoding.EncodeToString(sum[:]) + ":"
}

// expect demands an error that mentions fault, or none if fault is empty.
func expect(t *testing.T, err error, fault string) {
	t.Helper()
	switch {
	case fault == "" && err != nil:
		t.Errorf("refused: %v", err)
	case fault != "" && (err == nil || !strings.Contains(err.Error(), fault)):
		t.Errorf("got %v, want an error about %q", err, fault)
	}
}

func TestRequest(t *testing.T) {
	peer := nodesig.Start(t)
	type received struct {
		jwks              json.RawMessage
		method, url, body string
		header            http.Header
		required          []string
	}
	const mismatch = "sig1 does not match"
	cases := []struct {
		name, fault string
		tamper      func(*received)
	}{
		{"untouched", "", func(*received) {}},
		{"method", mismatch, func(r *received) { r.method = http.MethodPut }},
		{"host", mismatch, func(r *received) { r.url = strings.Replace(r.url, "loja", "outra", 1) }},
		{"query", mismatch, func(r *received) { r.url += "&x=1" }},
		{"header", mismatch, func(r *received) { r.header.Set("Idempotency-Key", "two") }},
		{"body", "Content-Digest does not match", func(r *received) { r.body = "{}" }},
		{"body removed", "Content-Digest does not match", func(r *received) { r.body = "" }},
		{"body and digest", mismatch, func(r *received) { r.body = "{}"; r.header.Set("Content-Digest", digestOf("{}")) }},
		{"digest removed", "no Content-Digest", func(r *received) { r.header.Del("Content-Digest") }},
		{"signature removed", "no signature", func(r *received) { r.header.Del("Signature"); r.header.Del("Signature-Input") }},
		{"unknown key", "no signature", func(r *received) { r.jwks = keySet() }},
		{"too little covered", "Missing required signed fields", func(r *received) { r.required = []string{"bcp-agent"} }},
	}
	for _, alg := range []string{"ES256", "ES384", "EdDSA"} {
		key := peer.NewKey(t, alg)
		req := newRequest(t, http.MethodPost, body)
		peer.SignRequest(t, key, req, nodesig.SignOptions{Components: components})
		for _, c := range cases {
			t.Run(alg+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				r := received{keySet(key), req.Method, target, body, req.Header.Clone(), components}
				c.tamper(&r)
				expect(t, peer.VerifyRequest(t, r.jwks, r.method, r.url, r.header, []byte(r.body), r.required), c.fault)
			})
		}
	}
}

func TestOptions(t *testing.T) {
	peer := nodesig.Start(t)
	key := peer.NewKey(t, "ES256")
	req := newRequest(t, http.MethodGet, "")
	req.Host = "outra.example"
	peer.SignRequest(t, key, req, nodesig.SignOptions{
		Label:      "agent",
		Components: []string{"@authority"},
		Params:     []string{"keyid", "alg", "created=1700000000", "tag=a=b"},
	})

	want := `agent=("@authority");keyid="` + key.ID + `";alg="ecdsa-p256-sha256";created=1700000000;tag="a=b"`
	if got := req.Header.Get("Signature-Input"); got != want {
		t.Errorf("Signature-Input = %s, want %s", got, want)
	}
	if digest := req.Header.Get("Content-Digest"); digest != "" {
		t.Errorf("a request without a body has the digest %s", digest)
	}
	expect(t, peer.VerifyRequest(t, keySet(key), req.Method, "https://outra.example/", req.Header, nil, nil), "")
}

func TestAlgorithmFollowsFromTheKey(t *testing.T) {
	peer := nodesig.Start(t)
	key := peer.NewKey(t, "ES256")
	req := newRequest(t, http.MethodGet, "")
	peer.SignRequest(t, key, req, nodesig.SignOptions{Params: []string{"keyid", "alg=ed25519"}})
	expect(t, peer.VerifyRequest(t, keySet(key), req.Method, target, req.Header, nil, nil), "Unsupported key algorithm")
}

func TestTwoSignatures(t *testing.T) {
	peer := nodesig.Start(t)
	agent, proxy := peer.NewKey(t, "ES256"), peer.NewKey(t, "EdDSA")
	req := newRequest(t, http.MethodPost, body)
	peer.SignRequest(t, agent, req, nodesig.SignOptions{Label: "agent", Components: components})
	peer.SignRequest(t, proxy, req, nodesig.SignOptions{Label: "proxy", Components: []string{"@authority"}})
	verify := func(method string, keys ...nodesig.Key) error {
		return peer.VerifyRequest(t, keySet(keys...), method, target, req.Header, []byte(body), nil)
	}

	expect(t, verify(http.MethodPost, agent), "")
	expect(t, verify(http.MethodPost, agent, proxy), "")
	expect(t, verify(http.MethodPut, proxy), "")
	expect(t, verify(http.MethodPut, agent, proxy), "agent does not match")
}

func TestResponse(t *testing.T) {
	peer := nodesig.Start(t)
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	jwks := fmt.Appendf(nil, `{"keys": [{"kid": "shop", "kty": "OKP", "crv": "Ed25519", "x": %q}]}`, base64.RawURLEncoding.EncodeToString(public))

	const input = `("@status" "content-digest");created=1700000000;keyid="shop"`
	base := fmt.Appendf(nil, "\"@status\": 201\n\"content-digest\": %s\n\"@signature-params\": %s", digestOf(body), input)
	header := http.Header{
		"Content-Digest":  {digestOf(body)},
		"Signature-Input": {"sig1=" + input},
		"Signature":       {"sig1=:" + base64.StdEncoding.EncodeToString(ed25519.Sign(private, base)) + ":"},
	}
	required := []string{"@status", "content-digest"}

	expect(t, peer.VerifyResponse(t, jwks, http.StatusCreated, header, []byte(body), required), "")
	expect(t, peer.VerifyResponse(t, jwks, http.StatusOK, header, []byte(body), required), "sig1 does not match")
	expect(t, peer.VerifyResponse(t, jwks, http.StatusCreated, header, []byte("{}"), required), "Content-Digest does not match")
}
