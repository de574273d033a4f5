package tenant

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

// Vault encrypts what is stored of tenants, with AES-256-GCM. A sealed text is the key's
// id, a dot, and the nonce and ciphertext in base64. That is a stored format.
type Vault struct {
	// KeyID is that of the key which seals.
	KeyID   string
	ciphers map[string]cipher.AEAD
}

const shortestKey = 32

// NewVault seals with the first of the secrets, and opens with any.
func NewVault(secrets []string) (Vault, error) {
	v := Vault{ciphers: map[string]cipher.AEAD{}}
	if len(secrets) == 0 {
		return v, errors.New("is required; make one with openssl rand -hex 32, and keep it apart from the database's backups")
	}
	for i, secret := range secrets {
		if secret = strings.TrimSpace(strings.TrimPrefix(secret, "\uFEFF")); len(secret) < shortestKey {
			return v, fmt.Errorf("key %d has fewer than %d characters; make one with openssl rand -hex 32", i+1, shortestKey)
		}
		derived, err := hkdf.Key(sha256.New, []byte(secret), nil, "caddy-bcp tenants", 32+4)
		if err != nil {
			return v, err
		}
		block, err := aes.NewCipher(derived[:32])
		if err != nil {
			return v, err
		}
		id := hex.EncodeToString(derived[32:])
		if v.ciphers[id], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return v, err
		}
		if i == 0 {
			v.KeyID = id
		}
	}
	return v, nil
}

// Has reports whether the vault can open what was sealed under a key.
func (v Vault) Has(keyID string) bool { return v.ciphers[keyID] != nil }

// seal binds the text to its place, so that it cannot be moved to another tenant's row.
func (v Vault) seal(place string, plain []byte) string {
	return v.KeyID + "." + base64.StdEncoding.EncodeToString(v.ciphers[v.KeyID].Seal(nil, nil, plain, []byte(place)))
}

func (v Vault) open(place, sealed string) ([]byte, error) {
	keyID, encoded, _ := strings.Cut(sealed, ".")
	if !v.Has(keyID) {
		return nil, fmt.Errorf("it is encrypted under key %.8s, which is not among encryption_keys: put that key back", keyID)
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		data, err = v.ciphers[keyID].Open(nil, nil, data, []byte(place))
	}
	if err != nil {
		return nil, fmt.Errorf("what is stored of it is damaged, or is another tenant's: %w", err)
	}
	return data, nil
}

// SealKey encrypts one of a tenant's signing keys under the first key, however it was stored.
func (v Vault) SealKey(tenantID, stored string) (string, error) {
	private, err := v.OpenKey(tenantID, stored)
	return v.seal("key "+tenantID, []byte(private)), err
}

// OpenKey also takes a key that is not sealed, which in base64 has no dot.
func (v Vault) OpenKey(tenantID, stored string) (string, error) {
	if !strings.Contains(stored, ".") {
		return stored, nil
	}
	private, err := v.open("key "+tenantID, stored)
	return string(private), err
}
