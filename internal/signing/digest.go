package signing

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"net/http"

	"github.com/dunglas/httpsfv"
)

var digests = map[string]func([]byte) []byte{
	"sha-256": func(body []byte) []byte { sum := sha256.Sum256(body); return sum[:] },
	"sha-512": func(body []byte) []byte { sum := sha512.Sum512(body); return sum[:] },
}

// contentDigest is the header's value (RFC 9530) for a body.
func contentDigest(body []byte) string { return "sha-256=" + byteSequence(digests["sha-256"](body)) }

// CheckDigest compares a body with each digest of a known kind in its Content-Digest header,
// which must have one.
func CheckDigest(header http.Header, body []byte) error {
	lines := header["Content-Digest"]
	if len(lines) == 1 && lines[0] == contentDigest(body) {
		return nil
	}
	stated, err := httpsfv.UnmarshalDictionary(lines)
	if err != nil {
		return fmt.Errorf("it is not a structured dictionary: %w", err)
	}
	err = errors.New("it has neither sha-256 nor sha-512")
	for _, name := range stated.Names() {
		if digest, known := digests[name]; known {
			if !bytes.Equal(bytesOf(stated, name), digest(body)) {
				return fmt.Errorf("its %s is another", name)
			}
			err = nil
		}
	}
	return err
}

// bytesOf returns a dictionary's member, or nil unless that is a byte sequence.
func bytesOf(dictionary *httpsfv.Dictionary, name string) []byte {
	member, _ := dictionary.Get(name)
	item, _ := member.(httpsfv.Item)
	value, _ := item.Value.([]byte)
	return value
}
