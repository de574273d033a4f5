package evidence

import (
	"bytes"
	"crypto/rand"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

func FuzzVerify(f *testing.F) {
	der, _ := signing.GenerateKey()
	key, _ := signing.ParseKey(der)
	sample := File{Format: format, Requests: []Record{{
		Request:    Request{Method: "POST", URL: "https://loja.example/bcp/checkout-sessions/a"},
		Signatures: []Signature{{Key: key.PublicJWK, Base: `"@method": POST`, Value: []byte{1}}},
	}, {}}}
	sample.Requests[1].Mandate.Token = "eyJhbGciOiJFUzI1NiJ9.e30.~"
	seed, err := sample.Sealed(key)
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(seed))
	f.Fuzz(func(t *testing.T, document []byte) {
		report, err := Verify(document)
		if err != nil {
			return
		}
		if report.Checks[0].Result != Passed && report.Valid {
			t.Fatal("it is valid with a broken seal")
		}
		forged := append([]byte(`{"`+rand.Text()+`": 1,`), bytes.TrimSpace(document)[1:]...)
		if report, _ := Verify(forged); report.Valid {
			t.Fatal("a member was slipped in")
		}
	})
}

func FuzzReadBase(f *testing.F) {
	f.Add("\"@method\": POST\n\"@authority\": loja.example:443\n\"@path\": /a\n\"idempotency-key\";bs: :YQ==:\n\"content-digest\";sf: sha-256=:AA==:")
	f.Fuzz(func(t *testing.T, text string) {
		signed := readBase(text)
		describes := func(address string) bool { return signed.describes(Request{Method: "POST", URL: address}) == nil }
		if describes("https://loja.example/a") && describes("https://loja.example/a?b") || signed.digests("a") == nil && signed.digests("b") == nil {
			t.Fatalf("%q fits two requests", text)
		}
	})
}
