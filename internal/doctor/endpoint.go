package doctor

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

const (
	unavailable     = "the gateway answers 503, since it has no database or cannot load the shop"
	unavailableCure = "Mend the database or the configuration first. Caddy's log has the cause."
)

// checkEndpoint sends a request that names no operation. Its answer is signed all the
// same, which shows who gave it and that it came unchanged.
func (p publicExam) checkEndpoint(ctx context.Context, topic Topic, transport protocol.Transport) Finding {
	address, method := topic.Subject, "doctor"
	switch transport {
	case protocol.REST:
		address += "/doctor"
	case protocol.MCP:
		method = "tools/list" // some CDNs compress only what is long and has the status 200
	}
	reply, err := p.fetch(ctx, address, `{"jsonrpc":"2.0","id":1,"method":"`+method+`"}`)
	const unaltered = "Have the CDN or proxy leave the gateway's replies as they are: no compression, minifying, error pages of its own or dropped headers. It must heed Cache-Control: no-transform."
	signed, digested := reply.Header.Get("Signature") != "", reply.Header.Get("Content-Digest") != ""
	switch {
	case err != nil || (p.Stopped && !signed && !digested):
		return p.unreached(topic, err)
	case !signed && bytes.Contains(reply.Body, []byte(protocol.GatewayUnavailable)):
		return topic.Fail(unavailableCure, unavailable)
	case !signed && !digested:
		return topic.Fail(passOn+" "+unaltered, "the reply is not the gateway's, or has lost its signature: %s", describe(reply))
	case reply.Header.Get("Content-Encoding") != "":
		return topic.Fail(unaltered, "a signed reply was compressed on its way, which breaks its digest")
	case !signed || !digested:
		return topic.Fail(unaltered, "a signed reply lost its Signature or its Content-Digest on its way")
	case signing.CheckDigest(reply.Header, reply.Body) != nil:
		return topic.Fail(unaltered, "the body of a signed reply was changed on its way")
	}
	published, err := p.Published(ctx)
	if err != nil {
		return topic.Skip("a signed reply comes whole, but there are no keys to verify it with: %v", err)
	}
	response := &http.Response{StatusCode: reply.Status, Header: reply.Header}
	switch signer := slices.IndexFunc(published.Keys, func(key signing.PublicKey) bool {
		return strings.Contains(reply.Header.Get("Signature-Input"), key.ID)
	}); {
	case signer < 0 && reply.Header.Get("Signature-Input") != "":
		return topic.Fail("Point the name at this Caddy, or give all nodes the same database and the same id.", "another gateway answers: its key is not one of this shop's")
	case signer < 0 || published.Keys[signer].VerifyResponse("sig1", response) != nil:
		return topic.Fail(unaltered, "the status, the Content-Type or the signature of a signed reply was changed on its way")
	}
	return topic.OK("it leads to this gateway, and a signed reply comes unchanged")
}
