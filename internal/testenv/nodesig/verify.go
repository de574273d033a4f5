package nodesig

import (
	"encoding/json"
	"net/http"
	"testing"
)

// VerifyRequest judges a request sent to an absolute URL. jwks is any document
// with a "keys" array, such as a profile; a signature's keyid chooses the key,
// and the key's curve the algorithm.
//
// One of those keys must have signed, and each signature of theirs must hold and
// cover the required components. Signatures by other keys are ignored. A body
// must have a Content-Digest, and a Content-Digest must match the body.
func (p *Peer) VerifyRequest(t testing.TB, jwks json.RawMessage, method, url string, header http.Header, body []byte, required []string) error {
	t.Helper()
	return p.verify(t, jwks, message{Method: method, URL: url, Headers: lowerCased(header)}, body, required)
}

// VerifyResponse judges a response as [Peer.VerifyRequest] judges a request. It
// cannot verify components of the request (";req").
func (p *Peer) VerifyResponse(t testing.TB, jwks json.RawMessage, status int, header http.Header, body []byte, required []string) error {
	t.Helper()
	return p.verify(t, jwks, message{Status: status, Headers: lowerCased(header)}, body, required)
}

func (p *Peer) verify(t testing.TB, jwks json.RawMessage, signed message, body []byte, required []string) error {
	t.Helper()
	return p.call(t, "verify", map[string]any{"jwks": jwks, "message": signed, "body": body, "required": required}, nil)
}
