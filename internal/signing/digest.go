package signing

import (
	"bytes"
	"io"
	"net/http"

	"github.com/yaronf/httpsign"
)

// CheckDigest compares a body with its Content-Digest header.
func CheckDigest(header http.Header, body []byte) error {
	reader := io.NopCloser(bytes.NewReader(body))
	accepted := []string{httpsign.DigestSha256, httpsign.DigestSha512}
	return httpsign.ValidateContentDigestHeader(header.Values("Content-Digest"), &reader, accepted)
}
