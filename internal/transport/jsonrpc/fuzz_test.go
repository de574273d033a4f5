package jsonrpc

import (
	"encoding/json/v2"
	"testing"
)

// Whatever was sent can be answered, and under the id that it had.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"jsonrpc": "2.0", "id": 1e400, "method": "m", "params": {"a": [1.10]}}`, `{"id": "\u00e9", "method": 1}`, `[{}]`, `{"id": null}`, `{"a": 1, "a": 2}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		request, failure := Parse(body)
		if failure == nil && (request.Version != version || request.Method == "") || failure != nil && len(failure.Message) > 2000 {
			t.Fatalf("%s gives %+v, %v", body, request, failure)
		}
		var answer response
		written, err := Respond(request.ID, nil, failure)
		if err != nil || json.Unmarshal(written, &answer) != nil || request.ID.Kind() == '0' && string(answer.ID) != string(request.ID) {
			t.Fatalf("%s is answered with %s, %v", body, written, err)
		}
	})
}
