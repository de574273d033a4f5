package a2a

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ucpServer has no checkouts behind it: a request that got that far would panic.
func ucpServer(t *testing.T) Server {
	der, err := signing.GenerateKey()
	check(t, err)
	key, err := signing.ParseKey(der)
	check(t, err)
	return Server{&pipeline.Pipeline{
		Dialect: protocol.UCP, Offers: protocol.NewUCPOffers(protocol.Features{}), Key: key, Limits: bcp.Limits{Nesting: 8},
		Business: bcp.Business{Origin: "https://loja.example"}, Logger: slog.New(slog.DiscardHandler),
	}}
}

type outcome struct {
	status int
	ID     jsontext.Value `json:"id"`
	Error  jsonrpc.Error  `json:"error"`
}

// ask takes headers as pairs of name and value.
func ask(t *testing.T, method, target, body string, headers ...string) outcome {
	t.Helper()
	r, w := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	headers = append([]string{"Content-Type", "application/json", "A2A-Extensions", extensionURI(protocol.UCP, protocol.UCPCurrent)}, headers...)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	ucpServer(t).Serve(w, r, auth.Message{Method: method, Target: r.URL, Header: r.Header, Body: []byte(body)})
	got := outcome{status: w.Code}
	check(t, json.Unmarshal(w.Body.Bytes(), &got))
	if w.Header().Get("Signature") == "" {
		t.Errorf("%s is not signed", w.Body)
	}
	return got
}

func callOf(method, params string) string {
	return `{"jsonrpc": "2.0", "id": 9007199254740993, "method": "` + method + `", "params": ` + params + `}`
}

func paramsOf(parts string) string {
	return `{"message": {"messageId": "m", "role": "user", "parts": [` + parts + `]}}`
}

var hello = paramsOf(`{"text": "Olá"}`)

func TestEachVersionHasItsOwnMethods(t *testing.T) {
	for version, methods := range map[string]map[string]jsonrpc.Code{
		"":      {"message/send": 0, "SendMessage": -32601},
		"0.3.0": {"message/send": 0},
		"0.3": {
			"message/stream": -32004, "tasks/resubscribe": -32004, "tasks/get": -32001, "tasks/cancel": -32001,
			"tasks/pushNotificationConfig/set": -32003, "tasks/pushNotificationConfig/get": -32003,
			"tasks/pushNotificationConfig/list": -32003, "tasks/pushNotificationConfig/delete": -32003,
			"agent/getAuthenticatedExtendedCard": -32007,
		},
		"1.0": {
			"SendMessage": 0, "message/send": -32601, "SendStreamingMessage": -32004, "SubscribeToTask": -32004,
			"GetTask": -32001, "CancelTask": -32001, "ListTasks": -32004, "GetExtendedAgentCard": -32004,
			"CreateTaskPushNotificationConfig": -32003, "GetTaskPushNotificationConfig": -32003,
			"ListTaskPushNotificationConfigs": -32003, "DeleteTaskPushNotificationConfig": -32003,
		},
		"1.0.1": {"SendMessage": 0},
		"1.1":   {"SendMessage": -32009},
		"0.2":   {"message/send": -32009},
	} {
		for method, want := range methods {
			body := callOf(method, hello)
			for _, got := range []outcome{ask(t, http.MethodPost, "/", body, "A2A-Version", version), ask(t, http.MethodPost, "/?A2A-Version="+version, body)} {
				if got.status != http.StatusOK || got.Error.Code != want || string(got.ID) != "9007199254740993" {
					t.Errorf("%s in %q: HTTP %d, id %s, %+v; want %d", method, version, got.status, got.ID, got.Error, want)
				}
			}
		}
	}
}

