package mcp

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hollow has no authenticator and no checkouts: a call that gets that far panics.
func hollow(t *testing.T, features protocol.Features) *pipeline.Pipeline {
	der, err := signing.GenerateKey()
	check(t, err)
	key, err := signing.ParseKey(der)
	check(t, err)
	return &pipeline.Pipeline{
		Dialect: protocol.UCP, Offers: protocol.NewUCPOffers(features), Key: key, Limits: bcp.Limits{Nesting: 8}, Logger: slog.New(slog.DiscardHandler),
	}
}

func post(p *pipeline.Pipeline, method, params string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/json")
	body := `{"jsonrpc": "2.0", "id": 1, "method": "` + method + `", "params": ` + params + `}`
	New(p).Serve(w, r, auth.Message{Method: r.Method, Target: r.URL, Header: r.Header, Body: []byte(body)})
	return w
}

func TestRefusalsAreThoseOfTheTransportsSpecification(t *testing.T) {
	const current = "2026-07-28"
	list := func(version string) string {
		return `{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": {
			"io.modelcontextprotocol/protocolVersion": "` + version + `", "io.modelcontextprotocol/clientCapabilities": {}}}}`
	}
	p := hollow(t, protocol.Features{})
	for _, test := range []struct {
		body, version, method, id string
		code                      int
	}{
		{list(current), current, "", "1", -32020},
		{list(current), current, "ping", "1", -32020},
		{list(current), "2025-11-25", "tools/list", "1", -32020},
		{list("2099-01-01"), "2099-01-01", "tools/list", "1", -32022},
		// An id that cannot be read is left out: MCP's schema has no null one.
		{`{"jsonrpc"`, current, "tools/list", "", -32700},
		{`{"jsonrpc": "2.0", "method": "notifications/other"}`, "2025-11-25", "", "", -32600},
	} {
		r, w := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
		r.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Protocol-Version": {test.version}, "Mcp-Method": {test.method}}
		New(p).Serve(w, r, auth.Message{Method: r.Method, Target: r.URL, Header: r.Header, Body: []byte(test.body)})
		var response struct {
			ID    jsontext.Value `json:"id"`
			Error struct {
				Code int `json:"code"`
			} `json:"error"`
		}
		check(t, json.Unmarshal(w.Body.Bytes(), &response))
		if w.Code != http.StatusBadRequest || string(response.ID) != test.id || response.Error.Code != test.code {
			t.Errorf("%+v gets HTTP %d %s", test, w.Code, w.Body)
		}
	}
}

func listed(t *testing.T, features protocol.Features) map[string]*schema {
	var response struct {
		Result struct {
			Tools []struct {
				Name  string  `json:"name"`
				Input *schema `json:"inputSchema"`
			} `json:"tools"`
		} `json:"result"`
	}
	check(t, json.Unmarshal(post(hollow(t, features), "tools/list", "{}").Body.Bytes(), &response))
	inputs := map[string]*schema{}
	for _, tool := range response.Result.Tools {
		inputs[tool.Name] = tool.Input
	}
	return inputs
}

func TestTheToolsAreThoseOfTheOfficialOpenRPC(t *testing.T) {
	inputs := listed(t, protocol.Features{Orders: true, Search: true, Lookup: true})
	for _, version := range []string{"2026-04-08", "draft-2026-08-22"} {
		text, err := os.ReadFile(filepath.Join(testenv.Shared(t, "spec/ucp/"+version), "services", "shopping", "mcp.openrpc.json"))
		check(t, err)
		var official struct {
			Methods []struct {
				Name   string `json:"name"`
				Params []struct {
					Name   string         `json:"name"`
					Schema jsontext.Value `json:"schema"`
				} `json:"params"`
			} `json:"methods"`
		}
		check(t, json.Unmarshal(text, &official))
		if len(official.Methods) != len(inputs) {
			t.Fatalf("%s has %d tools, and we list %d", version, len(official.Methods), len(inputs))
		}
		for _, method := range official.Methods {
			var arguments []string
			for _, param := range method.Params {
				arguments = append(arguments, param.Name)
			}
			input, needsKey := inputs[method.Name], bytes.Contains(method.Params[0].Schema, []byte("idempotency-key"))
			if input == nil || !slices.Equal(input.Required, arguments) || slices.Contains(input.Properties["meta"].Required, "idempotency-key") != needsKey {
				t.Errorf("%s of %s takes %v, with a key: %v; we list %+v", method.Name, version, arguments, needsKey, input)
			}
		}
	}
}

func TestOnlyWhatTheShopCanDoIsListed(t *testing.T) {
	bare, full := listed(t, protocol.Features{}), listed(t, protocol.Features{Orders: true, Search: true, Lookup: true, Shipping: true, Coupons: true})
	for _, tool := range []string{"search_catalog", "lookup_catalog", "get_product", "get_order"} {
		if bare[tool] != nil || full[tool] == nil {
			t.Errorf("%s is listed whatever the shop can do, or never", tool)
		}
	}
	for _, member := range []string{"fulfillment", "discounts"} {
		has := func(inputs map[string]*schema) bool {
			return inputs["create_checkout"].Properties["checkout"].Properties[member] != nil
		}
		if has(bare) || !has(full) {
			t.Errorf("%s is listed whatever the shop can do, or never", member)
		}
	}
}

func TestAPanicInACallEndsThatCallAlone(t *testing.T) {
	w := post(hollow(t, protocol.Features{}), "tools/call", `{"name": "get_cart", "arguments": {"id": "x", "meta": {"ucp-agent": {"profile": "p"}}}}`)
	if body := w.Body.String(); w.Code != http.StatusServiceUnavailable || !strings.Contains(body, `"code":-32000`) || strings.Contains(body, "panic") {
		t.Errorf("got HTTP %d %s", w.Code, body)
	}
}

func TestAWaitIsInTheErrorsDataInWholeSeconds(t *testing.T) {
	reply := hollow(t, protocol.Features{}).Fail(t.Context(), &protocol.Error{Code: protocol.CheckoutBusy, Content: "Wait.", RetryAfter: 1500 * time.Millisecond})
	const want = `{"jsonrpc":"2.0","id":"a","error":{"code":-32000,"message":"Wait.","data":{"code":"checkout_busy","content":"Wait.","continue_url":"","retry_after":2}}}`
	if got := asError(reply, codeOf(reply.Failure), jsontext.Value(`"a"`)).Body; string(got) != want {
		t.Errorf("got %s", got)
	}
}
