package store

import (
	"context"
	"log/slog"
	"regexp"
)

// queueLog keeps out of the operator's log River's running commentary, and its ten errors
// a second during an outage, of which the node tells once.
type queueLog struct {
	slog.Handler
	db *DB
}

var (
	// River logs most errors as text, so these are IsOutage in words.
	sqlState      = regexp.MustCompile(`\(SQLSTATE (\w{5})\)`)
	brokenNetwork = regexp.MustCompile(`\b(dial|read|write) (tcp|unix)\b|hostname resolving error|\bEOF\b|conn closed|bad connection|timeout|deadline exceeded|read only connection`)
	// These have no cause of their own, and follow errors that have one.
	sequel = regexp.MustCompile(`: (Too many errors; giving up|Current leader stepping down|Failed to cleanly shutdown producer)`)
)

func (h queueLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h queueLog) Handle(ctx context.Context, record slog.Record) error {
	if h.absorbs(record) {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h queueLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return queueLog{h.Handler.WithAttrs(attrs), h.db}
}

func (h queueLog) WithGroup(name string) slog.Handler {
	return queueLog{h.Handler.WithGroup(name), h.db}
}

// absorbs reports whether a record is of an outage, and sees that the node learns of a disk's.
func (h queueLog) absorbs(record slog.Record) bool {
	for attr := range record.Attrs {
		if attr.Key != "err" && attr.Key != "error" {
			continue
		}
		cause := attr.Value.String()
		// Nobody else reports SQLite's timeouts.
		if !h.db.shared {
			ofDisk := diskFailure.MatchString(cause)
			h.db.diskFailed.CompareAndSwap(false, ofDisk)
			return ofDisk
		}
		if state := sqlState.FindStringSubmatch(cause); state != nil {
			return isOutageState(state[1])
		}
		return brokenNetwork.MatchString(cause)
	}
	return sequel.MatchString(record.Message)
}
