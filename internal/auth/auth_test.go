package auth_test

import (
	"bytes"
	"crypto/elliptic"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestAnUnsignedRequestIsRefusedWithoutAFetch(t *testing.T) {
	r := newRig(t)
	r.refuses(r.post(), protocol.SignatureMissing, "must be signed")
	r.wantFetches(0)
}

func TestAnAnonymousCallerGetsNothingByNamingAProfile(t *testing.T) {
	r := newRig(t)
	r.Anonymous = true
	caller, err := r.Authenticate(t.Context(), *r.post())
	if err != nil || caller.Profile == nil || caller.Identity != "" || caller.Approved || len(caller.SignatureIDs) > 0 {
		t.Errorf("got %+v, %v; want a profile and nothing else", caller, err)
	}
	// A signature that fails does not fall back to anonymous.
	r.refuses(r.signed(newKey("P-256", "main"), signing{}), protocol.SignatureInvalid, "does not verify")
	for _, name := range []string{"Signature", "Signature-Input"} {
		message := r.signed(r.key, signing{})
		message.Header.Del(name)
		r.refuses(message, protocol.SignatureMissing, "together")
	}
}

func TestTheBodyMustMatchItsDigest(t *testing.T) {
	r := newRig(t)
	for _, body := range []string{`{"line_items": []}`, ""} {
		message := r.signed(r.key, signing{})
		message.Body = []byte(body)
		r.refuses(message, protocol.DigestMismatch, "Content-Digest")
	}
	// Signing a digest that says nothing does not bind the body.
	for _, digest := range []string{"", "md5=:AAAA:", "sha-256"} {
		message := r.post()
		message.Header.Set("Content-Digest", digest)
		r.key.add(message, signing{})
		r.refuses(message, protocol.DigestMismatch, "Content-Digest")
	}
	r.wantFetches(0)

	message := r.post()
	message.Header.Del("Content-Digest")
	r.key.add(message, signing{})
	r.refuses(message, protocol.SignatureInvalid, "cover content-digest")
}

func TestAnUnknownKeyCausesOneRefreshAMinute(t *testing.T) {
	r := newRig(t)
	second, third := newKey("P-256", "second"), newKey("P-256", "third")
	r.refuses(r.signed(second, signing{}), protocol.KeyNotFound, `"second"`)
	r.wantFetches(1)

	r.publish(r.key, second)
	r.accepts(r.signed(second, signing{}))
	r.wantFetches(2)

	r.publish(third)
	r.refuses(r.signed(third, signing{}), protocol.KeyNotFound, `"third"`)
	r.wantFetches(2)

	r.elapsed.Add(int64(time.Minute))
	r.accepts(r.signed(third, signing{}))
	// The same refresh has revoked the keys that are no longer published.
	r.refuses(r.signed(r.key, signing{}), protocol.KeyNotFound, `"main"`)
	r.wantFetches(3)
}

func TestNothingElseCausesARefresh(t *testing.T) {
	r := newRig(t)
	unknown := newKey("P-256", "unknown")
	r.accepts(r.signed(r.key, signing{}))
	r.refuses(r.signed(newKey("P-256", "main"), signing{}), protocol.SignatureInvalid, "does not verify")
	r.refuses(r.signed(unknown, signing{params: `;tag="cdn"`}), protocol.SignatureMissing, `"cdn"`)
	message := r.signed(unknown, signing{label: "proxy"})
	r.key.add(message, signing{})
	r.accepts(message)
	r.wantFetches(1)
}

func TestOneValidSignatureAmongSeveralIsEnough(t *testing.T) {
	r := newRig(t)
	rsa := key{object{"kid": "rsa", "kty": "RSA"}, r.key.sign}
	r.publish(r.key, rsa)
	message := r.post()
	// Each signature added is more telling than those before it.
	r.key.add(message, signing{label: "a", params: `;tag="cdn"`})
	r.refuses(message, protocol.SignatureMissing, `"a"`)
	newKey("P-256", "unknown").add(message, signing{label: "b"})
	r.refuses(message, protocol.KeyNotFound, `"b"`)
	message.Header.Add("Signature-Input", `c=1, d=("@method");keyid="main"`)
	r.refuses(message, protocol.SignatureInvalid, `"c"`)
	rsa.add(message, signing{label: "e"})
	r.refuses(message, protocol.AlgorithmUnsupported, `"e"`)

	r.key.add(message, signing{label: "f"})
	newKey("P-256", "main").add(message, signing{label: "g"})
	if ids := r.accepts(message).SignatureIDs; len(ids) != 1 {
		t.Errorf("%d signature ids, want that of the valid one", len(ids))
	}
}

func TestTwoSignaturesDoNotAddUpToCoverage(t *testing.T) {
	r := newRig(t)
	message := r.signed(r.key, signing{label: "a", without: []string{"@path"}})
	r.key.add(message, signing{label: "b", without: []string{"@method"}})
	r.refuses(message, protocol.SignatureInvalid, "must also cover")
}

func TestAReplayCannotChangeItsSignatureIDs(t *testing.T) {
	r := newRig(t)
	var value []byte
	recording := key{r.key.jwk, func(base []byte) []byte {
		value = r.key.sign(base)
		return value
	}}
	message := r.signed(r.key, signing{label: "a"})
	recording.add(message, signing{label: "b"})
	ids := r.accepts(message).SignatureIDs
	if len(ids) != 2 || bytes.Equal(ids[0], ids[1]) {
		t.Fatalf("got the ids %x, want two", ids)
	}

	// The second signature alone, under another label and as (r, −s).
	s := new(big.Int).Sub(elliptic.P256().Params().N, new(big.Int).SetBytes(value[32:]))
	mirrored := key{r.key.jwk, func([]byte) []byte { return slices.Concat(value[:32], s.FillBytes(make([]byte, 32))) }}
	if replayed := r.accepts(r.signed(mirrored, signing{label: "z"})).SignatureIDs; !bytes.Equal(replayed[0], ids[1]) {
		t.Errorf("the replay has the id %x, want %x", replayed[0], ids[1])
	}
}

func TestMalformedSignatureHeaders(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ name, value, cause string }{
		{"Signature-Input", "sig1=(", "not a structured dictionary"},
		{"Signature-Input", "", "between 1 and 8"},
		{"Signature-Input", "sig1=()", "1 to 64 components"},
		{"Signature-Input", `sig1=("@method")`, "no keyid"},
		{"Signature-Input", `sig1=("@method");keyid=main`, "no keyid"},
		{"Signature-Input", `sig1=(:AA==: 1);keyid="main"`, "must also cover"},
		{"Signature", "sig1=:!:", "not a structured dictionary"},
		{"Signature", "other=:AA==:", "does not verify"},
		{"Signature", `sig1="text"`, "does not verify"},
		{"Signature", "sig1=::", "does not verify"},
	} {
		message := r.signed(r.key, signing{})
		message.Header.Set(c.name, c.value)
		r.refuses(message, protocol.SignatureInvalid, c.cause)
	}
}

