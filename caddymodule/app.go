// Package caddymodule puts the gateway into Caddy: the bcp app, the bcp HTTP
// handler, their Caddyfile syntax, and the shop, Pix and card modules that ship with it.
//
// Its exported types describe Caddy's JSON configuration, which is kept from release to
// release. As Go they are no part of the promised API: an adapter needs none of them.
package caddymodule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/caddyserver/caddy/v2"
	"github.com/caddyserver/caddy/v2/modules/caddyevents"
	"github.com/caddyserver/caddy/v2/modules/caddyhttp"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

func init() {
	caddy.RegisterModule(new(App))
}

// App holds what all bcp handlers share. It needs no configuration.
type App struct {
	// Database has all checkouts, orders, keys and tenants. It is the path of a SQLite
	// file, which one process uses at a time, or a postgres:// URL, which any number
	// share. It may hold {env.NAME} and {file.PATH}. Default: bcp/bcp.db in Caddy's data
	// directory.
	Database string `json:"database,omitempty"`

	// Discovery bounds the fetching of platform profiles.
	Discovery config.Discovery `json:"discovery,omitzero"`

	// ctx makes the app the origin of its events.
	ctx    caddy.Context
	events *caddyevents.App

	shops []gateway.Shop
	// configs tells a shop that is declared twice from two shops with one id.
	configs map[string]string
	// hosting is nil unless there are tenants, and hostingConfig is to it as configs is to shops.
	hosting       *gateway.Hosting
	hostingConfig string

	// consoleSites are the ids that consoles name. Only Start knows all the shops.
	consoleSites []string

	// started is closed once Start has run. Caddy starts apps in no fixed order,
	// so requests may come first. attached is nil if Start failed or never ran.
	started  chan struct{}
	endWait  sync.Once
	attached *gateway.Shops

	mu        sync.Mutex
	held      *resources
	requests  int
	cleanedUp bool
}

// CaddyModule returns the Caddy module information.
func (*App) CaddyModule() caddy.ModuleInfo {
	return caddy.ModuleInfo{ID: "bcp", New: func() caddy.Module { return new(App) }}
}

// Provision checks the settings. It opens nothing, since `caddy validate` runs it
// beside a live server.
func (a *App) Provision(ctx caddy.Context) (err error) {
	a.started, a.configs = make(chan struct{}), map[string]string{}
	if err := a.provisionWatching(ctx); err != nil {
		return err
	}
	if a.Discovery, err = a.Discovery.Resolve(); err != nil {
		return err
	}
	if a.Database, err = resolveDatabase(a.Database); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	return nil
}

// resolveDatabase is the URL, or the absolute path, that App.Database stands for.
func resolveDatabase(setting string) (string, error) {
	database, err := newHost(nil).Resolve(cmp.Or(setting, filepath.Join(caddy.AppDataDir(), "bcp", "bcp.db")))
	if err == nil {
		err = store.Check(database)
	}
	if err != nil || store.IsPostgres(database) {
		return database, err
	}
	return filepath.Abs(database)
}

// add takes on a handler's shop. Caddy makes a handler for each port of a site,
// so the same configuration may come more than once.
func (a *App) add(shop gateway.Shop, configuration string) error {
	earlier, known := a.configs[shop.Config.ID]
	if known && earlier != configuration {
		return fmt.Errorf("two different bcp blocks have the id %q; give one of them its own with the id setting", shop.Config.ID)
	}
	if !known {
		a.configs[shop.Config.ID] = configuration
		a.shops = append(a.shops, shop)
		shop.LogShortcomings()
	}
	return nil
}

// host takes on the tenants, as add does a shop.
func (a *App) host(hosting *gateway.Hosting, configuration string) error {
	if a.hosting != nil && a.hostingConfig != configuration {
		return errors.New("there are two different bcp_tenants blocks; a database has one set of tenants, so write the block once and import it")
	}
	a.hosting, a.hostingConfig = hosting, configuration
	return nil
}

// Start opens the database, unless an earlier configuration has it open, and
// takes over its jobs.
func (a *App) Start() error {
	defer a.stopWaiting()
	if err := a.checkConsoleSites(); err != nil {
		return err
	}
	held, err := acquire(a.Database, a.Discovery)
	if err != nil {
		return err
	}
	a.mu.Lock()
	a.held = held
	a.mu.Unlock()
	a.attached, err = held.node.Attach(context.Background(), held.profiles, a.shops, a.hosting)
	return err
}

// Stop leaves the jobs to the next configuration.
func (a *App) Stop() error {
	if a.attached != nil {
		a.attached.Detach()
	}
	return nil
}

// Cleanup lets go of the database once the last request has ended: after a
// reload, requests outlive their configuration.
func (a *App) Cleanup() error {
	// Caddy never calls Start if another app fails before it, but may be serving already.
	a.stopWaiting()
	return a.account(func() { a.cleanedUp = true })
}

func (a *App) stopWaiting() { a.endWait.Do(func() { close(a.started) }) }

// use waits for the app to start, and keeps the database open until release is called.
func (a *App) use(ctx context.Context) (shops *gateway.Shops, release func(), err error) {
	_ = a.account(func() { a.requests++ }) // releases nothing while this request counts
	release = func() {
		if err := a.account(func() { a.requests-- }); err != nil {
			slog.New(currentLog{}).Error("could not close the database", "error", err)
		}
	}
	select {
	case <-a.started:
		if a.attached != nil {
			return a.attached, release, nil
		}
		err = errors.New("the bcp app did not start")
	case <-ctx.Done():
		err = ctx.Err()
	}
	release()
	return nil, nil, err
}

// appOf gives a handler its app.
func appOf(ctx caddy.Context) (*App, error) {
	app, err := ctx.App("bcp")
	if err != nil {
		return nil, err
	}
	return app.(*App), nil
}

// serve is use for a request, which gets 503 if the app has not started.
func (a *App) serve(w http.ResponseWriter, r *http.Request, answer func(*gateway.Shops) error) error {
	shops, release, err := a.use(r.Context())
	if err != nil {
		return unavailable(w, err)
	}
	defer release()
	return answer(shops)
}

func unavailable(w http.ResponseWriter, cause error) error {
	w.Header().Set("Retry-After", "1")
	return caddyhttp.Error(http.StatusServiceUnavailable, cause)
}

// account changes what keeps the resources in use, and releases them if nothing
// does any more.
func (a *App) account(change func()) error {
	a.mu.Lock()
	change()
	held := a.held
	if held == nil || !a.cleanedUp || a.requests > 0 {
		a.mu.Unlock()
		return nil
	}
	a.held = nil
	a.mu.Unlock()
	return held.release()
}

var (
	_ caddy.App          = (*App)(nil)
	_ caddy.Provisioner  = (*App)(nil)
	_ caddy.CleanerUpper = (*App)(nil)
)
