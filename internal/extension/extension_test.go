package extension

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const loyalty = `{
  "$id": "https://acme.com/schemas/loyalty.json",
  "name": "com.acme.shopping.loyalty",
  "version": "2026-09-01",
  "requires": {"capabilities": {"br.dev.bcp.shopping.checkout": {"min": "2026-06-01"}}},
  "$defs": {
    "card": {"type": "object", "required": ["number"], "properties": {"number": {"type": "string"}}},
    "br.dev.bcp.shopping.checkout": {"allOf": [
      {"$ref": "https://bcp.dev.br/schemas/shopping/checkout.json"},
      {"properties": {
        "loyalty": {"$ref": "#/$defs/card", "ucp_request": {"create": "required", "update": "optional", "complete": "omit"}},
        "pin": {"type": "string", "ucp_request": {"create": "omit", "update": "omit", "complete": "required"}},
        "buyer": {"properties": {"tier": {"enum": ["gold"]}}}
      }}
    ]}
  }
}`

func TestEachKindOfRequestHasItsOwnRules(t *testing.T) {
	parsed, err := Parse([]byte("\uFEFF"+strings.ReplaceAll(loyalty, "\n", "\r\n")), config.Extension{})
	if err != nil || len(parsed) != 1 {
		t.Fatal(parsed, err)
	}
	create, update := protocol.RequestKind{Operation: protocol.CreateCheckout}, protocol.RequestKind{Operation: protocol.UpdateCheckout}
	complete := protocol.RequestKind{Operation: protocol.CompleteCheckout, Partial: true}
	requests := parsed[protocol.BCP].Vendor.Requests
	for _, test := range []struct {
		kind protocol.RequestKind
		body string
		fits bool
	}{
		{create, `{"loyalty": {"number": "7"}, "pin": 1}`, true}, {create, `{}`, false}, {create, `{"loyalty": {}}`, false},
		{update, `{}`, true}, {update, `{"buyer": {"tier": "tin"}}`, false},
		{complete, `{"pin": "1", "loyalty": 1}`, true}, {complete, `{}`, false},
	} {
		var document any
		if err := json.Unmarshal([]byte(test.body), &document); err != nil {
			t.Fatal(err)
		}
		if err := protocol.Validate(requests[test.kind].Schema, document); (err == nil) != test.fits {
			t.Errorf("%s with %s gives %v", test.kind.Operation, test.body, err)
		}
	}
	if kept := fmt.Sprint(requests[create].Members); kept != "map[buyer:map[tier:map[]] loyalty:map[]]" {
		t.Errorf("a create keeps %s", kept)
	}
}

func TestEveryPartOfACompositionCounts(t *testing.T) {
	parsed, err := Parse([]byte(`{"$id": "https://acme.com/gift.json", "name": "com.acme.shopping.gift", "version": "2026-09-01",
	  "$defs": {"tree": {"anyOf": [{"items": {"$ref": "#/$defs/tree"}}, {"items": {"$ref": "#/$defs/tree"}}]},
	  "br.dev.bcp.shopping.checkout": {"unevaluatedProperties": false, "allOf": [
	    {"$ref": "https://bcp.dev.br/draft/schemas/shopping/discount.json#/$defs/br.dev.bcp.shopping.checkout"},
	    {"properties": {"buyer": {"properties": {"tier": {}}}, "gift": {"ucp_request": {"create": "required", "update": "optional"}}}},
	    {"properties": {"buyer": {"properties": {"club": {"$ref": "#/$defs/tree"}}}}, "required": ["gift"]},
	    {"anyOf": [{"properties": {"note": {"type": "string"}}}], "if": {"required": ["note"]}, "then": {"properties": {"font": {}}}}
	  ]}}}`), config.Extension{})
	if err != nil {
		t.Fatal(err)
	}
	requests := parsed[protocol.BCP].Vendor.Requests
	create, update := requests[protocol.RequestKind{Operation: protocol.CreateCheckout}], requests[protocol.RequestKind{Operation: protocol.UpdateCheckout}]
	if kept := fmt.Sprint(create.Members); kept != "map[buyer:map[club:map[] tier:map[]] font:map[] gift:map[] note:map[]]" {
		t.Errorf("a create keeps %s", kept)
	}
	giftless := object{"line_items": []any{}}
	if err := protocol.Validate(update.Schema, giftless); err != nil {
		t.Errorf("an update is refused: %v", err)
	}
	if protocol.Validate(create.Schema, giftless) == nil || fmt.Sprint(create.Required) != "[gift]" {
		t.Errorf("a create passes without gift, or requires %v", create.Required)
	}
}

