package a2a

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/errordetails"

	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc"
)

// codes numbers the errors of JSON-RPC and A2A, which the SDK does only in private.
var codes = map[error]jsonrpc.Code{
	sdk.ErrParseError:                   jsonrpc.ParseError,
	sdk.ErrInvalidRequest:               jsonrpc.InvalidRequest,
	sdk.ErrMethodNotFound:               jsonrpc.MethodNotFound,
	sdk.ErrInvalidParams:                jsonrpc.InvalidParams,
	sdk.ErrTaskNotFound:                 -32001,
	sdk.ErrTaskNotCancelable:            -32002,
	sdk.ErrPushNotificationNotSupported: -32003,
	sdk.ErrUnsupportedOperation:         -32004,
	sdk.ErrUnsupportedContentType:       -32005,
	sdk.ErrExtendedCardNotConfigured:    -32007,
	sdk.ErrExtensionSupportRequired:     -32008,
	sdk.ErrVersionNotSupported:          -32009,
}

// failed is a reply with a Failure, as an error.
type failed pipeline.Reply

func (f failed) Error() string { return f.Failure.Error() }

// respond sends an answer or an error. A2A's own errors come with HTTP 200, as its
// clients expect; a failure has the status and the headers that REST gives it.
func (x *exchange) respond(ctx context.Context, w http.ResponseWriter, result any, err error) {
	var (
		reply   = pipeline.Reply{Status: http.StatusOK}
		failure *jsonrpc.Error
	)
	if own, ok := errors.AsType[*sdk.Error](err); ok {
		failure = x.ownError(own)
	} else if err != nil {
		if already, ok := errors.AsType[failed](err); ok {
			reply = pipeline.Reply(already)
		} else {
			reply = x.pipeline.Fail(ctx, err)
		}
		failure = x.failureError(reply)
	}
	id := x.call.ID
	if id == nil {
		id = []byte("null")
	}
	if reply.Body, err = jsonrpc.Respond(id, result, failure); err != nil {
		reply = x.pipeline.Explain(ctx, err)
	}
	x.pipeline.Send(w, reply)
}

func (x *exchange) ownError(own *sdk.Error) *jsonrpc.Error {
	written := &jsonrpc.Error{Code: codes[own.Err], Message: own.Message}
	if x.version == current {
		written.Data = []*errordetails.Typed{errordetails.NewErrorInfo(sdk.ErrorReason(own), sdk.ProtocolDomain, nil)}
	}
	return written
}

// failureError has REST's body as its data, which in 1.0 must be a list of typed details.
// All have one code: over MCP some have -32001, which here would mean that a task was not found.
func (x *exchange) failureError(reply pipeline.Reply) *jsonrpc.Error {
	code, content := string(reply.Failure.Code), reply.Failure.Content
	written := &jsonrpc.Error{Code: jsonrpc.ServerError, Message: content, Data: jsontext.Value(reply.Body)}
	if x.version == current {
		written.Data = []*errordetails.Typed{errordetails.NewErrorInfo(strings.ToUpper(code), x.pipeline.Dialect.Authority(),
			map[string]string{"code": code, "content": content, "continue_url": x.pipeline.Business.ContinueURL})}
	}
	return written
}
