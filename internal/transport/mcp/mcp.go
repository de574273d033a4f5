// Package mcp is the MCP binding of BCP and UCP: streamable HTTP with no sessions
// and no streams. The official SDK speaks MCP. What it hides from a tool, the raw
// body that is signed and the HTTP status of the reply, is handled around it.
package mcp

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/transport"
	"github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc"
)

// Endpoint serves one shop in one dialect.
type Endpoint struct {
	pipeline *pipeline.Pipeline
	server   http.Handler
}

// New makes the endpoint of a pipeline. Shops that offer the same share a server.
func New(p *pipeline.Pipeline) *Endpoint {
	return &Endpoint{pipeline: p, server: serverFor(menuOf(p.Offers[p.Dialect.Current()]))}
}

// Serve answers a request whose body has been read into the message.
func (e *Endpoint) Serve(w http.ResponseWriter, r *http.Request, message auth.Message) {
	p := e.pipeline
	sent, refused := admit(p, message)
	if refused != nil {
		refused.send(r.Context(), w, p, sent.ID)
		return
	}
	call := &exchange{pipeline: p, request: r, message: message}
	answer := e.ask(call, sent)
	switch failed := call.failed.Load(); {
	case failed != nil:
		p.Send(w, asError(*failed, codeOf(failed.Failure), sent.ID))
	case answer.status == http.StatusAccepted:
		w.WriteHeader(http.StatusAccepted)
	case answer.body.Len() == 0:
		p.Send(w, asError(p.Explain(r.Context(), fmt.Errorf("the MCP server gave no answer: %w", r.Context().Err())), jsonrpc.ServerError, sent.ID))
	case answer.header.Get("Content-Type") == transport.JSON:
		p.Send(w, pipeline.Reply{Status: answer.status, Body: answer.body.Bytes()})
	default:
		// The SDK refuses some requests in plain text, which no client can parse.
		p.Send(w, asError(p.Fail(r.Context(), invalid("%.300s.", strings.TrimSpace(answer.body.String()))), jsonrpc.InvalidRequest, sent.ID))
	}
}

// Refuse answers a request whose body could not be read.
func (e *Endpoint) Refuse(w http.ResponseWriter, r *http.Request, _ auth.Message, cause error) {
	e.pipeline.Send(w, asError(e.pipeline.Fail(r.Context(), cause), jsonrpc.InvalidRequest, nil))
}

// ask gives the SDK the message as admit understood it, so that the two cannot
// disagree on what was sent.
func (e *Endpoint) ask(call *exchange, sent jsonrpc.Request) *recording {
	inner := call.request.Clone(context.WithValue(call.request.Context(), exchangeKey{}, call))
	inner.Method, inner.Body = http.MethodPost, io.NopCloser(bytes.NewReader(must(json.Marshal(sent))))
	// No reply is a stream, so a client need not be ready for one.
	inner.Header.Set("Accept", "application/json, text/event-stream")
	answer := &recording{header: http.Header{}, status: http.StatusOK}
	e.server.ServeHTTP(answer, inner)
	return answer
}

// recording holds a reply back until it has been signed.
type recording struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *recording) Header() http.Header         { return r.header }
func (r *recording) WriteHeader(status int)      { r.status = status }
func (r *recording) Write(p []byte) (int, error) { return r.body.Write(p) }