func TestItFitsOnlyTheVersionsThatItRequires(t *testing.T) {
	parsed, err := Parse([]byte(loyalty), config.Extension{Version: "2026-10-01"})
	if err != nil || parsed[protocol.BCP].Versions[0] != "2026-10-01" {
		t.Fatal(parsed, err)
	}
	for version, want := range map[string]bool{"2026-04-08": false, "2026-06-01": true} {
		if parsed[protocol.BCP].Fits([]protocol.Capability{{Name: protocol.Checkout, Versions: []string{version}}}) != want {
			t.Errorf("with a checkout of %s, it fits: %v", version, !want)
		}
	}
}

func TestASchemaThatCannotBeHonouredIsRefusedWithItsCause(t *testing.T) {
	for _, test := range [][3]string{
		{`"name":`, `"name"`, "line 3"},
		{`"name": "com.acme.shopping.loyalty",`, ``, `needs a "name"`},
		{`com.acme.shopping.loyalty`, `dev.ucp.shopping.loyalty`, "own namespace"},
		{`https://acme.com/`, `https://acme.com.evil.example/`, "at the domain that its name starts with"},
		{`https://acme.com/`, `http://acme.com/`, "HTTPS"},
		{`"2026-09-01"`, `"1.0"`, "must be a date"},
		{`"min": "2026-06-01"`, `"max": "2026-06-01"`, "needs a date as its min"},
		{`{"br.dev.bcp.shopping.checkout": {"min"`, `{"br.dev.bcp.shopping.cart": {"min"`, "has no entry in $defs"},
		{`shopping.checkout"`, `shopping.order"`, "no entry named after a checkout or a cart"},
		{`#/$defs/card`, `file:///etc/card.json`, "in the one file"},
		{`#/$defs/card`, `https://acme.com/card.json`, "in the one file"},
		{`{"$ref": "https://bcp.dev.br/schemas/shopping/checkout.json"},`, ``, "must be composed with its parent"},
		{`shopping/checkout.json`, `shopping/cart.json`, "must be composed with its parent"},
		{`"allOf"`, `"anyOf"`, "must be composed with its parent"},
		{`"buyer"`, `"payment"`, "adds to payment"},
		{`{"properties": {` + "\n", `{"required": ["pin"], "properties": {`, "requires pin of every response"},
		{`"type": "string"`, `"type": "text"`, "type"},
	} {
		changed := strings.ReplaceAll(loyalty, test[0], test[1])
		if _, err := Parse([]byte(changed), config.Extension{}); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s in place of %s gives %v; want %q", test[1], test[0], err, test[2])
		}
	}
}

func withRules(rules string) []byte {
	return []byte(strings.Replace(loyalty, `"enum": ["gold"]`, rules, 1))
}

func TestANumberOutOfRangeIsRefused(t *testing.T) {
	for _, rules := range []string{`"multipleOf": 1e9999999`, `"maximum": 1e9999999`, `"multipleOf": 1e-9999999`, `"minimum": 1e-999999`} {
		if _, err := Parse(withRules(rules), config.Extension{}); err == nil || !strings.Contains(err.Error(), "line 13: a number is out of range") {
			t.Errorf("%s gives %.200v", rules, err)
		}
	}
	if _, err := Parse(withRules(`"minimum": -0.0, "multipleOf": 1E-2, "maximum": 1.7976931348623157e308`), config.Extension{}); err != nil {
		t.Error(err)
	}
}

// The library's default loader reads files, and a tenant writes its own schemas.
func TestASchemaCanReadNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(path, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	address := "file://" + filepath.ToSlash(path)
	for _, rules := range []string{`"$ref": %q`, `"$dynamicRef": %q`, `"$id": "https://acme.com/inner", "$schema": %q`} {
		if _, err := Parse(withRules(fmt.Sprintf(rules, address)), config.Extension{}); err == nil || !strings.Contains(err.Error(), address) {
			t.Errorf("%s gives %v", rules, err)
		}
	}
}
