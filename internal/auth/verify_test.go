package auth_test

import (
	"crypto/sha256"
	"encoding/asn1"
	"fmt"
	"math/big"
	"net/url"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestTheKeyDecidesTheAlgorithm(t *testing.T) {
	algorithms := map[string]string{"P-256": "ecdsa-p256-sha256", "P-384": "ecdsa-p384-sha384", "Ed25519": "ed25519"}
	for curve, own := range algorithms {
		t.Run(curve, func(t *testing.T) {
			r, k := newRig(t), newKey(curve, "k")
			r.publish(k)
			r.accepts(r.signed(k, signing{}))
			for other, alg := range algorithms {
				r.refuses(r.signed(newKey(other, "k"), signing{}), protocol.SignatureInvalid, "does not verify")
				if stated := r.signed(k, signing{params: fmt.Sprintf(";alg=%q", alg)}); alg == own {
					r.accepts(stated)
				} else {
					r.refuses(stated, protocol.SignatureInvalid, "the key is for "+own)
				}
			}
			for _, params := range []string{`;alg="hmac-sha256"`, `;alg=""`, ";alg"} {
				r.refuses(r.signed(k, signing{params: params}), protocol.SignatureInvalid, "the key is for "+own)
			}
		})
	}
}

func TestADERSignatureIsToldWhatIsWanted(t *testing.T) {
	r := newRig(t)
	der := key{r.key.jwk, func(base []byte) []byte {
		raw := r.key.sign(base)
		return must(asn1.Marshal([]*big.Int{new(big.Int).SetBytes(raw[:32]), new(big.Int).SetBytes(raw[32:])}))
	}}
	r.refuses(r.signed(der, signing{}), protocol.SignatureInvalid, "not DER")
}

func TestAKeyForEncryptionIsNotFound(t *testing.T) {
	r := newRig(t)
	r.key.jwk["use"] = "enc"
	r.publish(r.key)
	r.refuses(r.signed(r.key, signing{}), protocol.KeyNotFound, `"main"`)
}

func TestAnyLabelWillDo(t *testing.T) {
	r := newRig(t)
	for _, label := range []string{"a", "bcp", "my-agent_2.0", "*"} {
		r.accepts(r.signed(r.key, signing{label: label}))
	}
}

func TestEachRequiredComponentMustBeCovered(t *testing.T) {
	r := newRig(t)
	for _, component := range []string{"@method", "@authority", "@path", "@query", "bcp-agent", "idempotency-key", "content-digest", "content-type"} {
		r.refuses(r.signed(r.key, signing{without: []string{component}}), protocol.SignatureInvalid, "must also cover "+component+".")
	}
	r.refuses(r.signed(r.key, signing{without: []string{"@path", "content-type"}}), protocol.SignatureInvalid, "@path, content-type")

	// What a request lacks need not be covered, but cannot be added later.
	for component, add := range map[string]func(*auth.Message){
		"@query":          func(m *auth.Message) { m.Target.RawQuery = "a=1" },
		"idempotency-key": func(m *auth.Message) { m.Header.Set("Idempotency-Key", "") },
		"signature-agent": func(m *auth.Message) { m.Header.Set("Signature-Agent", `sig1="https://agent.test"`) },
		"content-digest":  func(m *auth.Message) { m.Body = []byte("{}") },
	} {
		message := r.get("/bcp/v1/orders/a%2Fb")
		r.key.add(message, signing{})
		r.accepts(message)
		add(message)
		r.refuses(message, protocol.SignatureInvalid, "must also cover "+component)
	}
}

func TestWhatIsCoveredCannotBeChanged(t *testing.T) {
	r := newRig(t)
	for _, change := range []func(*auth.Message){
		func(m *auth.Message) { m.Method = "PUT" },
		func(m *auth.Message) { m.Target.Path += "/" },
		func(m *auth.Message) { m.Target.RawQuery = "" },
		func(m *auth.Message) { m.Header.Set(protocol.AgentHeader, `profile="`+r.profileURL+`/other"`) },
		func(m *auth.Message) { m.Header.Add("Idempotency-Key", "second") },
		func(m *auth.Message) { m.Header.Set("Content-Type", "text/plain") },
		func(m *auth.Message) {
			m.Body = []byte("{}")
			m.Header.Set("Content-Digest", digestOf(m.Body))
		},
	} {
		message := r.signed(r.key, signing{})
		change(message)
		r.refuses(message, protocol.SignatureInvalid, "does not verify")
	}
	message := r.signed(r.key, signing{})
	message.Header.Del("Idempotency-Key")
	r.refuses(message, protocol.SignatureInvalid, `"idempotency-key" is not in the message`)
}

func TestAComponentCountsOnlyIfAllOfItIsCovered(t *testing.T) {
	r := newRig(t)
	instead := func(name, flags, value string) *auth.Message {
		return r.signed(r.key, signing{without: []string{name}, with: []string{name + flags}, values: map[string]string{name + flags: value}})
	}
	header := r.post().Header
	r.accepts(instead("bcp-agent", ";sf", header.Get(protocol.AgentHeader)))
	r.accepts(instead("content-digest", ";sf", header.Get("Content-Digest")))
	r.accepts(instead("idempotency-key", ";bs", byteSequence([]byte(header.Get("Idempotency-Key")))))

	r.refuses(instead("bcp-agent", `;key="version"`, "1"), protocol.SignatureInvalid, "must also cover bcp-agent")
	r.refuses(instead("content-digest", ";tr", header.Get("Content-Digest")), protocol.SignatureInvalid, "must also cover content-digest")

	// As dictionaries, "key" and "key=?1" are equal; as idempotency keys they are not.
	replay := instead("idempotency-key", ";sf", header.Get("Idempotency-Key"))
	replay.Header.Set("Idempotency-Key", header.Get("Idempotency-Key")+"=?1")
	r.refuses(replay, protocol.SignatureInvalid, "must also cover idempotency-key")
}

func TestAComponentMayNotBeListedTwice(t *testing.T) {
	r := newRig(t)
	r.refuses(r.signed(r.key, signing{with: []string{"@path"}}), protocol.SignatureInvalid, `"@path" is listed twice`)
	reordered := []string{`bcp-agent;sf;key="profile"`, `bcp-agent;key="profile";sf`}
	r.refuses(r.signed(r.key, signing{with: reordered}), protocol.SignatureInvalid, "twice")
	// With other parameters it is another component.
	r.accepts(r.signed(r.key, signing{with: []string{"bcp-agent;sf"}}))
}

func TestAWebBotAuthSignatureNamesItsKeyByThumbprint(t *testing.T) {
	r, k := newRig(t), newKey("Ed25519", "")
	thumbprint := sha256.Sum256(fmt.Appendf(nil, `{"crv":"Ed25519","kty":"OKP","x":%q}`, k.jwk["x"]))
	k.jwk["kid"] = base64URL(thumbprint[:])
	r.publish(k, r.key)
	signed := func(k key, member string) *auth.Message {
		// The URL is never fetched: the profile has the key.
		value, component := `"`+r.profileURL+`/jwks";type=jwks_uri`, fmt.Sprintf("signature-agent;key=%q", member)
		message := r.post()
		message.Header.Set("Signature-Agent", "sig1="+value+", other="+value)
		k.add(message, signing{params: `;tag="web-bot-auth"`, with: []string{component}, values: map[string]string{component: value}})
		return message
	}
	r.accepts(signed(k, "sig1"))
	r.refuses(signed(k, "other"), protocol.SignatureInvalid, "must also cover signature-agent")
	r.refuses(signed(r.key, "sig1"), protocol.SignatureInvalid, "thumbprint")
	r.wantFetches(1)
}

func TestTimesAreOptionalButCountWhenStated(t *testing.T) {
	r := newRig(t)
	at := func(name string, offset time.Duration) string {
		return fmt.Sprintf(";%s=%d", name, start.Add(offset).Unix())
	}
	for params, cause := range map[string]string{
		"":                           "",
		at("created", -time.Hour):    "",
		at("created", 5*time.Minute): "",
		at("expires", 0):             "",

		at("created", -time.Hour-time.Second):                            "more than 1h",
		at("created", -time.Hour-time.Second) + at("expires", time.Hour): "more than 1h",
		at("created", 5*time.Minute+time.Second):                         "future",
		fmt.Sprint(";created=", start.UnixMilli()):                       "seconds since 1970",
		at("expires", -time.Second):                                      "expired",
		`;expires="never"`:                                               "expired",
	} {
		if message := r.signed(r.key, signing{params: params}); cause == "" {
			r.accepts(message)
		} else {
			r.refuses(message, protocol.SignatureInvalid, cause)
		}
	}
}

func TestTheAuthorityIsTheShopsOwn(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		origin, host, signed string
		valid                bool
	}{
		{"https://loja.test", "LOJA.test:443", "loja.test", true},
		{"https://loja.test", "LOJA.test:443", "LOJA.test:443", true},
		{"https://loja.test", "upstream.test:8080", "loja.test", true},
		{"https://loja.test:8443", "loja.test", "loja.test:8443", true},
		{"http://localhost", "localhost:80", "localhost:80", true},

		{"https://loja.test", "outra.test", "outra.test", false},
		{"https://loja.test", "loja.test", "outra.test", false},
		{"https://loja.test", "loja.test:80", "loja.test:80", false},
		{"https://loja.test:8443", "loja.test", "loja.test", false},
	} {
		r.Origin = must(url.Parse(c.origin))
		message := r.signed(r.key, signing{values: map[string]string{"@authority": c.signed}})
		message.Host = c.host
		if c.valid {
			r.accepts(message)
		} else {
			r.refuses(message, protocol.SignatureInvalid, "@authority "+r.Origin.Host)
		}
		if message.Target.IsAbs() || message.Target.Host != "" {
			t.Errorf("the request's URL was changed to %s", message.Target)
		}
	}
}

func TestTheSchemeIsTheShopsOwnThoughTLSEndedEarlier(t *testing.T) {
	r := newRig(t)
	values := map[string]string{"@scheme": "https", "@target-uri": "https://loja.test" + r.post().Target.String()}
	r.accepts(r.signed(r.key, signing{with: []string{"@scheme", "@target-uri"}, values: values}))
}

func TestAQueryIsVerifiedAsItStands(t *testing.T) {
	r := newRig(t)
	signed := func(query string) *auth.Message {
		message := r.get("/bcp/v1/orders/1?" + query)
		r.key.add(message, signing{})
		return message
	}
	r.accepts(signed("a=1;b=2"))
	r.accepts(signed("off=10%"))
	r.accepts(signed("a=1%3Bb&off=10%25&a=+"))
}