func TestBadCallsAreRefusedWithTheirCause(t *testing.T) {
	send := func(parts string) string { return callOf("message/send", paramsOf(parts)) }
	edited := func(old, with string) string { return strings.Replace(send(`{"text": "Olá"}`), old, with, 1) }
	nested := func(depth int) string {
		return send(`{"data": ` + strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) + "}")
	}
	for _, c := range []struct {
		body   string
		status int
		code   jsonrpc.Code
		words  string
	}{
		{"", 200, -32700, "not valid JSON"},
		{edited("Olá", "\xff"), 200, -32700, "UTF-8"},
		{edited("", "{}"), 200, -32700, "after top-level"},
		{send(`{"data": {"action": "get_checkout", "action": "cancel_checkout"}}`), 200, -32700, "duplicate"},
		{"[" + edited("", "") + "]", 200, -32600, "batch"},
		{edited("2.0", "1.0"), 200, -32600, "2.0"},
		{edited(`"id": 9007199254740993,`, ""), 200, -32600, "needs an id"},
		{edited("9007199254740993", "{}"), 200, -32600, "id must be"},
		{edited("method", "Method"), 200, -32600, "a method"},
		{callOf("message/send", "[]"), 200, -32602, "params must be"},
		{edited(`"m"`, `""`), 200, -32602, "messageId"},
		{edited(`"m"`, `"m", "MessageID": "n"`), 200, -32602, "duplicate"},
		{edited(`"m"`, `"m", "contextId": "a", "context_id": "b"`), 200, -32602, "duplicate"},
		{edited(`"user"`, `"agent"`), 200, -32602, "role"},
		{edited(`"user"`, `{}`), 200, -32602, "role"},
		{edited(`"messageId": "m", "role": "user"`, `"message_id": "m", "role": 1`), 200, 0, ""},
		{send(""), 200, -32602, "one part"},
		{send(`{"data": [1]}`), 200, -32602, "/parts/0/data"},
		{send(`{"kind": "file", "file": {"bytes": "AA=="}}`), 200, -32005, "no files"},
		{edited(`"m"`, `"m", "taskId": "t"`), 200, -32001, "no such task"},
		{edited(`{"message"`, `{"configuration": {"pushNotificationConfig": {}}, "message"`), 200, -32003, "push"},
		{edited(`{"message"`, `{"configuration": {"taskPushNotificationConfig": {}}, "message"`), 200, -32003, "push"},
		{nested(8), 200, 0, ""},
		{nested(9), 400, -32000, "more than 8 levels"},
		{strings.Repeat("[", 100_000), 400, -32000, "more than 8 levels"},
		{send(`{"data": {"action": "get_checkout"}}, {"data": {"action": "cancel_checkout"}}`), 400, -32000, `values for "action"`},
		{send(`{"data": {"payment": {}, "a2a.ucp.checkout.payment": {"type": "pix"}}}`), 400, -32000, `values for "payment"`},
		{send(`{"data": {"a2a.bcp.checkout.payment": {}}}`), 400, -32000, "as a2a.ucp.checkout.payment"},
		{send(`{"data": {"action": "get_checkout", "id": 7}}`), 400, -32000, "$.id"},
	} {
		if got := ask(t, http.MethodPost, "/", c.body); got.status != c.status || got.Error.Code != c.code || !strings.Contains(got.Error.Message, c.words) {
			t.Errorf("%.300s: HTTP %d %+v; want %d %d with %q", c.body, got.status, got.Error, c.status, c.code, c.words)
		}
	}
}

func TestAnIDThatCannotBeReadIsNull(t *testing.T) {
	if got := ask(t, http.MethodPost, "/", "{"); string(got.ID) != "null" {
		t.Errorf("the id is %q", got.ID)
	}
}

func TestOnlyPlainJSONIsPosted(t *testing.T) {
	body := callOf("message/send", hello)
	for i, c := range []struct {
		got  outcome
		want int
	}{
		{ask(t, http.MethodGet, "/", ""), 405},
		{ask(t, http.MethodPost, "/", body, "Content-Type", "text/plain"), 415},
		{ask(t, http.MethodPost, "/", body, "Content-Encoding", "gzip"), 415},
		{ask(t, http.MethodPost, "/", body, "Content-Type", "application/a2a+json; charset=utf-8"), 200},
	} {
		if c.got.status != c.want {
			t.Errorf("case %d: HTTP %d; want %d", i, c.got.status, c.want)
		}
	}
}

func TestAShopWithoutBCPHasTheWellKnownCardToo(t *testing.T) {
	cards, err := ucpServer(t).Cards(Credentials{})
	check(t, err)
	want := []string{protocol.AgentCardPath, "/ucp/a2a/2026-04-08/agent-card.json", "/ucp/a2a/2026-08-25/agent-card.json"}
	if paths := slices.Sorted(maps.Keys(cards)); !slices.Equal(paths, want) {
		t.Errorf("the cards are at %v", paths)
	}
	if card := string(cards[protocol.AgentCardPath]); !strings.Contains(card, `"url":"https://loja.example/ucp/a2a"`) ||
		strings.Contains(card, "bcp.dev.br") || strings.Contains(card, `"required":true`) {
		t.Errorf("the well-known card is %s", card)
	}
}
