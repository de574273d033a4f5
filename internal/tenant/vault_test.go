package tenant

import (
	"encoding/json/jsontext"
	"reflect"
	"strings"
	"testing"
)

const (
	oldKey = "000102030405060708090a0b0c0d0e0f"
	newKey = "101112131415161718191a1b1c1d1e1f"
)

func vaultOf(t *testing.T, keys ...string) Vault {
	t.Helper()
	v, err := NewVault(keys)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func wantCause(t *testing.T, err error, cause string) {
	t.Helper()
	if (err == nil) != (cause == "") || (err != nil && !strings.Contains(err.Error(), cause)) {
		t.Errorf("got the error %v; want %q", err, cause)
	}
}

func TestATenantOpensOnlyInItsOwnRowAndUnderItsKey(t *testing.T) {
	original := Tenant{
		ID: "a", URL: "https://a.example", Aliases: []string{"www.a.example"}, Upstream: "10.0.0.5:80", Logins: []string{"ana"}, Suspended: true,
		Settings: jsontext.Value(`{"anonymous":true}`), Secrets: map[string]string{"KEY": "s3cret"}, Files: map[string][]byte{"a.p12": {0, 255}},
	}
	stored, err := original.Seal(vaultOf(t, oldKey))
	wantCause(t, err, "")
	if again, _ := original.Seal(vaultOf(t, oldKey)); again.Sealed == stored.Sealed {
		t.Error("sealing twice gives the same text")
	}
	if opened, err := Unseal(stored, vaultOf(t, newKey, "\uFEFF"+oldKey+"\r\n")); err != nil || !reflect.DeepEqual(opened, original) {
		t.Errorf("got %+v, %v", opened, err)
	}
	_, err = Unseal(stored, vaultOf(t, newKey))
	wantCause(t, err, "put that key back")

	moved, cut := stored, stored
	moved.ID, cut.Sealed = "b", stored.Sealed[:13]
	_, err = Unseal(moved, vaultOf(t, oldKey))
	wantCause(t, err, "another tenant's")
	_, err = Unseal(cut, vaultOf(t, oldKey))
	wantCause(t, err, "damaged")
	_, err = vaultOf(t, oldKey).OpenKey("a", stored.Sealed)
	wantCause(t, err, "damaged")

	original.Files["big"] = make([]byte, MostBytes)
	_, err = original.Seal(vaultOf(t, oldKey))
	wantCause(t, err, "over 4 MiB")
}

func TestASigningKeyIsSealedUnderTheFirstKeyHoweverItWasStored(t *testing.T) {
	const private = "cHJpdmF0ZQ=="
	sealed, err := vaultOf(t, oldKey).SealKey("a", private)
	wantCause(t, err, "")
	resealed, err := vaultOf(t, newKey, oldKey).SealKey("a", sealed)
	wantCause(t, err, "")
	v := vaultOf(t, newKey)
	// The store finds a key's id by its place.
	if opened, err := v.OpenKey("a", resealed); err != nil || opened != private || resealed[:9] != v.KeyID+"." {
		t.Errorf("%s opens as %q, %v", resealed, opened, err)
	}
	_, err = v.OpenKey("b", resealed)
	wantCause(t, err, "another tenant's")
	_, err = v.SealKey("a", sealed)
	wantCause(t, err, "put that key back")
}

func TestAWeakKeyIsRefusedAndNotQuoted(t *testing.T) {
	_, err := NewVault(nil)
	wantCause(t, err, "is required")
	_, err = NewVault([]string{oldKey, "hunter2" + strings.Repeat(" ", 32)})
	if wantCause(t, err, "key 2 has fewer than 32"); strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
