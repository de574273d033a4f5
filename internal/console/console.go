// Package console is the read-only page on which merchants see how their shop sells to
// agents. It is told who has logged in, and never decides that itself.
package console

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// Shop is the one that a login sees.
type Shop struct {
	ID, Name  string
	Suspended bool
	Overview  func(context.Context, store.OverviewScope) (store.Overview, error)
}

// ErrNoShop is wrapped by the error that says why a login sees none.
var ErrNoShop = errors.New("the login has no shop")

// Finder returns a login's shop. Any error but ErrNoShop is the database's.
type Finder func(ctx context.Context, login string) (Shop, error)

// Console serves the page.
type Console struct {
	logger *slog.Logger
	now    func() time.Time
	// Anyone can send a request with no login, so the log tells only of the first.
	unguarded sync.Once

	// Checkouts need the same few connections to the database. So one overview is read at
	// a time, and those who ask for the same share it: no shop can fill the queue.
	turn    chan struct{}
	reading singleflight.Group
}

// New makes one.
func New(logger *slog.Logger, now func() time.Time) *Console {
	return &Console{logger: logger, now: now, turn: make(chan struct{}, 1)}
}

const mendLogin = "bcp_console serves nobody until Caddy has authenticated the request. Put basic_auth, or another provider " +
	"that sets {http.auth.user.id}, before it and for the same paths. After forward_auth, set that placeholder with vars: see docs/console.md."

// Serve answers a request whose user has been authenticated as login, or has not if that is empty.
func (c *Console) Serve(w http.ResponseWriter, r *http.Request, login string, find Finder) {
	if strings.TrimSpace(login) == "" {
		c.unguarded.Do(func() { c.logger.Error("the console has no authentication in front of it", "mend", mendLogin) })
		refuse(w, http.StatusForbidden, refusal{"Painel sem login", "Este painel só abre depois de um login, e o servidor não pediu nenhum. Avise quem administra o servidor.", mendLogin})
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, http.StatusMethodNotAllowed, refusal{Title: "Painel só de consulta", Text: "Nada pode ser alterado por aqui."})
		return
	}
	days, known := periods[r.URL.Query().Get("dias")]
	if !known {
		refuse(w, http.StatusBadRequest, refusal{Title: "Período inválido", Text: "O painel mostra 7 ou 30 dias. Use ?dias=7 ou ?dias=30 no endereço."})
		return
	}
	var shown page
	shop, err := find(r.Context(), login)
	if err == nil {
		shown, err = c.read(r.Context(), shop, days)
	}
	switch {
	case err == nil:
		shown.Login = login
		render(w, http.StatusOK, "page", shown)
	case errors.Is(err, ErrNoShop):
		c.logger.Warn("the console refused a login", "login", login, "error", err)
		refuse(w, http.StatusForbidden, refusal{Title: "Login sem loja", Text: "O login " + login + " não está ligado a nenhuma loja. Peça o acesso a quem administra o servidor."})
	default:
		if r.Context().Err() == nil {
			c.logger.Warn("the console cannot read the database", "error", err)
		}
		w.Header().Set("Retry-After", "5")
		refuse(w, http.StatusServiceUnavailable, refusal{Title: "Painel indisponível", Text: "Não foi possível consultar os dados agora. Tente novamente em instantes."})
	}
}

// periods end at 30 days, after which abandoned checkouts are deleted and a funnel would flatter.
var periods = map[string]int{"": 7, "7": 7, "30": 30}

// longestRead includes the wait for a turn.
const longestRead = 30 * time.Second

func (c *Console) read(ctx context.Context, shop Shop, days int) (page, error) {
	shown, err, _ := c.reading.Do(fmt.Sprint(days, " ", shop.ID), func() (any, error) {
		// Others may be waiting for this reading when its first asker leaves.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestRead)
		defer cancel()
		select {
		case c.turn <- struct{}{}:
			defer func() { <-c.turn }()
		case <-ctx.Done():
			return page{}, ctx.Err()
		}
		now := c.now()
		scope := scopeOf(now, days)
		overview, err := shop.Overview(ctx, scope)
		if err != nil {
			return page{}, fmt.Errorf("shop %s: %w", shop.ID, err)
		}
		return pageOf(shop, now, scope, overview), nil
	})
	return shown.(page), err
}

// scopeOf has whole days of Brasília, of which today is the last.
func scopeOf(now time.Time, days int) store.OverviewScope {
	year, month, day := now.In(calendar.Brasilia).Date()
	return store.OverviewScope{
		From: time.Date(year, month, day-days+1, 0, 0, 0, 0, calendar.Brasilia), Days: days,
		MostCheckouts: 20_000, MostSales: 50_000, MostCases: 1000, ListedOrders: 15, ListedCases: 5,
	}
}
