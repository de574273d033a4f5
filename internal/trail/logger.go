package trail

import (
	"context"
	"log/slog"
)

// Logger adds a request's id and trace to each line that is logged with its context.
func Logger(logger *slog.Logger) *slog.Logger { return slog.New(handler{logger.Handler()}) }

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	if t, found := ctx.Value(trailKey{}).(*trail); found {
		record = record.Clone()
		if record.AddAttrs(slog.String(IDKey, t.id)); t.traceID != "" {
			record.AddAttrs(slog.String("trace_id", t.traceID))
		}
	}
	// Given a request's context, Caddy's handler would repeat the ids and add a stack to each error.
	return h.Handler.Handle(context.Background(), record)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }
