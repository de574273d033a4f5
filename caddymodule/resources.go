package caddymodule

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/caddyserver/caddy/v2"
	"go.uber.org/zap/exp/zapslog"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/negotiation"
)

// pool carries databases, by path or URL, and profile caches, by their settings, from
// one configuration to the next.
var pool = caddy.NewUsagePool()

// resources is one configuration's share of the pool.
type resources struct {
	node      *gateway.Node
	profiles  *negotiation.Cache
	database  string
	discovery config.Discovery
}

type pooledNode struct{ *gateway.Node }

func (p pooledNode) Destruct() error { return p.Close() }

type pooledCache struct{ *negotiation.Cache }

func (p pooledCache) Destruct() error {
	p.Close()
	return nil
}

func acquire(database string, discovery config.Discovery) (*resources, error) {
	node, _, err := pool.LoadOrNew(database, func() (caddy.Destructor, error) {
		node, err := gateway.OpenNode(context.Background(), database, slog.New(currentLog{}))
		return pooledNode{node}, err
	})
	if err != nil {
		return nil, err
	}
	cache, _, err := pool.LoadOrNew(discovery, func() (caddy.Destructor, error) {
		cache, err := negotiation.NewCache(discovery, time.Now)
		return pooledCache{cache}, err
	})
	if err != nil {
		_, releaseErr := pool.Delete(database)
		return nil, errors.Join(err, releaseErr)
	}
	return &resources{node.(pooledNode).Node, cache.(pooledCache).Cache, database, discovery}, nil
}

func (r *resources) release() error {
	_, nodeErr := pool.Delete(r.database)
	_, cacheErr := pool.Delete(r.discovery)
	return errors.Join(nodeErr, cacheErr)
}

// currentLog writes to Caddy's default log as it is configured now. A module's
// own logger would be closed with the configuration that made it.
type currentLog struct{}

func (currentLog) handler() slog.Handler {
	const never = slog.Level(127)
	return zapslog.NewHandler(caddy.Log().Core(), zapslog.WithName("bcp"), zapslog.AddStacktraceAt(never))
}

func (l currentLog) Enabled(ctx context.Context, level slog.Level) bool {
	return l.handler().Enabled(ctx, level)
}

func (l currentLog) Handle(ctx context.Context, record slog.Record) error {
	return l.handler().Handle(ctx, record)
}

func (l currentLog) WithAttrs(attrs []slog.Attr) slog.Handler { return l.handler().WithAttrs(attrs) }

func (l currentLog) WithGroup(name string) slog.Handler { return l.handler().WithGroup(name) }
