package mcp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport"
)

// exchange is one HTTP request. It travels in the context to a tool, which
// belongs to no shop.
type exchange struct {
	pipeline *pipeline.Pipeline
	request  *http.Request
	message  auth.Message
	// failed is set, on the SDK's goroutine, if the call was not carried out.
	failed atomic.Pointer[pipeline.Reply]
}

type exchangeKey struct{}

// call answers with a result for every business outcome, good or bad.
func (t tool) call(ctx context.Context, asked *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	e := ctx.Value(exchangeKey{}).(*exchange)
	reply := e.run(t, asked.Params.Arguments)
	if reply.Failure != nil {
		e.failed.Store(&reply)
		return nil, reply.Failure
	}
	return &sdk.CallToolResult{
		StructuredContent: jsontext.Value(reply.Body),
		Content:           []sdk.Content{&sdk.TextContent{Text: string(reply.Body)}},
	}, nil
}

func (e *exchange) run(t tool, arguments []byte) (reply pipeline.Reply) {
	// On this goroutine net/http catches nothing, and a panic would end every shop.
	defer func() {
		if cause := recover(); cause != nil {
			reply = e.pipeline.Fail(e.request.Context(), fmt.Errorf("panic in %s: %v\n%s", t.operation, cause, debug.Stack()))
		}
	}()
	request, err := t.requestOf(arguments, e.pipeline.Dialect, e.message)
	if err != nil {
		return e.pipeline.Fail(e.request.Context(), err)
	}
	// The SDK's context does not end when the client leaves.
	reply = e.pipeline.Handle(e.request.Context(), request)
	if reply.Failure != nil && reply.Failure.Code == protocol.InvalidProfileURL && !namesProfile(request.Message) {
		return e.pipeline.Explain(e.request.Context(), protocol.Errorf(protocol.InvalidProfileURL, `meta["ucp-agent"].profile is missing. Send the URL of the platform's profile there, among the arguments.`))
	}
	return reply
}

func namesProfile(message auth.Message) bool {
	return cmp.Or(message.Profile, message.Header.Get(protocol.AgentHeader), message.Header.Get(protocol.OldAgentHeader)) != ""
}

type meta struct {
	Agent struct {
		Profile string `json:"profile"`
	} `json:"ucp-agent"`
	Key string `json:"idempotency-key"`
}

// requestOf reads a call's arguments. What is inside the resource is the pipeline's to judge.
func (t tool) requestOf(raw []byte, dialect protocol.Dialect, message auth.Message) (request pipeline.Request, err error) {
	var (
		arguments map[string]jsontext.Value
		about     meta
	)
	if json.Unmarshal(raw, &arguments) != nil {
		return request, invalid("params.arguments must be an object.")
	}
	if value, sent := arguments["meta"]; sent && json.Unmarshal(value, &about) != nil {
		return request, invalid(`The argument meta must read {"ucp-agent": {"profile": "https://…"}, "idempotency-key": "…"}.`)
	}
	message.Profile = about.Agent.Profile
	request = pipeline.Request{Operation: t.operation, Message: message}
	if t.idOf != "" && (json.Unmarshal(arguments["id"], &request.ResourceID) != nil || request.ResourceID == "") {
		return request, invalid("%s needs the argument id, a string: the id of the %s.", t.operation, t.idOf)
	}
	if t.resource != "" {
		// A retry may order and space its members differently. Numbers stay as they are written.
		payload := arguments[t.resource]
		if payload.Kind() != '{' || payload.Format(jsontext.ReorderRawObjects(true)) != nil {
			return request, invalid("%s needs the argument %s, an object.", t.operation, t.resource)
		}
		request.Payload = payload
	}
	if request.IdempotencyKey, err = keyOf(about.Key, message.Header); err != nil {
		return request, err
	}
	if request.IdempotencyKey == "" && t.needsKey(dialect) {
		return request, invalid(`%s needs meta["idempotency-key"]: a new UUID, and the same one on a retry.`, t.operation)
	}
	return request, nil
}

func keyOf(inMeta string, header http.Header) (string, error) {
	inHeader, err := transport.IdempotencyKey(header)
	if inMeta != "" && inHeader != "" && inMeta != inHeader {
		return "", invalid(`meta["idempotency-key"] and the Idempotency-Key header differ.`)
	}
	return cmp.Or(inMeta, inHeader), err
}

func invalid(format string, args ...any) error {
	return protocol.Errorf(protocol.InvalidRequest, format, args...)
}
