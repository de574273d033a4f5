package caddymodule

import (
	"context"
	"errors"
	"net/http"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyevents"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"
	"go.uber.org/zap"

	"github.com/caddybcp/caddy-bcp/internal/alert"
	"github.com/caddybcp/caddy-bcp/internal/metrics"
	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/trail"
)

// alertEvent is the name of the event of each alert.
const alertEvent = "bcp_alert"

// provisionWatching joins the configuration's metrics and events.
func (a *App) provisionWatching(ctx caddy.Context) error {
	events, err := ctx.App("events")
	if err != nil {
		return err
	}
	a.ctx, a.events = ctx, events.(*caddyevents.App)
	return metrics.Register(ctx.GetMetricsRegistry(), a.gauges)
}

func (a *App) gauges(ctx context.Context) (store.Gauges, error) {
	shops, release, err := a.use(ctx)
	if err != nil {
		return store.Gauges{}, err
	}
	defer release()
	return shops.Gauges(ctx)
}

// announce emits in the active configuration. A job can run before its own has started its
// events app, whose subscribers would then miss the event.
func announce(message alert.Message) error {
	app, err := caddy.ActiveContext().AppIfConfigured("bcp")
	if err != nil {
		return errors.New("no configuration with the bcp app is running yet")
	}
	active := app.(*App)
	active.events.Emit(active.ctx, alertEvent, message.Data())
	// Caddy calls no further handler once a configuration has ended.
	return active.ctx.Err()
}

// identify gives a request its id, in the response and in the access log.
func identify(w http.ResponseWriter, r *http.Request) string {
	id := trail.Identify(w, r)
	if extra, found := r.Context().Value(caddyhttp.ExtraLogFieldsCtxKey).(*caddyhttp.ExtraLogFields); found && keepsAccessLog(r) {
		extra.Set(zap.String(trail.IDKey, id))
	}
	return id
}

func keepsAccessLog(r *http.Request) bool {
	server, _ := r.Context().Value(caddyhttp.ServerCtxKey).(*caddyhttp.Server)
	return server != nil && server.Logs != nil
}