func TestTheWorkOfOneRequestIsBounded(t *testing.T) {
	r := newRig(t)
	message := r.post()
	for i := range 8 {
		r.key.add(message, signing{label: fmt.Sprint("s", i)})
	}
	r.accepts(message)
	r.key.add(message, signing{label: "ninth"})
	r.refuses(message, protocol.SignatureInvalid, "between 1 and 8")

	r.refuses(r.signed(r.key, signing{params: `;nonce="` + strings.Repeat("n", 16<<10) + `"`}), protocol.SignatureInvalid, "larger than 16 KiB")

	// Each member that is covered has the whole dictionary parsed again.
	for members, cause := range map[int]string{20: "more than 16 KiB", 65: "1 to 64 components"} {
		message, how := r.post(), signing{values: map[string]string{}}
		for i := range members {
			value, component := strings.Repeat("v", 100), fmt.Sprintf(`notes;key="m%d"`, i)
			message.Header.Add("Notes", fmt.Sprintf("m%d=%s", i, value))
			how.with, how.values[component] = append(how.with, component), value
		}
		r.key.add(message, how)
		r.refuses(message, protocol.SignatureInvalid, cause)
	}

	// So has the query, for each parameter.
	message, how := r.get("/bcp/v1/orders/1?a=1&b=2&c="+strings.Repeat("c", 9<<10)), signing{values: map[string]string{}}
	for name, value := range map[string]string{"a": "1", "b": "2"} {
		component := `@query-param;name="` + name + `"`
		how.with, how.values[component] = append(how.with, component), value
	}
	r.key.add(message, how)
	r.refuses(message, protocol.SignatureInvalid, "more than 16 KiB")

	// A large header that is not covered, such as the storefront's cookies, costs nothing.
	message = r.signed(r.key, signing{})
	message.Header.Set("Cookie", strings.Repeat("c", 64<<10))
	r.accepts(message)
}

func TestOnlyWhoProvesAnIdentitySpendsItsRateLimit(t *testing.T) {
	r := newRig(t).configure(`{"anonymous": true, "rate_limits": {"platform": 1}, "platforms": [{"profile": "PROFILE", "rate_limit": 2}]}`)
	d, k := newDocuments(t), newBotKey()
	jwks := d.serve("/jwks", keySet(k.jwk))
	r.acceptsAs("", r.post())
	r.refuses(r.naming(r.profileURL+"/another"), protocol.RateLimited, "This caller")
	r.acceptsAs(jwks, signedByBots(r.post(), k.from(jwks, "jwks_uri")))
	r.refuses(signedByBots(r.post(), k.from(jwks, "jwks_uri")), protocol.RateLimited, "This caller")
	for range 3 {
		r.refuses(r.signed(newKey("P-256", "main"), signing{}), protocol.SignatureInvalid, "does not verify")
	}
	r.accepts(r.signed(r.key, signing{}))
	r.accepts(r.signed(r.key, signing{}))
	r.refuses(r.signed(r.key, signing{}), protocol.RateLimited, "This caller")
}
