package gateway

import (
	"net/http"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/auth/oauth"
	"github.com/caddybcp/caddy-bcp/internal/pages"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/trail"
	"github.com/caddybcp/caddy-bcp/internal/transport/acp"
	"github.com/caddybcp/caddy-bcp/internal/transport/rest"
)

// Serve answers a request for a path that the gateway owns. The original is the
// request before any rewrite, which is what its signature covers; only its
// method and URL are read. The client is the IP address of whoever sent it.
func (g *Gateway) Serve(w http.ResponseWriter, r *http.Request, path string, original *http.Request, client string) {
	r = trail.Begin(w, r)
	if published, found := g.documents[path]; found {
		g.serveDocument(w, r, published)
		return
	}
	body, done, err := g.readBody(w, r, client)
	defer done()
	if pages.Owns(path) {
		g.pages.Serve(w, r, path, body, err)
		return
	}
	p := g.common
	if len(g.pipelines) > 0 {
		p = g.pipelines[max(slices.IndexFunc(g.pipelines, func(p *pipeline.Pipeline) bool { return isOf(p.Dialect, path) }), 0)]
	}
	message := auth.Message{Method: original.Method, Host: r.Host, Target: original.URL, Header: r.Header, Body: body, TLS: r.TLS}
	switch endpoint, found := g.endpoints[path]; {
	case g.acp != nil && strings.HasPrefix(path, protocol.ACPPathPrefix):
		acp.Serve(w, r, g.acp, path, message, err)
		return
	case found && err != nil:
		endpoint.Refuse(w, r, message, err)
		return
	case found:
		endpoint.Serve(w, r, message)
		return
	case err != nil:
		p.Send(w, p.Fail(r.Context(), err))
		return
	}
	if restPath, found := strings.CutPrefix(path, p.Dialect.Path(protocol.REST)+"/"); found && slices.Contains(g.transports, protocol.REST) {
		rest.Serve(w, r, p, restPath, message)
		return
	}
	if below, found := strings.CutPrefix(path, protocol.CallbackPath+"/"); found && g.engine.Shop.Acknowledger != nil {
		g.serveCallback(w, r, below)
		return
	}
	switch path {
	// API Pix adds "/pix" to the URL that was registered, and some PSPs do not.
	case protocol.PixHookPath, protocol.PixHookPath + "/", protocol.PixHookPath + "/pix":
		g.servePixHook(w, r, body)
	case protocol.CardHookPath:
		g.serveCardHook(w, r, body)
	case protocol.ShopHookPath:
		g.serveShopHook(w, r, body)
	case oauth.ServerMetadataPath:
		g.relayProviderMetadata(w, r)
	default:
		p.Send(w, p.Fail(r.Context(), protocol.Errorf(protocol.NoSuchRoute, "Nothing is served here. %s lists the endpoints.", p.Dialect.ProfilePath(p.Dialect.Current()))))
	}
}

// fail answers what is no agent's operation.
func (g *Gateway) fail(w http.ResponseWriter, r *http.Request, err error) {
	g.common.Send(w, g.common.Explain(r.Context(), err))
}
