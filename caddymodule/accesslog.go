package caddymodule

import (
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/internal/auth"
)

// withoutLoggingKeys keeps API keys out of Caddy's access and error logs. Those have a
// copy of the headers from before any handler ran, and redact only Authorization and
// cookies. So a request with a key is left out of them, and logged here instead.
func withoutLoggingKeys(w http.ResponseWriter, r *http.Request, logger *slog.Logger, serve func(http.ResponseWriter) error) error {
	if len(r.Header.Values(auth.APIKeyHeader)) == 0 {
		return serve(w)
	}
	caddyhttp.SetVar(r.Context(), caddyhttp.LogSkipVar, true)
	started, recorder := time.Now(), caddyhttp.NewResponseRecorder(w, nil, nil)
	if err := serve(recorder); err != nil {
		failure, _ := errors.AsType[caddyhttp.HandlerError](err)
		recorder.WriteHeader(max(failure.StatusCode, http.StatusInternalServerError))
	}
	if server, _ := r.Context().Value(caddyhttp.ServerCtxKey).(*caddyhttp.Server); server != nil && server.Logs != nil {
		logger.Info("handled request with an API key", "client_ip", caddyhttp.GetVar(r.Context(), caddyhttp.ClientIPVarKey),
			"method", r.Method, "uri", r.RequestURI, "status", recorder.Status(), "duration", time.Since(started))
	}
	return nil
}
