package mcp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"

	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc"
)

const discoveryError jsonrpc.Code = -32001

// codeOf follows the overview's tables for a tool call that failed.
func codeOf(failure *protocol.Error) jsonrpc.Code {
	switch code := failure.Code; {
	case code == protocol.InvalidProfileURL, code == protocol.ProfileUnreachable, code == protocol.ProfileMalformed, code == protocol.VersionUnsupported:
		return discoveryError
	case code == protocol.DigestMismatch, code == protocol.AlgorithmUnsupported:
		return jsonrpc.InvalidRequest
	case failure.Status() == http.StatusBadRequest:
		return jsonrpc.InvalidParams
	case failure.Status() == http.StatusInternalServerError:
		return jsonrpc.InternalError
	default:
		return jsonrpc.ServerError
	}
}

// refusal is the failure of a request that reached no tool.
type refusal struct {
	cause error
	code  jsonrpc.Code
	// status, if set, stands for the cause's own.
	status int
}

func (r *refusal) send(ctx context.Context, w http.ResponseWriter, p *pipeline.Pipeline, id jsontext.Value) {
	reply := p.Fail(ctx, r.cause)
	if reply.Status = cmp.Or(r.status, reply.Status); reply.Status == http.StatusMethodNotAllowed {
		w.Header().Set("Allow", http.MethodPost)
	}
	p.Send(w, asError(reply, r.code, id))
}

// asError makes the body that REST would send the data of a JSON-RPC error. The
// message repeats the content, since it is all that many clients show a model.
func asError(reply pipeline.Reply, code jsonrpc.Code, id jsontext.Value) pipeline.Reply {
	data := map[string]any{}
	_ = json.Unmarshal(reply.Body, &data) // the pipeline has logged a body that it could not write
	if reply.Failure.RetryAfter > 0 {
		data["retry_after"] = reply.Failure.RetrySeconds()
	}
	reply.Body = must(jsonrpc.Respond(id, nil, &jsonrpc.Error{Code: code, Message: reply.Failure.Content, Data: data}))
	return reply
}

// must is for encoding what this package has built, or has parsed before.
func must(encoded []byte, err error) jsontext.Value {
	if err != nil {
		panic(err)
	}
	return encoded
}
