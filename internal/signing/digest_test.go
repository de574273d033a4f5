package signing_test

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/signing"
)

var (
	body         = []byte(`{"id":"pedido-1"}`)
	sha256Digest = digest("sha-256", sha256.New())
	sha512Digest = digest("sha-512", sha512.New())
)

func digest(name string, h hash.Hash) string {
	h.Write(body)
	return name + "=:" + base64.StdEncoding.EncodeToString(h.Sum(nil)) + ":"
}

func TestEveryKnownDigestMustMatchAndOneMustBeThere(t *testing.T) {
	for lines, valid := range map[string]bool{
		sha256Digest:                       true,
		sha512Digest:                       true,
		sha256Digest + "\n" + sha512Digest: true,
		"md5=:AAAA:, " + sha256Digest:      true,

		"":                                false,
		"md5=:AAAA:":                      false,
		"sha-256=:AAAA:":                  false,
		sha512Digest + "\nsha-256=:AAAA:": false,
		strings.ReplaceAll(sha256Digest, ":", `"`): false,
	} {
		header := http.Header{"Content-Digest": strings.Split(lines, "\n")}
		if err := signing.CheckDigest(header, body); (err == nil) != valid {
			t.Errorf("%q: got %v", lines, err)
		}
		if signing.CheckDigest(header, nil) == nil {
			t.Errorf("%q passes for an empty body", lines)
		}
	}
}
