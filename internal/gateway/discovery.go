package gateway

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// document is a discovery document, which changes only with the configuration.
type document struct {
	body []byte
	etag string
}

func renderProfiles(offers protocol.Offers, origin string, key *signing.Key) (map[string]document, error) {
	profiles := make(map[string]document, len(offers))
	for version := range offers {
		body, err := bcp.RenderProfile(offers, version, origin, []jsontext.Value{key.PublicJWK})
		if err != nil {
			return nil, err
		}
		profiles[bcp.ProfilePath(version)] = document{body, fmt.Sprintf(`"%.12x"`, sha256.Sum256(body))}
	}
	return profiles, nil
}

func (g *Gateway) serveProfile(w http.ResponseWriter, r *http.Request, profile document) {
	header := w.Header()
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		g.fail(w, protocol.Errorf(protocol.MethodNotAllowed, "This path takes GET."))
		return
	}
	header.Set("Content-Type", "application/json")
	header.Set("Cache-Control", "public, max-age=300")
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("ETag", profile.etag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(profile.body))
}
