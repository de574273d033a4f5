package auth_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/auth"
)

// The tests sign with the standard library alone, so that they share no code
// with the verifier and can make signatures that a library would refuse to.

type object = map[string]any

type key struct {
	jwk  object
	sign func(base []byte) []byte
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var base64URL = base64.RawURLEncoding.EncodeToString

func newKey(curve, id string) key {
	if curve == "Ed25519" {
		public, private, _ := ed25519.GenerateKey(nil)
		return key{
			object{"kid": id, "kty": "OKP", "crv": curve, "x": base64URL(public)},
			func(base []byte) []byte { return ed25519.Sign(private, base) },
		}
	}
	group, newHash, size := elliptic.P256(), sha256.New, 32
	if curve == "P-384" {
		group, newHash, size = elliptic.P384(), sha512.New384, 48
	}
	private := must(ecdsa.GenerateKey(group, rand.Reader))
	point := must(private.PublicKey.Bytes())[1:]
	return key{
		object{"kid": id, "kty": "EC", "crv": curve, "x": base64URL(point[:size]), "y": base64URL(point[size:])},
		func(base []byte) []byte {
			hash := newHash()
			hash.Write(base)
			r, s, err := ecdsa.Sign(rand.Reader, private, hash.Sum(nil))
			return append(must(r, err).FillBytes(make([]byte, size)), s.FillBytes(make([]byte, size))...)
		},
	}
}

// signing says how to sign. The zero value is what BCP asks for.
type signing struct {
	label string
	// without and with change the list of components. A component's parameters
	// follow its name: `signature-agent;key="sig1"`.
	without, with []string
	// params follows the keyid.
	params string
	// values replaces what the message has for a component.
	values map[string]string
}

// add signs the message, after any signatures that it has.
func (k key) add(message *auth.Message, how signing) {
	components := []string{"@method", "@authority", "@path"}
	if message.Target.RawQuery != "" {
		components = append(components, "@query")
	}
	for _, name := range []string{"bcp-agent", "idempotency-key", "content-digest", "content-type"} {
		if len(message.Header.Values(name)) > 0 {
			components = append(components, name)
		}
	}
	components = slices.DeleteFunc(components, func(name string) bool { return slices.Contains(how.without, name) })
	derived := map[string]string{
		"@method": message.Method, "@authority": message.Host, "@path": message.Target.EscapedPath(), "@query": "?" + message.Target.RawQuery,
	}
	var base strings.Builder
	var identifiers []string
	for _, component := range append(components, how.with...) {
		name, _, _ := strings.Cut(component, ";")
		identifier := `"` + name + `"` + component[len(name):]
		value, found := how.values[component]
		if !found {
			value = derived[name] + strings.Join(message.Header.Values(name), ", ")
		}
		identifiers = append(identifiers, identifier)
		fmt.Fprintf(&base, "%s: %s\n", identifier, value)
	}
	input := fmt.Sprintf("(%s);keyid=%q%s", strings.Join(identifiers, " "), k.jwk["kid"], how.params)
	base.WriteString(`"@signature-params": ` + input)
	if how.label == "" {
		how.label = "sig1"
	}
	message.Header.Add("Signature-Input", how.label+"="+input)
	message.Header.Add("Signature", how.label+"="+byteSequence(k.sign([]byte(base.String()))))
}

func byteSequence(value []byte) string { return ":" + base64.StdEncoding.EncodeToString(value) + ":" }

func digestOf(body []byte) string {
	sum := sha256.Sum256(body)
	return "sha-256=" + byteSequence(sum[:])
}
