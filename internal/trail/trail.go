// Package trail lets one request be followed: by its id through the log, and by its
// trace into the shop.
package trail

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/caddybcp/caddy-bcp/host"
)

// Header has a request's id, both ways.
const Header = "Request-Id"

// IDKey names the id in a log line.
const IDKey = "request_id"

type trail struct{ id, traceID string }

type trailKey struct{}

// Identify gives a response its request's id, unless it has one.
func Identify(w http.ResponseWriter, r *http.Request) (id string) {
	if id = wellFormed(w.Header()); id != "" {
		return id
	}
	if id = wellFormed(r.Header); id == "" {
		id = rand.Text()
	}
	w.Header().Set(Header, id)
	return id
}

// wellFormed is empty for what could pass for anything else in a log, a terminal or a page.
func wellFormed(header http.Header) string {
	const longest = 128
	values := header[Header]
	if len(values) != 1 || len(values[0]) > longest || strings.ContainsFunc(values[0], isOdd) {
		return ""
	}
	return values[0]
}

func isOdd(r rune) bool {
	plain := ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9')
	return !plain && !strings.ContainsRune("-_.:/+=@|", r)
}

// Begin identifies a request, and returns it with its id and its trace in its context.
func Begin(w http.ResponseWriter, r *http.Request) *http.Request {
	ctx, t := r.Context(), &trail{id: Identify(w, r)}
	if span := spanOf(r); span.IsValid() {
		headers := propagation.MapCarrier{}
		propagation.TraceContext{}.Inject(trace.ContextWithSpanContext(ctx, span), headers)
		ctx, t.traceID = host.WithTrace(ctx, host.Trace{Parent: headers["traceparent"], State: headers["tracestate"]}), span.TraceID().String()
	}
	return r.WithContext(context.WithValue(ctx, trailKey{}, t))
}

// spanOf prefers the span of Caddy's tracing handler, which is a child of the request's.
func spanOf(r *http.Request) trace.SpanContext {
	span, parents := trace.SpanContextFromContext(r.Context()), r.Header["Traceparent"]
	if span.IsValid() || len(parents) != 1 {
		return span
	}
	headers := propagation.MapCarrier{"traceparent": parents[0], "tracestate": strings.Join(r.Header["Tracestate"], ",")}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(r.Context(), headers))
}

// ID is that of the request that a context belongs to, or empty.
func ID(ctx context.Context) string {
	if t, found := ctx.Value(trailKey{}).(*trail); found {
		return t.id
	}
	return ""
}
