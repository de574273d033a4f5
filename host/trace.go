package host

import (
	"context"
	"net/http"
)

// Trace is a W3C trace context that is known to be well formed.
//
// Gateway only.
type Trace struct {
	// Parent and State are the headers traceparent and tracestate. State may be empty.
	Parent, State string
}

type traceKey struct{}

// WithTrace has the requests made under a context carry a trace to the shop. Only a client
// from [Host.NewShopClient] sends it, and only to the shop's own host.
//
// Gateway only.
func WithTrace(ctx context.Context, trace Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

func passTraceOn(request *http.Request) {
	trace, traced := request.Context().Value(traceKey{}).(Trace)
	if !traced {
		return
	}
	if request.Header.Set("Traceparent", trace.Parent); trace.State != "" {
		request.Header.Set("Tracestate", trace.State)
	}
}
