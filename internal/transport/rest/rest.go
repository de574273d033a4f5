// Package rest is the REST binding of BCP and UCP.
package rest

import (
	"net/http"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/transport"
)

var routes = transport.Routes{
	"checkout-sessions":               {http.MethodPost: protocol.CreateCheckout},
	"checkout-sessions/{id}":          {http.MethodGet: protocol.GetCheckout, http.MethodPut: protocol.UpdateCheckout},
	"checkout-sessions/{id}/complete": {http.MethodPost: protocol.CompleteCheckout},
	"checkout-sessions/{id}/cancel":   {http.MethodPost: protocol.CancelCheckout},
	"carts":                           {http.MethodPost: protocol.CreateCart},
	"carts/{id}":                      {http.MethodGet: protocol.GetCart, http.MethodPut: protocol.UpdateCart},
	"carts/{id}/cancel":               {http.MethodPost: protocol.CancelCart},
	"catalog/search":                  {http.MethodPost: protocol.SearchCatalog},
	"catalog/lookup":                  {http.MethodPost: protocol.LookupCatalog},
	"catalog/product":                 {http.MethodPost: protocol.GetProduct},
	"orders/{id}":                     {http.MethodGet: protocol.GetOrder},
}

// Serve answers a request for a path that is relative to the REST endpoint.
func Serve(w http.ResponseWriter, r *http.Request, p *pipeline.Pipeline, path string, message auth.Message) {
	request, err := routes.Request(w.Header(), p.Dialect.Path(protocol.REST), path, message)
	if err != nil {
		p.Send(w, p.Fail(r.Context(), err))
		return
	}
	p.Send(w, p.Handle(r.Context(), request))
}
