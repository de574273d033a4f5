package extension

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
)

// A schema that loads must be able to judge a request, and keep to its own namespace.
func FuzzParse(f *testing.F) {
	f.Add(loyalty, `{"loyalty": {"number": "7"}, "buyer": {"tier": "tin"}}`)
	f.Add(strings.Replace(loyalty, `"number": {"type": "string"}`, `"number": {"$ref": "#/$defs/card"}`, 1), `{"loyalty": {"number": {}}}`)
	f.Add(strings.Replace(loyalty, `"card": {`, `"card": {"allOf": [{"$ref": "#/$defs/card"}], `, 1), `{"loyalty": {}}`)
	f.Fuzz(func(t *testing.T, schema, body string) {
		parsed, err := Parse([]byte(schema), config.Extension{})
		var document any
		if err != nil || json.Unmarshal([]byte(body), &document) != nil {
			return
		}
		for _, extension := range parsed {
			if len(extension.Extends) == 0 || strings.HasPrefix(extension.Name, "br.dev.bcp.") {
				t.Fatalf("%s extends %v", extension.Name, extension.Extends)
			}
			for _, request := range extension.Vendor.Requests {
				if err := protocol.Validate(request.Schema, document); err != nil && !strings.HasPrefix(err.Error(), "$") {
					t.Fatalf("the refusal has no path: %v", err)
				}
			}
		}
	})
}

func TestASchemaComesFromAnyEditor(t *testing.T) {
	schema := strings.Replace(loyalty, "gold", "ouro é", 1)
	for form, content := range editors.Readable(schema) {
		parsed, err := Parse(content, config.Extension{})
		if err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		update := parsed[protocol.BCP].Vendor.Requests[protocol.RequestKind{Operation: protocol.UpdateCheckout}]
		if err := protocol.Validate(update.Schema, map[string]any{"buyer": map[string]any{"tier": "ouro é"}}); err != nil {
			t.Errorf("%s: %v", form, err)
		}
	}
	for form, content := range editors.Unreadable(schema) {
		if _, err := Parse(content, config.Extension{}); err == nil || !strings.Contains(err.Error(), "save the file as UTF-8") {
			t.Errorf("%s gives %v", form, err)
		}
	}
}
