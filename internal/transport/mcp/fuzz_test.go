package mcp

import (
	"encoding/json/jsontext"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// A retry that is spaced otherwise must be the same request.
func FuzzArguments(f *testing.F) {
	f.Add([]byte(`{"meta": {"ucp-agent": {"profile": "https://a.example"}, "idempotency-key": "k"}, "id": "a", "checkout": {"b": 1.10, "a": ["\u00e9"]}, "cart": {}, "catalog": {}}`))
	f.Fuzz(func(t *testing.T, arguments []byte) {
		for _, tool := range tools {
			request, err := tool.requestOf(slices.Clone(arguments), protocol.UCP, auth.Message{})
			if err != nil {
				if _, typed := errors.AsType[*protocol.Error](err); !typed {
					t.Fatal(err)
				}
				continue
			}
			spaced := jsontext.Value(slices.Clone(arguments))
			_ = spaced.Indent()
			if again, err := tool.requestOf(spaced, protocol.UCP, auth.Message{}); err != nil || !reflect.DeepEqual(again, request) {
				t.Fatalf("%s reads %s and %s apart: %v", tool.operation, arguments, spaced, err)
			}
		}
	})
}
