package nodesig

import (
	"encoding/json"
	"testing"
)

// Wallet makes SD-JWTs, and verifies what a merchant signs under AP2.
type Wallet struct{ peer *Peer }

// StartWallet runs one until the test ends.
func StartWallet(t testing.TB) Wallet {
	t.Helper()
	return Wallet{start(t, "mandates")}
}

// Issuance is one SD-JWT to be made.
type Issuance struct {
	Type   string         `json:"typ"`
	Claims map[string]any `json:"claims"`
	// Frame is the library's disclosure frame, such as {"_sd": ["checkout"]}.
	Frame map[string]any `json:"frame,omitempty"`
	// Hash is an _sd_alg. It defaults to sha-256.
	Hash string `json:"hashAlg,omitempty"`
}

func (w Wallet) must(t testing.TB, op string, args, result any) {
	t.Helper()
	if err := w.peer.call(t, op, args, result); err != nil {
		t.Fatalf("the wallet's %s: %v", op, err)
	}
}

// NewKey makes a key for "ES256", "ES384" or "EdDSA".
func (w Wallet) NewKey(t testing.TB, alg string) Key {
	t.Helper()
	return w.peer.NewKey(t, alg)
}

// ImportKey reads a key in PKCS #8 form, and names it by its thumbprint.
func (w Wallet) ImportKey(t testing.TB, der []byte) Key {
	t.Helper()
	var made struct {
		ID         string          `json:"id"`
		PublicJWK  json.RawMessage `json:"publicJwk"`
		PrivateJWK json.RawMessage `json:"privateJwk"`
	}
	w.must(t, "importKey", map[string]any{"pkcs8": der}, &made)
	return Key{made.ID, made.PublicJWK, made.PrivateJWK}
}

// Issue returns an SD-JWT with all its disclosures. It has no kid if the key has no ID.
func (w Wallet) Issue(t testing.TB, key Key, issuance Issuance) (token string) {
	t.Helper()
	w.must(t, "issue", struct {
		Issuance
		Key   json.RawMessage `json:"key"`
		KeyID string          `json:"kid,omitempty"`
	}{issuance, key.privateJWK, key.ID}, &token)
	return token
}

// Present adds a key binding, with some claims beside its sd_hash.
func (w Wallet) Present(t testing.TB, holder Key, token string, claims map[string]any) (presented string) {
	t.Helper()
	w.must(t, "present", map[string]any{"key": holder.privateJWK, "token": token, "claims": claims}, &presented)
	return presented
}

// Hash is the base64url of the SHA-256 of a value's JCS form.
func (w Wallet) Hash(t testing.TB, value any) (hash string) {
	t.Helper()
	w.must(t, "hash", map[string]any{"value": value}, &hash)
	return hash
}

// VerifyJWT returns the claims of a JWT that a key of the JWK Set has signed.
func (w Wallet) VerifyJWT(t testing.TB, keys any, jwt string) (claims json.RawMessage, _ error) {
	t.Helper()
	err := w.peer.call(t, "verify", map[string]any{"keys": keys, "jwt": jwt}, &claims)
	return claims, err
}

// VerifyCheckout checks a merchant_authorization, and returns it with its payload attached.
func (w Wallet) VerifyCheckout(t testing.TB, keys any, checkout json.RawMessage) (jwt string, _ error) {
	t.Helper()
	err := w.peer.call(t, "verify", map[string]any{"keys": keys, "checkout": checkout}, &jwt)
	return jwt, err
}
