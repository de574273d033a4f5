package caddymodule

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/internal/auth"
)

func TestAnErrorKeepsItsStatusWhenTheRequestHasAnAPIKey(t *testing.T) {
	cause := errors.New("no")
	for want, failure := range map[int]error{
		http.StatusNotFound:            caddyhttp.Error(http.StatusNotFound, cause),
		http.StatusServiceUnavailable:  fmt.Errorf("wrapped: %w", caddyhttp.Error(http.StatusServiceUnavailable, cause)),
		http.StatusInternalServerError: cause,
	} {
		reply, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/bcp/v1/orders/1", nil)
		request.Header.Set(auth.APIKeyHeader, "key")
		// Caddy would log the key with an error that was passed on.
		err := withoutLoggingKeys(reply, request, slog.New(slog.DiscardHandler), func(http.ResponseWriter) error { return failure })
		if err != nil || reply.Code != want {
			t.Errorf("%v gives %d and %v, want %d", failure, reply.Code, err, want)
		}
	}
}
