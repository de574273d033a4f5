package gateway

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// document is a discovery document, which changes only with the configuration or the keys.
type document struct {
	body []byte
	etag string
}

func documentOf(body []byte) document {
	return document{body, fmt.Sprintf(`"%.12x"`, sha256.Sum256(body))}
}

func (g *Gateway) publish(path string, body []byte) { g.documents[path] = documentOf(body) }

func (g *Gateway) publishProfiles() error {
	listing := bcp.Listing{Transports: g.transports}
	for _, key := range g.keys.Published {
		listing.Keys = append(listing.Keys, key.PublicJWK)
	}
	for _, p := range g.pipelines {
		for version := range p.Offers {
			body, err := bcp.RenderProfile(p.Offers, version, listing, p.Business)
			if err != nil {
				return err
			}
			g.publish(p.Dialect.ProfilePath(version), body)
		}
	}
	return nil
}

func (g *Gateway) serveDocument(w http.ResponseWriter, r *http.Request, published document) {
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		g.fail(w, r, protocol.Errorf(protocol.MethodNotAllowed, "This path takes GET."))
		return
	}
	header.Set("Content-Type", "application/json")
	// ACP asks for an hour, and its document holds no key that could be revoked.
	if header.Set("Cache-Control", "public, max-age=300"); r.URL.Path == protocol.ACPDiscoveryPath {
		header.Set("Cache-Control", "public, max-age=3600")
	}
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("ETag", published.etag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(published.body))
}
