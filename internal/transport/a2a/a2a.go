// Package a2a is the A2A binding of BCP, UCP and AP2 v0.1: checkout as a conversation, over
// JSON-RPC, in A2A 1.0 and 0.3. It keeps no state.
//
// The SDK writes the cards and the messages. Requests are read here, because its
// servers round numbers to float64, let the last of two members of one name win,
// and cannot answer with an HTTP status or an error that A2A does not define.
package a2a

import (
	"context"
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc"
)

// Server has a shop's pipeline for each dialect that it serves.
type Server []*pipeline.Pipeline

// exchange is one request, as far as it has been understood.
type exchange struct {
	http auth.Message
	// version is the current one if the request's is not supported.
	version   *version
	supported bool
	// pipeline is that of the active extension, or any if there is none.
	pipeline  *pipeline.Pipeline
	extension string
	// ap2 is that extension's URI as it was asked for, or empty.
	ap2  string
	call jsonrpc.Request
}

func (s Server) open(w http.ResponseWriter, message auth.Message) *exchange {
	x := &exchange{http: message}
	x.version, x.supported = versionOf(message)
	x.pipeline, x.extension = s.activate(message.Header)
	if x.ap2 = s.activateAP2(message.Header); x.extension == "" {
		x.pipeline = s.namedBy(message.Header)
	}
	if active := strings.Trim(x.extension+", "+x.ap2, ", "); active != "" {
		w.Header().Set(x.version.extensionsHeader, active)
	}
	return x
}

// Refuse answers a request whose body could not be read.
func (s Server) Refuse(w http.ResponseWriter, r *http.Request, message auth.Message, cause error) {
	s.open(w, message).respond(r.Context(), w, nil, cause)
}

// Serve answers a request to the endpoint of any dialect.
func (s Server) Serve(w http.ResponseWriter, r *http.Request, message auth.Message) {
	x := s.open(w, message)
	var answer any
	err := x.readCall(w.Header())
	switch {
	case err != nil:
	case !x.supported:
		err = sdk.NewError(sdk.ErrVersionNotSupported, "This agent speaks A2A 1.0 and 0.3. Name one of them in A2A-Version.")
	case x.pipeline.AP2 != nil && (x.call.Method == x.version.getTask || x.call.Method == x.version.cancelTask):
		answer, err = x.actOnTask(r.Context())
	case x.call.Method != x.version.send:
		err = x.version.refuse(x.call.Method)
	case x.extension == "" && x.ap2 == "":
		err = s.extensionRequired(x.version)
	default:
		answer, err = x.converse(r.Context())
	}
	x.respond(r.Context(), w, answer, err)
}

// converse answers one message.
func (x *exchange) converse(ctx context.Context) (any, error) {
	received, err := readMessage(x.call.Params)
	switch {
	case err != nil:
		return nil, err
	case x.ap2 != "" && (x.extension == "" || received.isAP2()):
		return x.converseInAP2(ctx, received)
	case received.TaskID != "":
		return nil, noSuchTask
	}
	request, err := requestOf(received, x.pipeline.Dialect)
	if err != nil {
		return nil, err
	}
	if request.Operation == "" {
		return x.version.result(helpMessage(received)), nil
	}
	request.Message = x.http
	reply := x.pipeline.Handle(ctx, request)
	if reply.Failure != nil {
		return nil, failed(reply)
	}
	answer, err := checkoutMessage(received, reply.Body, x.pipeline.Dialect, x.extension)
	if err != nil {
		return nil, err
	}
	return x.version.result(answer), nil
}
