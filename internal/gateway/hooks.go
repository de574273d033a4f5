package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/trail"
	"github.com/caddybcp/caddy-bcp/psp"
)

// An incoming webhook proves nothing. It only brings forward a read that
// polling would make anyway, which is why the PSP's needs no authentication.

// mostWakeUps bounds the look-ups of one call. Polling finds the rest.
const mostWakeUps = 200

func (g *Gateway) servePixHook(w http.ResponseWriter, r *http.Request, body []byte) {
	if g.engine.Pix == nil {
		g.fail(w, r, protocol.Errorf(protocol.NoSuchRoute, "This shop has no Pix provider."))
		return
	}
	g.servePSPHook(w, r, body, g.engine.Pix)
}

func (g *Gateway) serveCardHook(w http.ResponseWriter, r *http.Request, body []byte) {
	var processors []psp.Provider
	for _, c := range g.engine.Cards {
		if c.Processor != nil {
			processors = append(processors, c.Processor)
		}
	}
	if processors == nil {
		g.fail(w, r, protocol.Errorf(protocol.NoSuchRoute, "This shop has no card processor."))
		return
	}
	g.servePSPHook(w, r, body, processors...)
}

// servePSPHook asks each provider, since a call does not say whose it is.
func (g *Gateway) servePSPHook(w http.ResponseWriter, r *http.Request, body []byte, providers ...psp.Provider) {
	var (
		changed  []string
		failures []error
	)
	for _, provider := range providers {
		ids, err := provider.ChangedCharges(psp.Notification{Header: r.Header, Query: r.URL.Query(), Body: body})
		if changed = append(changed, ids...); err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == len(providers) {
		metrics.Notification(metrics.PSP, metrics.Refused)
		g.engine.Logger.WarnContext(r.Context(), "a call to a PSP's webhook was not understood", "error", errors.Join(failures...))
		g.fail(w, r, protocol.Errorf(protocol.InvalidRequest, "This is not a notification from the shop's PSP."))
		return
	}
	metrics.Notification(metrics.PSP, metrics.OK)
	g.wake(w, r, store.SubjectCharge, changed)
}

func (g *Gateway) serveShopHook(w http.ResponseWriter, r *http.Request, body []byte) {
	notifier := g.engine.Shop.Notifier
	if notifier == nil {
		g.fail(w, r, protocol.Errorf(protocol.NoSuchRoute, "This shop's adapter takes no webhooks."))
		return
	}
	ids, err := notifier.ChangedOrders(adapters.Notification{Header: r.Header, Query: r.URL.Query(), Body: body, RequestID: trail.ID(r.Context())})
	if err != nil {
		metrics.Notification(metrics.Shop, metrics.Refused)
		g.engine.Logger.WarnContext(r.Context(), "a call to the shop's webhook was refused", "error", err)
		g.fail(w, r, protocol.Errorf(protocol.SignatureInvalid, "This is not a notification from the shop."))
		return
	}
	metrics.Notification(metrics.Shop, metrics.OK)
	g.wake(w, r, store.SubjectOrder, ids)
}

func (g *Gateway) serveCallback(w http.ResponseWriter, r *http.Request, path string) {
	reply, err := g.engine.Shop.Acknowledger.Acknowledge(strings.Split(path, "/"))
	if err != nil {
		g.engine.Logger.WarnContext(r.Context(), "a call to the shop's callback was not understood", "error", err)
		g.fail(w, r, protocol.Errorf(protocol.InvalidRequest, "This is not a call from the shop."))
		return
	}
	// The reply may repeat the path, which anyone can choose.
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(reply) // a caller that has gone will call again
}

// wake answers the same for ids that are ours and ids that are not.
func (g *Gateway) wake(w http.ResponseWriter, r *http.Request, subject store.Subject, ids []string) {
	ids = ids[:min(len(ids), mostWakeUps)]
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if err := g.engine.Store.Wake(context.WithoutCancel(r.Context()), subject, id); err != nil {
			g.fail(w, r, err)
			return
		}
	}
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusOK)
}
