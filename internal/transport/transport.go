// Package transport has the rules for HTTP that the transports share.
package transport

import (
	"mime"
	"net/http"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// JSON is the media type of every request and reply.
const JSON = "application/json"

// CheckJSON refuses a body that is compressed, or declared as neither JSON nor one
// of the binding's own types.
func CheckJSON(header http.Header, ownTypes ...string) error {
	if mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type")); mediaType != JSON && !slices.Contains(ownTypes, mediaType) {
		return protocol.Errorf(protocol.UnsupportedMediaType, "Content-Type must be %s.", JSON)
	}
	if encoding := header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return protocol.Errorf(protocol.UnsupportedMediaType, "The body must not be compressed.")
	}
	return nil
}

// IdempotencyKey is empty if the header is absent.
func IdempotencyKey(header http.Header) (string, error) {
	if len(header.Values("Idempotency-Key")) > 1 {
		return "", protocol.Errorf(protocol.InvalidRequest, "Send Idempotency-Key only once.")
	}
	return header.Get("Idempotency-Key"), nil
}
