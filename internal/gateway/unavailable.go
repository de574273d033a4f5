package gateway

import (
	"net/http"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/pages"
	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/acp"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Unavailable answers for a shop that has no gateway now. The reply is not signed, since
// the keys are in the database.
func Unavailable(w http.ResponseWriter, path string) {
	failure := &protocol.Error{
		Code: protocol.GatewayUnavailable, RetryAfter: 5 * time.Second,
		Content: "The gateway cannot serve this request now. Send the same request again, with the same idempotency key.",
	}
	reply := pipeline.Reply{Status: failure.Status(), Failure: failure}
	metrics.TurnedAway(protocolAt(path), string(failure.Code))
	// Neither can fail on a fixed text.
	if strings.HasPrefix(path, protocol.ACPPathPrefix) {
		_, reply.Body, _ = acp.RenderError(failure)
	} else {
		reply.Body, _ = bcp.RenderError(failure, protocol.BCP, bcp.Business{})
	}
	if reply.Describe(w.Header(), ""); pages.Owns(path) {
		http.Error(w, "A loja não pode mostrar esta compra agora. Tente novamente em instantes.", reply.Status)
		return
	}
	reply.Write(w)
}

func protocolAt(path string) string {
	switch {
	case strings.HasPrefix(path, protocol.ACPPathPrefix) || path == protocol.ACPDiscoveryPath:
		return protocol.ACP
	case isOf(protocol.UCP, path):
		return string(protocol.UCP)
	}
	return string(protocol.BCP)
}
