package a2a

import (
	"net/http"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport"
	"github.com/caddybcp/caddy-bcp/internal/transport/jsonrpc"
)

// wrapping is how many levels lie around a part's data: the call, its params, the
// message, its parts and the part.
const wrapping = 5

func (x *exchange) readCall(response http.Header) error {
	if x.http.Method != http.MethodPost {
		response.Set("Allow", http.MethodPost)
		return protocol.Errorf(protocol.MethodNotAllowed, "This path takes POST. The agent card is at %s.", protocol.AgentCardPath)
	}
	if err := transport.CheckJSON(x.http.Header, "application/a2a+json"); err != nil {
		return err
	}
	if err := protocol.CheckNesting(x.http.Body, x.pipeline.Limits.Nesting, wrapping); err != nil {
		return err
	}
	if err := x.pipeline.Limits.CheckValues(x.http.Body); err != nil {
		return err
	}
	var malformed *jsonrpc.Error
	switch x.call, malformed = jsonrpc.Parse(x.http.Body); {
	case malformed != nil && malformed.Code == jsonrpc.ParseError:
		return sdk.NewError(sdk.ErrParseError, malformed.Message)
	case malformed != nil:
		return sdk.NewError(sdk.ErrInvalidRequest, malformed.Message)
	case x.call.ID == nil:
		return sdk.NewError(sdk.ErrInvalidRequest, "The call needs an id: A2A has no notifications.")
	}
	return nil
}
