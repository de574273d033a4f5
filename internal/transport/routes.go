package transport

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// Routes maps each path under an endpoint, and then each method, to its operation.
type Routes map[string]map[string]protocol.Operation

// Request reads a request for a path that is relative to an endpoint.
func (routes Routes) Request(response http.Header, endpoint, path string, message auth.Message) (request pipeline.Request, err error) {
	request = pipeline.Request{Payload: message.Body, Message: message}
	segments := strings.Split(path, "/")
	if len(segments) > 1 && segments[1] != "" && segments[0] != "catalog" {
		request.ResourceID, segments[1] = segments[1], "{id}"
	}
	methods, found := routes[strings.Join(segments, "/")]
	if !found {
		return request, protocol.Errorf(protocol.NoSuchRoute, "The paths under %s are /%s.",
			endpoint, strings.Join(slices.Sorted(maps.Keys(routes)), ", /"))
	}
	if request.Operation, found = methods[message.Method]; !found {
		allowed := strings.Join(slices.Sorted(maps.Keys(methods)), ", ")
		response.Set("Allow", allowed)
		return request, protocol.Errorf(protocol.MethodNotAllowed, "This path takes %s.", allowed)
	}
	if request.IdempotencyKey, err = IdempotencyKey(message.Header); err != nil || len(message.Body) == 0 {
		return request, err
	}
	return request, CheckJSON(message.Header)
}
