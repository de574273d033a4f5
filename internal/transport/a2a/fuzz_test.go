package a2a

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// A retry that is spaced or ordered otherwise must be the same request.
func FuzzMessage(f *testing.F) {
	f.Add([]byte(`{"message": {"message_id": "m", "contextId": "c", "role": 1, "parts": [{"text": "Olá"},
		{"data": {"action": "complete_checkout", "id": "a", "b": {"d": 1.10, "c": "\u00e9"}}}, {"data": {"a2a.ucp.checkout.payment": {"id": "pix"}}}]}}`))
	f.Fuzz(func(t *testing.T, params []byte) {
		reordered := jsontext.Value(slices.Clone(params))
		if reordered.Indent(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)) != nil {
			return
		}
		var read [2]string
		for i, sent := range []jsontext.Value{params, reordered} {
			if m, err := readMessage(sent); err == nil {
				request, err := requestOf(m, protocol.UCP)
				if _, typed := errors.AsType[*protocol.Error](err); err != nil && !typed || len(request.Conversation) > 128 {
					t.Fatalf("%s gives %+v, %v", sent, request, err)
				}
				read[i] = fmt.Sprint(request.Operation, request.ResourceID, request.IdempotencyKey, string(request.Payload))
			}
		}
		if read[0] != read[1] {
			t.Fatalf("%s is read as %q", params, read)
		}
	})
}
