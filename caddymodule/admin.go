package caddymodule

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"mime"
	"net/http"

	"github.com/caddyserver/caddy/v2"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

func init() {
	caddy.RegisterModule(adminAPI{})
}

// adminAPI serves the operator's commands, since only the running Caddy holds the
// database. Each route takes a JSON object by POST, for the shop in the query's "shop",
// and answers with lines of JSON.
type adminAPI struct{}

// CaddyModule returns the Caddy module information.
func (adminAPI) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "admin.api.bcp", New: func() caddy.Module { return adminAPI{} }}
}

// adminRoutes are added by each command's file.
var adminRoutes []caddy.AdminRoute

// Routes implements caddy.AdminRouter.
func (adminAPI) Routes() []caddy.AdminRoute { return adminRoutes }

// subject is who carries out a route's wishes.
type subject[Doer any] struct {
	find      func(shops *gateway.Shops, ctx context.Context, shop string) (Doer, error)
	mostBytes int64
}

var (
	ofShop     = subject[gateway.Operator]{(*gateway.Shops).Operator, 64 << 10}
	ofProvider = subject[gateway.Provider]{
		func(shops *gateway.Shops, ctx context.Context, _ string) (gateway.Provider, error) {
			return shops.Provider(ctx)
		}, 256 << 20,
	}
)

// wholeRefusals is the query by which a client has a refused report sent with the status 200.
// Caddy's own client cuts the body of an error at 2 MB.
const wholeRefusals = "whole_refusals"

// route answers with one report. If that says it is Refused, the status is 409.
func route[Doer, Wish, Report any](path string, of subject[Doer], do func(Doer, context.Context, Wish) (Report, error)) caddy.AdminRoute {
	return streamingRoute(path, of, func(doer Doer, ctx context.Context, wish Wish, emit func(Report) error) error {
		report, err := do(doer, ctx, wish)
		if err != nil {
			return err
		}
		return emit(report)
	})
}

func streamingRoute[Doer, Wish, Line any](path string, of subject[Doer], do func(Doer, context.Context, Wish, func(Line) error) error) caddy.AdminRoute {
	return caddy.AdminRoute{Pattern: "POST " + path, Handler: caddy.AdminHandlerFunc(func(w http.ResponseWriter, r *http.Request) error {
		// No web page can send this type to another origin unasked.
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			return caddy.APIError{HTTPStatus: http.StatusUnsupportedMediaType, Err: errors.New("the body must be application/json")}
		}
		var wish Wish
		if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, of.mostBytes), &wish, json.RejectUnknownMembers(true)); err != nil {
			return caddy.APIError{HTTPStatus: http.StatusBadRequest, Err: fmt.Errorf("reading the body: %w", err)}
		}
		// The admin endpoint is replaced before a reload is known to work, so the context
		// that provisioned it may be that of a configuration which never ran.
		app, err := caddy.ActiveContext().AppIfConfigured("bcp")
		if err != nil {
			return caddy.APIError{HTTPStatus: http.StatusNotFound, Err: errors.New("the running configuration has no bcp block")}
		}
		shops, release, err := app.(*App).use(r.Context())
		if err != nil {
			return caddy.APIError{HTTPStatus: http.StatusServiceUnavailable, Err: err}
		}
		defer release()
		doer, err := of.find(shops, r.Context(), r.URL.Query().Get("shop"))
		if err != nil {
			return apiError(err)
		}
		w.Header().Set("Content-Type", "application/json")
		// A shop's or a PSP's text may be in any encoding.
		lines := jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true))
		// An error after the first line becomes the last one.
		return apiError(do(doer, r.Context(), wish, func(line Line) error {
			if report, may := any(line).(interface{ Refused() bool }); may && report.Refused() && !r.URL.Query().Has(wholeRefusals) {
				w.WriteHeader(http.StatusConflict)
			}
			return json.MarshalEncode(lines, line)
		}))
	})}
}

func apiError(err error) error {
	switch refusal, refused := errors.AsType[*gateway.OperatorError](err); {
	case !refused:
		return err
	case refusal.Fault == gateway.Denied:
		return caddy.APIError{HTTPStatus: http.StatusConflict, Err: err}
	}
	return caddy.APIError{HTTPStatus: http.StatusBadRequest, Err: err}
}

var _ caddy.AdminRouter = adminAPI{}
