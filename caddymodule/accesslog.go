package caddymodule

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/internal/auth"
	"github.com/caddybcp/caddy-bcp/internal/trail"
)

// withoutLoggingKeys keeps API keys out of Caddy's access and error logs. Those have a
// copy of the headers from before any handler ran, and redact only Authorization and
// cookies. So a request with a key is left out of them, and logged here instead. Every
// request of the gateway's passes here, and gets its id.
func withoutLoggingKeys(w http.ResponseWriter, r *http.Request, logger *slog.Logger, serve func(http.ResponseWriter) error) error {
	id := identify(w, r)
	if len(r.Header.Values(auth.APIKeyHeader)) == 0 {
		return serve(w)
	}
	caddyhttp.SetVar(r.Context(), caddyhttp.LogSkipVar, true)
	started, recorder := time.Now(), caddyhttp.NewResponseRecorder(w, nil, nil)
	if err := serve(recorder); err != nil {
		failure, _ := errors.AsType[caddyhttp.HandlerError](err)
		recorder.WriteHeader(cmp.Or(failure.StatusCode, http.StatusInternalServerError))
	}
	if keepsAccessLog(r) {
		logger.Info("handled request with an API key", trail.IDKey, id, "client_ip", caddyhttp.GetVar(r.Context(), caddyhttp.ClientIPVarKey),
			"method", r.Method, "uri", r.RequestURI, "status", recorder.Status(), "duration", time.Since(started))
	}
	return nil
}
