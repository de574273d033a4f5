// Package acp is the REST binding of the Agentic Commerce Protocol.
package acp

import (
	"net/http"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport"
)

var routes = transport.Routes{
	"checkout_sessions":               {http.MethodPost: protocol.CreateCheckout},
	"checkout_sessions/{id}":          {http.MethodGet: protocol.GetCheckout, http.MethodPost: protocol.UpdateCheckout},
	"checkout_sessions/{id}/complete": {http.MethodPost: protocol.CompleteCheckout},
	"checkout_sessions/{id}/cancel":   {http.MethodPost: protocol.CancelCheckout},
	"carts":                           {http.MethodPost: protocol.CreateCart},
	"carts/{id}":                      {http.MethodGet: protocol.GetCart, http.MethodPut: protocol.UpdateCart},
	"carts/{id}/cancel":               {http.MethodPost: protocol.CancelCart},
}

// Serve answers a request for one of ACP's paths, given why its body was not read, if so.
func Serve(w http.ResponseWriter, r *http.Request, p *pipeline.ACP, path string, message auth.Message, bodyErr error) {
	header := w.Header()
	request, err := routes.Request(header, protocol.ACPBasePath, strings.TrimPrefix(path, protocol.ACPBasePath+"/"), message)
	var reply pipeline.Reply
	switch {
	case bodyErr != nil:
		reply = p.Fail(r.Context(), bodyErr)
	case err != nil:
		reply = p.Fail(r.Context(), err)
	default:
		reply = p.Handle(r.Context(), request)
	}
	for _, name := range []string{"Idempotency-Key", "Request-Id"} {
		if value := r.Header.Get(name); value != "" {
			header.Set(name, value)
		}
	}
	if header.Set("API-Version", protocol.ACPVersion); reply.Replayed {
		header.Set("Idempotent-Replayed", "true")
	}
	reply.Describe(header, "Bearer")
	reply.Write(w)
}
