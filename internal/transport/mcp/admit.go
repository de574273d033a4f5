package mcp

import (
	"encoding/json/jsontext"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport"
	"github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc"
)

const (
	// wrapping is how many objects lie around a resource: the message, its params and their arguments.
	wrapping = 3
	// sessionless is the revision of MCP from which an unknown method is a 404.
	// Before it, that status told a client that its session had ended.
	sessionless = "2026-07-28"

	originNotAllowed protocol.Code = "origin_not_allowed"
)

// methods leaves out what the SDK would answer with a stream.
var methods = []string{"initialize", "server/discover", "ping", "tools/list", "tools/call"}

// admit reads the one message of a request. With a refusal, the request has the
// ID if it could be read.
func admit(p *pipeline.Pipeline, message auth.Message) (sent jsonrpc.Request, _ *refusal) {
	// MCP asks for this against DNS rebinding. The Host header is no guide behind a proxy.
	if origin := message.Header.Get("Origin"); origin != "" && origin != p.Business.Origin {
		return sent, &refusal{code: jsonrpc.ServerError, status: http.StatusForbidden,
			cause: protocol.Errorf(originNotAllowed, "A browser may call this endpoint only from %s. A server sends no Origin header.", p.Business.Origin)}
	}
	if err := checkBody(message, p.Limits); err != nil {
		return sent, &refusal{code: jsonrpc.InvalidRequest, cause: err}
	}
	sent, malformed := jsonrpc.Parse(message.Body)
	switch {
	case malformed != nil:
		return sent, &refusal{code: malformed.Code, cause: invalid("%s", malformed.Message)}
	case sent.ID == nil:
		return sent, nil
	case !isExact(sent.ID):
		return jsonrpc.Request{}, &refusal{code: jsonrpc.InvalidRequest, cause: invalid("The JSON-RPC id must be a string or an integer below 2^53.")}
	case slices.Contains(methods, sent.Method):
		return sent, nil
	}
	unknown := &refusal{code: jsonrpc.MethodNotFound,
		cause: protocol.Errorf(protocol.NoSuchRoute, "There is no method %.100q. The methods are %s.", sent.Method, strings.Join(methods, ", "))}
	if message.Header.Get("MCP-Protocol-Version") < sessionless {
		unknown.status = http.StatusOK
	}
	return sent, unknown
}

func checkBody(message auth.Message, limits protocol.Limits) error {
	if message.Method != http.MethodPost {
		return protocol.Errorf(protocol.MethodNotAllowed, "This path takes POST. It has no sessions and no event stream.")
	}
	if err := transport.CheckJSON(message.Header); err != nil {
		return err
	}
	if err := protocol.CheckNesting(message.Body, limits.Nesting, wrapping); err != nil {
		return err
	}
	return limits.CheckValues(message.Body)
}

// isExact is false for the numbers that the SDK would cut to an integer, or a reader of JSON round.
func isExact(id jsontext.Value) bool {
	_, err := strconv.ParseInt(string(id), 10, 54)
	return err == nil || id.Kind() == '"'
}
